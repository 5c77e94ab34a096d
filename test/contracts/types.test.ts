// Unusual types against each other, in every role that a column can have.
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { projectOn, tieoutJson } from "../support/cli.js";
import { createWarehouse, ENGINES } from "../support/warehouses.js";

const ID = "6f1c0c1e-8a0b-4a55-9d0e-0a1b2c3d4e5f";
const HUGE = "170141183460469231731687303715884105727";

/** The two types; one value as each spells it, and two that differ. */
type Pairing = [types: [string, string], same: [string, string], different: [string, string]];

// Side a's timestamps hang in Berlin, and the check's zone is UTC.
// prettier-ignore
const SHARED: Record<string, Pairing> = {
  flag: [["boolean", "smallint"], ["true", "1"], ["true", "2"]],
  ident: [["uuid", "text"], [ID, ID.toUpperCase()], [ID, "x"]],
  mood: [["mood", "text"], ["sad", "sad"], ["ok", "OK"]],
  span: [["interval", "interval"], ["1 day", "1 day"], ["1 day", "2 days"]],
  clock: [["timetz", "timetz"], ["10:00:00+02", "10:00:00+02"], ["10:00:00+02", "10:00:00+03"]],
  list: [["integer[]", "json"], ["{1,2}", "[1.0, 2]"], ["{1,2}", "[2,1]"]],
  bytes: [["bytea", "bytea"], ["ab", "ab"], ["ab", "AB"]],
  zoned: [["timestamp", "timestamptz"], ["2026-07-01 12:00:00", "2026-07-01 10:00:00+00"], ["infinity", "-infinity"]],
  endless: [["date", "timestamp"], ["infinity", "infinity"], ["2026-03-01", "2026-03-01 00:00:00.000001"]],
  wide: [["decimal(38,0)", "decimal(38,37)"], ["1", "1"], ["9".repeat(38), "0.5"]],
};

// prettier-ignore
const OWN: Record<string, Record<string, Pairing>> = {
  duckdb: {
    list: [["integer[]", "json"], ["[1,2]", "[1.0, 2]"], ["[1,2]", "[2,1]"]],
    huge: [["hugeint", "uhugeint"], [HUGE, HUGE], ["-9007199254740993", "9007199254740993"]],
    big: [["bignum", "bigint"], ["9007199254740993", "9007199254740993"], ["9007199254740992", "9007199254740993"]],
    unsigned: [["ubigint", "bigint"], ["9223372036854775807", "9223372036854775807"], ["9223372036854775808", "9223372036854775807"]],
    nano: [["timestamp_ns", "timestamp_s"], ["2026-01-01 11:00:00", "2026-01-01 10:00:00"], ["2026-01-01 11:00:00.000000001", "2026-01-01 10:00:00"]],
    nano_zoned: [["timestamptz_ns", "timestamptz_ns"], ["2026-01-01 11:00:00+01", "2026-01-01 10:00:00Z"], ["2026-01-01 10:00:00.000000001Z", "2026-01-01 10:00:00Z"]],
    nano_endless: [["timestamp_ns", "timestamptz_ns"], ["1960-01-01 11:00:00.000001", "1960-01-01 10:00:00.000001Z"], ["infinity", "-infinity"]],
    ancient: [["date", "date"], ["2026-03-01", "2026-03-01"], ["0044-03-15 (BC)", "0044-03-15"]],
    caseless: [["varchar collate nocase", "varchar collate nocase"], ["a", "a"], ["a2", "A2"]],
  },
  postgres: {
    cash: [["money", "numeric"], ["12.50", "12.5000"], ["12.50", "12.501"]],
    unbounded: [["numeric", "bigint"], ["7.00", "7"], ["NaN", "0"]],
    ancient: [["date", "date"], ["2026-03-01", "2026-03-01"], ["0044-03-15 BC", "0044-03-15"]],
    padded: [["char(5)", "varchar(5)"], ["a", "a"], ["b", "b "]],
    caseless: [["citext", "citext"], ["a", "a"], ["a2", "A2"]],
  },
};

const SET_UP = { duckdb: "", postgres: "create extension citext;" };
const NOT_FILTERED = ["list", "bytes", "span"];

test.each(ENGINES)("every pairing is a field, a key, a dimension, a measure and a filter on %s", async (engine) => {
  const pairings = Object.entries({ ...SHARED, ...OWN[engine] });
  const names = pairings.map(([name]) => name);
  const warehouse = await createWarehouse(engine);
  // Row 0 is equal throughout, and each other row differs in the column of its number.
  const creation = (side: 0 | 1) => {
    const columns = pairings.map(([name, [types]]) => `${name} ${types[side]}`);
    const rows = [-1, ...names.keys()].map((odd) => {
      const cells = pairings.map(([, [, same, different]], at) => `'${(at === odd ? different : same)[side]}'`);
      return `insert into ${"ab"[side]} values (${odd + 1}, ${cells.join()});`;
    });
    return `create table ${"ab"[side]} (id integer, ${columns.join()}); ${rows.join("")}`;
  };
  await warehouse.execute(`${SET_UP[engine]} create type mood as enum ('sad', 'ok'); ${creation(0)} ${creation(1)}`);

  const a = { table: "a", timezone: "Europe/Berlin" };
  const ordered = pairings.filter(([, [[type]]]) => /int$|^(timestamp|date|decimal|money|numeric|bignum)/.test(type));
  const filtered = pairings.filter(([name]) => !NOT_FILTERED.includes(name) && name !== "endless");
  const filters = filtered.map(([column, [, same]]) => ({
    column,
    operator: "IN",
    values: [column === "zoned" || column.startsWith("nano") ? same[1] : same[0]],
  }));
  const each = {
    fields: { key: "id", master: "a", fields: { "*": { tolerance: "0.0001" } }, threshold: { amount: "1" } },
    key: { key: ["id", ...names] },
    dimensions: {
      measures: { n: "count(*)" },
      stages: [{ dimensions: ["id", ...names] }, { dimensions: [...names, "id"] }],
      key: "id",
      drill_to_records: true,
    },
    measures: {
      measures: Object.fromEntries([
        ...names.map((name) => [`n_${name}`, `count_distinct(${name})`]),
        ...ordered.map(([name]) => [name, `max(${name})`]),
      ]),
      stages: [{ dimensions: ["id"] }],
    },
    filters: { a: { ...a, filters }, key: "id" },
  };
  const contract = stringify(
    { owner: "owner@example.com", a, b: { table: "b" }, each },
    { aliasDuplicateObjects: false },
  );
  const { diagnostics, results } = await tieoutJson(projectOn(warehouse, { "contracts/c.yml": contract }), [
    "run",
    "--limit=200",
  ]);
  const run = (name) => results.find(({ check_name }) => check_name === `c-${name}`);

  expect(
    [
      ...diagnostics.map(({ message }) => message),
      ...results.map(({ check_name, error }) => (error ? `${check_name}: ${error}` : "")),
    ].join(""),
  ).toBe("");
  const differing = run("fields").differences.map(
    ({ record_key, field, status }) => `${record_key} ${field} ${status}`,
  );
  expect(differing.toSorted()).toEqual(names.map((name, at) => `${at + 1} ${name} open`).toSorted());
  expect(run("key")).toMatchObject({ matched: 1, orphaned: 2 * names.length });
  expect(run("dimensions").stage_results).toMatchObject([
    { groups_compared: 2 * names.length + 1, groups_mismatched: 2 * names.length },
    { groups_compared: 2 * names.length, groups_mismatched: 2 * names.length },
  ]);
  expect(run("dimensions").rows_a).toBe(names.length);
  const measured = run("measures").group_differences.map(({ measure }) => measure);
  expect(measured.toSorted()).toEqual(ordered.map(([name]) => name).toSorted());
  // Side a holds another value only where the two that differ do not start with the equal one.
  const changed = filtered.filter(([, [, same, different]]) => same[0] !== different[0]);
  expect(run("filters").rows_a).toBe(names.length + 1 - changed.length);
});
