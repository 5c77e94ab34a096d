select
  {{record_key}} as record_key,
  fields.*,
  case field_position
{{#each fields}}
    when {{position}} then {{value_a}}
{{/each}}
  end as value_a,
  case field_position
{{#each fields}}
    when {{position}} then {{value_b}}
{{/each}}
  end as value_b,
  case field_position when 0 then cast(null as text)
{{#each fields}}
{{#if delta}}
    when {{position}} then {{delta}}
{{/if}}
{{/each}}
  end as delta,
  case field_position when 0 then false
{{#each fields}}
{{#if tolerated}}
    when {{position}} then {{tolerated}}
{{/if}}
{{/each}}
    else false
  end as tolerated,
  case field_position when 0 then false
{{#each fields}}
{{#if large}}
    when {{position}} then {{large}}
{{/if}}
{{/each}}
    else false
  end as large
{{each_difference}}
