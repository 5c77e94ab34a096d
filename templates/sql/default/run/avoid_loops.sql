{{! Most engines never join two tables by reading one for each row of the other. }}
