with changed as (
  select joined.*
  from (
    select
{{#each key}}
      coalesce(a.{{this}}, b.{{this}}) as {{this}},
{{/each}}
{{#each carried}}
      {{a}}, {{b}},
{{/each}}
      a.{{first_key}} is not null as in_a,
      b.{{first_key}} is not null as in_b
    from {{a}} as a
    full join {{distinct_b}} as b on {{pair}}
    {{! Planners expect few rows to pass an equality, and most to pass an OR. For most, PostgreSQL plans no parallel join. }}
    where 1 = case when a.{{first_key}} is null or b.{{first_key}} is null
{{#each fields}}
      or {{differs}}
{{/each}}
    then 1 end
  ) as joined
  {{! Not before the join: there an engine may compute the key of a row that the source's filter leaves out, and fail. }}
  where not ({{has_empty_key}}) and not exists (select 1 from {{repeated}} as repeated where {{is_repeated}})
)
select
  {{orphan_id}} as id,
  record_key, source, record, pending, large,
  cast(null as integer) as field_position, cast(null as text) as field, cast(null as text) as master,
  cast(null as text) as value_a, cast(null as text) as value_b, cast(null as text) as delta, false as tolerated
from (
{{#list orphans "union all"}}
  select
    {{../record_key}} as record_key,
    {{side}} as source, 'missing_partner' as reason, 1 as row_count,
    {{record}} as record,
    {{content}} as content,
    {{pending}} as pending,
    {{large}} as large
  from changed
  where {{is_alone}}
{{/list}}
) as alone
{{#if fields}}
union all
select
  {{difference_id}},
  record_key, null, null, false, large, field_position, field, master, value_a, value_b, delta, tolerated
from (
{{differing}}
) as differing
{{/if}}
