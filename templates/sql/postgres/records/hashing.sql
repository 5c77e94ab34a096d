{{! From here on only tieout's own tables are read. A nested loop would open an empty one anew for each finding. }}
set local enable_nestloop = off
