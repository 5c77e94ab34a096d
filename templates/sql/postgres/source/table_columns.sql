{{! The catalogue also answers a role that may read only some of the columns. }}
select cast(attname as text) as column_name from pg_catalog.pg_attribute
where attrelid = cast({{spelled}} as regclass) and attnum > 0 and not attisdropped
