{{! Most engines plan best without being told how. }}
