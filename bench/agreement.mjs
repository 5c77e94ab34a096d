// A time counts only if tieout and its peer found the same. None of this is timed.
import assert from "node:assert/strict";

export function assertSameCount(ours, theirs) {
  assert.ok(ours[0].found > 0, "tieout found nothing");
  for (const sample of [...ours, ...theirs])
    assert.equal(sample.found, ours[0].found, "tieout and its peer found different numbers of rows");
}

/** A recorded run has the same keys as a FULL JOIN, each alone on the same side or differing in the same fields. */
export async function assertSameFindings(engine, { schema, key, fields }, { run_id }) {
  const parts = key.map((name) => `cast(coalesce(a.${name}, b.${name}) as text)`);
  const recordKey = key.length === 1 ? parts[0] : `'["' || ${parts.join(` || '","' || `)} || '"]'`;
  const differs = (name) => `a.${name} is distinct from b.${name}`;
  const names = fields.map((name) => `case when ${differs(name)} then '${name} ' else '' end`);
  const { found } = await engine.query(`
    with theirs as (
      select ${recordKey} as record_key,
        case when b.${key[0]} is null then 'a' when a.${key[0]} is null then 'b' else ${names.join(" || ")} end as what
      from ${schema}.a as a full join ${schema}.b as b on ${key.map((name) => `a.${name} = b.${name}`).join(" and ")}
      where ${[...key, ...fields].map(differs).join(" or ")}
    ), ours as (
      select record_key, string_agg(field || ' ', '' order by field_position) as what
      from tieout.differences where run_id = '${run_id}' group by record_key
      union all
      select record_key, source from tieout.orphans where run_id = '${run_id}'
    )
    select count(*) as found from ours full join theirs using (record_key) where ours.what is distinct from theirs.what`);
  assert.equal(found, 0, `tieout and the floor disagree on ${found} keys of ${schema}`);
}

/** The keys in a result that was printed without a limit. */
export function keysOf({ differences, orphans }) {
  return new Set([...differences, ...orphans].map(({ record_key }) => record_key));
}
