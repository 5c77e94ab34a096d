select column_name from {{#if database}}{{database}}.{{/if}}information_schema.columns
where table_schema = {{#if schema}}{{schema}}{{else}}current_schema(){{/if}} and table_name = {{name}}
