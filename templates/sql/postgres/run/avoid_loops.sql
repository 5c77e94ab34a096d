{{! Under a filter that it has no statistics for, the planner may expect one row of a source that has millions, and then
    reads this whole table for each. While the table is small that costs little, and a source's view keeps its loops. }}
do $loops$ begin if exists (select 1 from {{table}} offset 50) then set local enable_nestloop = off; end if; end $loops$
