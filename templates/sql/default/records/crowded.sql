{{! Most engines gain too little by a first, rough look for repeated keys. }}
