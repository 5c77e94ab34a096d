// DuckDB reads the numbers of a JSON value that is inside another value as floats.
import { expect, test } from "vitest";
import { projectOn, tieoutJson } from "../support/cli.js";
import { createWarehouse } from "../support/warehouses.js";

const CONTRACT = "owner: o@example.com\na: { table: a }\nb: { table: b }\nkey: id\nmaster: a\nfields: [v]\n";
const LONG = "'1.00000000000000000001'::json";

async function compared(a: string, b: string, contract = CONTRACT) {
  const [target, other] = [await createWarehouse("duckdb"), await createWarehouse("duckdb")];
  await target.execute(`create table a as select 1 as id, ${a} as v; create table b as select 1 as id, ${b} as v`);
  await other.execute(`create table b as select 1 as id, ${b} as v`);
  const project = projectOn(target, { "contracts/c.yml": contract }, { connections: { other: other.connection } });
  return (await tieoutJson(project, ["run"])).results[0];
}

test.each([
  ["{j: '1'::json}", `{j: ${LONG}}`],
  ["map {'x': '0'::json}", "map {'x': '1e-400'::json}"],
  ["union_value(j := '9007199254740992'::json)", "union_value(j := '9007199254740993.0'::json)"],
  ["[1234567890123456.8::variant]", "[1234567890123456.71::variant]"],
  ["[['0'::json]]", `[['0.${"0".repeat(400)}1'::json]]`],
  [`{j: '["1.00000000000000000001", 1]'::json}`, `{j: '["1.00000000000000000001", 1.00000000000000000001]'::json}`],
])("%s is not taken for a value whose number would be rounded to it", async (a, b) => {
  expect(await compared(a, b)).toMatchObject({
    status: "error",
    error: expect.stringMatching(/The column "v" of b, of type .*(JSON|VARIANT).* would round/),
  });
});

test("nor is it when that value is staged", async () => {
  const staged = CONTRACT.replace("table: b", "connection: other, table: b");
  expect(await compared("{j: '1'::json}", `{j: ${LONG}}`, staged)).toMatchObject({
    status: "error",
    error: expect.stringMatching(/The column "v" of .*b, of type .* would round/),
  });
});

test("long numbers that survive compare by content", async () => {
  const a = `{j: '{"p": 0.1234567890123456, "q": 1.00000000000000000000, "r": 1e20}'::json, k: 1234567890123456789, l: [1.5]}`;
  const b = `{k: 1234567890123456789, l: [1.50], j: '{"r":100000000000000000000,"q":1,"p":0.1234567890123456}'::json}`;
  expect(await compared(a, b)).toMatchObject({ status: "matched", matched: 1 });
  expect(await compared(`[${LONG}]`, "['1'::json]")).toMatchObject({ status: "mismatched" });
});

test("nothing is refused that is only spelled anew", async () => {
  const members = [
    String.raw`'["2024\u5e741\u6708", "\u20141234567890123456", 1.5E+300, 1E-150]'::json`,
    "0.1::float",
    "1e100::double",
    "{b: 12345678901234567890123, a: 1234567890123456789}::variant",
  ];
  const value = `row(${members.join(", ")})`;
  expect(await compared(value, value)).toMatchObject({ status: "matched", matched: 1 });
});

test("as text, such a column is compared to its last digit", async () => {
  const asText = CONTRACT.replaceAll(/table: \w/g, "$&, columns: { v: { sql: cast(v as varchar) } }");
  expect(await compared(`{j: ${LONG}}`, `{j: ${LONG}}`, asText)).toMatchObject({ status: "matched" });
  expect(await compared("{j: '1'::json}", `{j: ${LONG}}`, asText)).toMatchObject({ status: "mismatched" });
});
