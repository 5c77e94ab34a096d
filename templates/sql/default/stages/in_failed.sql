{{! The test names plain columns: for one on expressions, DuckDB first copies every row aside. }}
(
  select *
  from (select {{#each dimensions}}{{value}} as {{alias}}, {{/each}}side_rows.* from {{rows}} as side_rows) as grouped
  where {{any_failed}}{{#if dimensions}} and exists (select 1 from {{failed}} as failed where {{#list dimensions "and"}}{{same}}{{/list}}){{/if}}
)
