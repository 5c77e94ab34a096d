select case when count(*) > 0 then {{failure}} end as failure
from (
  select unnest([
{{#list columns ","}}
    { column_name: {{name}}, nature: {{nature}}, type_name: typeof({{alias}}) }
{{/list}}
  ], recursive := true)
  from (select 1) left join (
    select {{#list columns ","}}{{value}} as {{alias}}{{/list}}
    from {{#if query}}{{query}} as source_query{{else}}{{table}}{{/if}}
  ) on false
)
where nature <> case type_name
  when 'FLOAT' then 'float32' when 'DOUBLE' then 'float64' when 'DATE' then 'date'
  when 'TIMESTAMP WITH TIME ZONE' then 'timestamptz' when 'TIMESTAMPTZ_NS' then 'timestamptz'
  when 'UHUGEINT' then 'unbounded' when 'BIGNUM' then 'unbounded'
  -- Text, JSON and their like would be cast to the other side's type, and rounded.
  else if(regexp_full_match(type_name, '\w*INT(EGER)?|DECIMAL[(\d,)]+|BOOLEAN|UUID|BLOB|TIME\w*'), 'other', 'text')
end
