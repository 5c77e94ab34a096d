from changed
cross join (values
{{#list fields ","}}
  ({{position}}, {{name}}, {{master}}, {{scaled_a}}, {{scaled_b}})
{{/list}}
) as fields (field_position, field, master, scaled_a, scaled_b)
where in_a and in_b and case field_position
{{#each fields}}
  when {{position}} then {{differs}}
{{/each}}
end
