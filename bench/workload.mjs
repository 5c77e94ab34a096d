// The tables that are compared, and the SQL that tieout is measured against. Both engines read it alike.

export const COLUMNS = {
  id: "bigint",
  token: "varchar",
  city: "varchar",
  status: "varchar",
  amount: "decimal(18,2)",
  tax: "decimal(12,4)",
  quantity: "integer",
  code: "integer",
  booked: "date",
  changed: "timestamp",
  active: "boolean",
};
const FIELDS = Object.keys(COLUMNS).slice(1);

const KEYS = {
  integer: { select: "i as id", names: ["id"] },
  text: { select: "md5(cast(-i as text)) as id", names: ["id"] },
  composite: {
    select: "cast(i % 1000 as integer) as branch, 'INV-' || cast((i - i % 1000) as text) as id",
    names: ["branch", "id"],
  },
  single: { select: "cast(1 as bigint) as id", names: ["id"] },
};

function series(rows) {
  return `(select cast(n as bigint) as i from generate_series(1, ${Math.round(rows)}) as numbers (n)) as series`;
}

/** Each side lacks one row in 10,000, and b is shuffled. */
function pair(schema, rows, columnsOf) {
  return [
    `create schema ${schema}`,
    `create table ${schema}.a as select ${columnsOf("false")} from ${series(rows)} where i % 10000 <> 3`,
    `create table ${schema}.b as select ${columnsOf("true")} from ${series(rows)} where i % 10000 <> 5 order by md5(cast(i as text))`,
  ];
}

/** One row in `every` differs: in its amount, or with `three` in three fields. */
export function records(schema, rows, { key = "integer", every = 1000, three = false } = {}) {
  const statements = pair(schema, rows, (isB) => {
    const bump = (applies) => `case when ${isB} and ${applies} and i % ${every} = 7 then 1 else 0 end`;
    return `${KEYS[key].select}, md5(cast(i as text)) as token, 'city ' || cast(i % 5000 + ${bump(three)} as text) as city,
      case i % 3 when 0 then 'open' when 1 then 'paid' else 'overdue' end as status,
      cast((i * 7919 % 1000000 + ${bump(true)}) * 0.01 as decimal(18, 2)) as amount, cast(i * 31 % 100000 * 0.0001 as decimal(12, 4)) as tax,
      cast(i % 97 + ${bump(three)} as integer) as quantity, cast(i * 13 % 1000003 as integer) as code,
      date '2020-01-01' + cast(i % 2000 as integer) as booked, timestamp '2020-01-01' + i * interval '7 seconds' as changed, i % 2 = 0 as active`;
  });
  return { schema, statements, key: KEYS[key].names, fields: FIELDS };
}

/** One row in `every` differs, in one field. */
export function wide(schema, rows, width, every) {
  const fields = Array.from({ length: width }, (_, index) => `f${index}`);
  const value = (index, isB) => {
    const number = `(i * ${index + 3} % 100003 + case when ${isB} and i % ${every} = 7 and i % ${width} = ${index} then 1 else 0 end)`;
    return [`cast(${number} as integer)`, `cast(${number} * 0.01 as decimal(18, 2))`, `'v' || cast(${number} as text)`][
      index % 3
    ];
  };
  const statements = pair(schema, rows, (isB) =>
    ["i as id", ...fields.map((name, index) => `${value(index, isB)} as ${name}`)].join(", "),
  );
  return { schema, statements, key: ["id"], fields };
}

/** 50 regions, 1,000 products and 100,000 customers. One amount is wrong, or with `throughout` all of its region's. */
export function sales(schema, rows, { throughout = false } = {}) {
  const columns = (
    wrong,
  ) => `'region ' || cast(i % 50 as text) as region, 'product ' || cast(i * 7919 % 99991 % 1000 as text) as product,
    cast(i * 104729 % 1000003 % 100000 as integer) as customer, cast((i % 10000 + case when ${wrong} then 1 else 0 end) * 0.01 as decimal(18, 2)) as amount`;
  const statements = [
    `create schema ${schema}`,
    `create table ${schema}.a as select ${columns("false")} from ${series(rows)}`,
    `create table ${schema}.b as select ${columns(throughout ? "i % 50 = 7" : "i = 7")} from ${series(rows)} order by md5(cast(i as text))`,
  ];
  return { schema, statements };
}

export function recordsContract({ schema, key }, sides = {}) {
  return {
    owner: "bench@example.com",
    a: { table: `${schema}.a`, ...sides },
    b: { table: `${schema}.b` },
    key,
    master: "a",
    fields: ["*"],
  };
}

/** Stages every column, and then does next to nothing with them. */
export function countsContract({ schema }, sides = {}) {
  const { owner, a, b } = recordsContract({ schema });
  const measures = Object.fromEntries(Object.keys(COLUMNS).map((name) => [`${name}_count`, `count(${name})`]));
  return {
    owner,
    a: { ...a, ...sides },
    b,
    measures: { ...measures, total: "sum(amount)" },
    stages: [{ dimensions: [] }],
  };
}

const DIMENSIONS = ["region", "product", "customer"];

export function stagesContract({ schema }) {
  const stages = DIMENSIONS.map((_, index) => ({ dimensions: DIMENSIONS.slice(0, index + 1) }));
  return {
    owner: "bench@example.com",
    a: { table: `${schema}.a` },
    b: { table: `${schema}.b` },
    measures: { revenue: "sum(amount)" },
    stages,
  };
}

/** The least SQL that counts the rows that differ. It finds no repeated key, and stores nothing. */
export function floor({ schema, key, fields }, [a, b] = [`${schema}.a`, `${schema}.b`]) {
  const differs = [
    `a.${key[0]} is null`,
    `b.${key[0]} is null`,
    ...fields.map((name) => `a.${name} is distinct from b.${name}`),
  ];
  const on = key.map((name) => `a.${name} = b.${name}`).join(" and ");
  return `select count(*) as found from ${a} as a full join ${b} as b on ${on} where ${differs.join(" or ")}`;
}

/** The floor on two CSV files whose types are given, and taken on trust. */
export function floorOverFiles(paths) {
  const columns = Object.entries(COLUMNS).map(([name, type]) => `${name}: '${type}'`);
  const read = (path) => `read_csv('${path}', columns = { ${columns.join(", ")} }, header = true, auto_detect = false)`;
  return floor({ key: ["id"], fields: FIELDS }, paths.map(read));
}

/** How dbt-audit-helper compares. A pair that differs is found on both sides. */
export function setDifferences({ schema }) {
  const count = (left, operator, right) =>
    `(select count(*) from (select * from ${schema}.${left} ${operator} select * from ${schema}.${right}) as part)`;
  return `select ${count("a", "except", "b")} + ${count("b", "except", "a")} as found, ${count("a", "intersect", "b")} as equal`;
}

/** The sum of sums keeps an engine from leaving the measure out. */
export function finestGroups({ schema }) {
  const side = (name) =>
    `(select sum(revenue) from (select sum(amount) as revenue from ${schema}.${name} group by ${DIMENSIONS.join(", ")}) as finest)`;
  return `select ${side("b")} - ${side("a")} as found`;
}

export function groupsOfWrongRegion({ schema }) {
  const groups = `select distinct ${DIMENSIONS.join(", ")} from ${schema}.b where region = 'region 7'`;
  return `select count(*) as found from (${groups}) as finest`;
}
