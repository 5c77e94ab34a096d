{{#list sides "union"}}
select {{#list key ","}}{{value}} as {{alias}}{{/list}}
from {{drilled}} as chosen
where {{in_window}}
{{#if ../unsettled}}
union
select {{#list key ","}}{{value}}{{/list}}
from {{rows}}
join {{../unsettled}} as unsettled on unsettled.record_key = coalesce({{record_key}}, '')
{{#if ../gate}}
where {{../gate}}
{{/if}}
{{/if}}
{{/list}}
