{{! One row of NULLs, for which nothing is read. Beside a NULL, a domain shows the type under it. }}
select case when count(*) > 0 then {{failure}} end as failure
from (select) as tieout_one
left join (
  select {{#list columns ","}}{{value}} as {{alias}}{{/list}}
  from {{#if query}}{{query}} as source_query{{else}}{{table}}{{/if}}
) as tieout_shape on false
cross join lateral (values
{{#list columns ","}}
  ({{name}}, {{nature}}, cast(pg_typeof(coalesce({{alias}}, null)) as text))
{{/list}}
) as types (column_name, nature, type_name)
where nature <> case type_name
  when 'real' then 'float32' when 'double precision' then 'float64' when 'date' then 'date'
  when 'timestamp with time zone' then 'timestamptz' else 'other'
end
