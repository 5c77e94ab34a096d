{{! Any nested value as JSON. to_json would read all long numbers as floats, and a cast still does so in a JSON value or
    a variant that is inside another value. So what a float may not hold must come out as it went in: a run of 16
    digits, or a size far below 1. The engine tests the type once, when it plans. }}
case
  when not regexp_matches(typeof({{value}}), '\b(JSON|VARIANT)[,)\[]') or typeof({{value}}) = 'JSON[]' then cast({{value}} as json)
  when list_transform([list_transform([cast({{value}} as varchar), cast(cast({{value}} as json) as varchar)], lambda written:
      list_sort(regexp_extract_all(
        replace(regexp_replace(lower(written), '\\u[0-9a-f]{4}', ' ', 'g'), '.', ''),
        '[1-9][0-9]{14,}[1-9]|[0-9]e-0*[1-9][0-9]{2,}|0{100}')))],
    lambda signs: signs[1] <> signs[2] and signs[1] <> list_filter(signs[2], lambda sign: list_contains(signs[1], sign)))[1]
  then {{failure}}
  else cast({{value}} as json)
end
