{{! A run's rows may have no statistics yet, and would be joined in loops. The settings end with the query's transaction,
    so they do not reach the next check's sources. }}
set local enable_nestloop = off;
set local jit = off;
{{query}}
