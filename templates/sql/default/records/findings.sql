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
    {{! Empty keys would all land in one bucket of the join, which cannot be split to fit in memory. }}
    from (select * from {{a}} where not ({{has_empty_key}})) as a
    full join (select * from {{distinct_b}} where not ({{has_empty_key}})) as b on {{pair}}
    {{! A planner takes few rows to pass an equality, as few do. Of a bare OR it expects most, and then plans no parallel join. }}
    where 1 = case when a.{{first_key}} is null or b.{{first_key}} is null
{{#each fields}}
      or {{differs}}
{{/each}}
    then 1 end
  ) as joined
  where not exists (select 1 from {{repeated}} as repeated where {{is_repeated}})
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
