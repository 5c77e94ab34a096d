select column_name collate nocase as column_name from (describe select * from {{query}} as source_query)
