{{! These reach into a source's view, so they rule out only what has a substitute. Without sorts, say, a view that needs
    one seems so costly that the planner no longer tells a hash join from a nested loop. }}
set local {{#if (is method "hash_groups")}}enable_hashagg{{/if}}
{{~#if (is method "merge_join")}}enable_mergejoin{{/if}}
{{~#if (is method "nested_loop")}}enable_nestloop{{/if}} = {{#if avoided}}off{{else}}default{{/if}}
