{{! A join that reads a temporary table cannot run in parallel, even if that table is empty. }}
do $simplify$
begin
  if not exists (select 1 from {{repeated}}) then
    create or replace temporary view {{distinct_b}} as select * from {{b}};
  end if;
end
$simplify$
