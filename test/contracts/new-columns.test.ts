// A script keeps the columns that it was compiled with, so under "*" it must notice one that came later.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { projectOn, tieout } from "../support/cli.js";
import { snowflakeAvailable } from "../support/snowflake.js";
import { createWarehouse, ENGINES } from "../support/warehouses.js";

const SIDES = "owner: o@example.com\na: { table: src.a }\nb: { table: src.b }\nkey: id\nmaster: a\n";
const STAR = `${SIDES}fields: ["*"]\nexclude: [note]\n`;

async function compiled(engine: string, files: Record<string, string>) {
  const warehouse = await createWarehouse(engine);
  await warehouse.execute(`create schema src; create table src.a (id integer, v integer); insert into src.a values (1, 1);
    create table src.b (id integer, v integer); insert into src.b values (1, 1);`);
  const project = projectOn(warehouse, files);
  expect(await tieout(project, ["compile"])).toMatchObject({ exit: 0 });
  const script = (name) => readFileSync(join(project, `target/tieout/compiled/${name}.sql`), "utf8");
  await warehouse.script(script("_audit"));
  const matches = async () => (await warehouse.rows("select run_id from tieout.runs where status = 'matched'")).length;
  return { warehouse, play: (before = "") => warehouse.script(before + script("c")), matches };
}

describe.each([...ENGINES, ...(snowflakeAvailable() ? ["snowflake"] : [])])("a script on %s", (engine) => {
  test("passes over a new column that is excluded, and fails at any other", async () => {
    const { warehouse, play, matches } = await compiled(engine, { "contracts/c.yml": STAR });
    await warehouse.execute("alter table src.a add column note integer");
    await play();
    await warehouse.execute("alter table src.b add column fee integer");
    await expect(play()).rejects.toThrow(/src\.b has a column "fee" that was not known/i);
    expect(await matches()).toBe(1);
  });
});

describe.each(ENGINES)("a script on %s", (engine) => {
  test("with listed fields minds no new column", async () => {
    const { warehouse, play, matches } = await compiled(engine, { "contracts/c.yml": `${SIDES}fields: [v]\n` });
    await warehouse.execute("alter table src.b add column fee integer");
    await play();
    expect(await matches()).toBe(1);
  });

  test.each([
    ["a query", { "contracts/c.yml": STAR.replace("table: src.b", "sql: select * from src.b") }],
    [
      "a delivery's destination",
      {
        "deliveries/c.yml": `owner: o@example.com\ndataset: { table: src.a }\ndestination: { table: src.b }\nkey: id\nfields: ["*"]\n`,
      },
    ],
  ])("fails at a new column of %s", async (_name, files) => {
    const { warehouse, play, matches } = await compiled(engine, files);
    await play();
    await warehouse.execute(`alter table src.b add column "it's" integer`);
    await expect(play()).rejects.toThrow(`has a column "it's" that was not known`);
    expect(await matches()).toBe(1);
  });

  test("fails at a column that the DBML never had", async () => {
    const dbml = "Table src.a {\n id integer\n}\nTable src.b {\n id integer\n}\n";
    const { play } = await compiled(engine, { "contracts/c.yml": STAR, "schema/s.dbml": dbml });
    await expect(play()).rejects.toThrow('src.a has a column "v"');
  });
});

test("on DuckDB, the DBML may spell a column in another case", async () => {
  const dbml = "Table src.a {\n ID integer\n V integer\n}\n";
  const { play, matches } = await compiled("duckdb", { "contracts/c.yml": STAR, "schema/s.dbml": dbml });
  await play();
  expect(await matches()).toBe(1);
});

describe.runIf(ENGINES.includes("postgres"))("on PostgreSQL", () => {
  test("a column is new though it differs from a known one only in case, and the run records that", async () => {
    const { warehouse, play } = await compiled("postgres", { "contracts/c.yml": STAR });
    await warehouse.execute(`alter table src.a add column "V" integer`);
    await expect(play()).rejects.toThrow('has a column "V"');
    expect(await warehouse.rows("select status, error from tieout.runs")).toEqual([
      { status: "error", error: expect.stringContaining("Compile or deploy the check again") },
    ]);
  });

  test("a right to the compared columns is enough", async () => {
    const { warehouse, play, matches } = await compiled("postgres", { "contracts/c.yml": STAR });
    const role = `reader_${randomUUID().slice(0, 8)}`;
    await warehouse.execute(`alter table src.a add column note integer; create role ${role};
      grant usage on schema src, tieout to ${role}; grant all on all tables in schema tieout to ${role};
      grant select (id, v) on src.a, src.b to ${role}`);
    await play(`set role ${role};\n`);
    expect(await matches()).toBe(1);
  });
});
