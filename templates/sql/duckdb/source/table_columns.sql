{{! DuckDB ignores the case of names, so the DBML may spell them otherwise. }}
select column_name collate nocase as column_name from (describe select * from {{table}})
