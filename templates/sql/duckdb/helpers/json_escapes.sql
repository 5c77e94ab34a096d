-- DuckDB writes some of JSON's escapes in capitals, which other engines do not.
create or replace temporary macro tieout_json_escapes(json_text) as
  list_transform([json_text], lambda s: case
    when contains(s, '\u00') then list_aggregate(
      list_transform(regexp_extract_all(s, '\\u....|\\.|[^\\]+'), lambda e: if(starts_with(e, '\u'), lower(e), e)), 'string_agg', '')
    else s
  end)[1]
