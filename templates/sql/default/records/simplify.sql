{{! Most engines lose nothing by a join to an empty table. }}
