(values
{{#list fields ","}}
  ({{position}}, {{name}}, {{master}}, {{scaled_a}}, {{scaled_b}})
{{/list}}
) as fields (field_position, field, master, scaled_a, scaled_b)
