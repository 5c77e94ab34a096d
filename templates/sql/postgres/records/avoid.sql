{{#if (is method "hashing")}}
{{! Where nearly every key is distinct, sorting takes half the time of hashing, which the planner prefers. }}
set local enable_hashagg = {{#if avoided}}off{{else}}default{{/if}}
{{/if}}
{{#if (is method "sorting")}}
{{! A text key has no statistics once its empty values are NULL. The planner would then sort both sides to join them,
    which takes twice as long as hashing. It may still merge them along their indexes. }}
set local enable_sort = {{#if avoided}}off{{else}}default{{/if}}
{{/if}}
{{#if (is method "looping")}}
{{! A nested loop would open an empty table of decisions or repeated keys anew for each finding. }}
set local enable_nestloop = {{#if avoided}}off{{else}}default{{/if}}
{{/if}}
