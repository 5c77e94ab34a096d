{{! One row of NULLs, for which the query does not run. }}
select json_object_keys(to_json(tieout_shape.*)) as column_name
from (select source_query.* from (select) as one left join {{query}} as source_query on false) as tieout_shape
