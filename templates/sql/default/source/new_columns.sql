select case when count(*) > 0 then {{failure}} end as failure
from ({{present}}) as present
where column_name not in ({{#list known ","}}{{this}}{{/list}}){{#each ignored}} and lower(column_name) <> lower({{this}}){{/each}}
