// A script compares the columns that it was compiled with. Under "*", it must not pass over one that came later.
import type { BoundSource } from "../model/bound.js";
import { type Sql, sql } from "../sql/fragment.js";
import { TEXT } from "../sql/types.js";
import { type Frame, render, type Steps } from "./frame.js";
import { userSql } from "./parameters.js";
import { qualified } from "./source.js";

const CURE =
  "Compile or deploy the check again, after adding the column to the DBML if that describes the source, or to exclude.";

export function refuseNewColumns(body: Steps, source: BoundSource): void {
  const { frame } = body;
  const { dialect } = frame;
  const { role, label, whole } = source;
  const present = frame.kept && whole && presentColumns(frame, source);
  if (!present || present.text === "") return;
  const rest = `" that was not known when this script was compiled, so "*" would leave it out. ${CURE}`;
  const message = sql`${dialect.text(`${label} has a column "`)} || min(column_name) || ${dialect.text(rest)}`;
  const query = render(frame, "source/new_columns", {
    present,
    known: whole.known.map((name) => dialect.text(name)),
    ignored: whole.ignored.map((name) => dialect.text(name)),
    failure: dialect.fail(message, TEXT),
  });
  body.result(`new_columns_${role}`, `Stop if ${label} has gained a column`, query);
}

/** A query for the source's `column_name`s as they are when it runs. Empty where the engine has none. */
function presentColumns(frame: Frame, { from }: BoundSource): Sql | undefined {
  const { dialect } = frame;
  if (from.kind === "temporary") return undefined;
  if (from.kind === "sql") return render(frame, "source/query_columns", { query: userSql(frame, from.query) });
  const [name = "", schema, database] = from.name.toReversed();
  const table = qualified(dialect, from.name);
  return render(frame, "source/table_columns", {
    table,
    spelled: dialect.text(table.text),
    name: dialect.text(name),
    schema: schema !== undefined && dialect.text(schema),
    database: database !== undefined && dialect.identifier(database),
  });
}
