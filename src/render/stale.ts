// A script keeps the columns and types that it was compiled with. It stops at a change that could hide a difference.
import type { BoundSource } from "../model/bound.js";
import { type Sql, sql } from "../sql/fragment.js";
import { type ColumnType, TEXT } from "../sql/types.js";
import { type Frame, render, type Steps } from "./frame.js";
import { originOf, qualified, storedValue } from "./source.js";

const CURE = "Bring the DBML up to date, if it describes this source. Then compile or deploy again.";

/** `name` tells the source's working tables from those of the others. */
export function refuseStale(body: Steps, source: BoundSource, name: string): void {
  const { frame } = body;
  if (!frame.kept) return;
  const [gained, changed] = [newColumns(frame, source), changedTypes(frame, source)];
  if (gained?.text) body.result(`new_columns_${name}`, `Stop if ${source.label} has gained a column`, gained);
  if (changed?.text) body.result(`new_types_${name}`, `Stop if a type of ${source.label} has changed`, changed);
}

function newColumns(frame: Frame, source: BoundSource): Sql | undefined {
  const { dialect } = frame;
  const { label, whole } = source;
  const present = whole && presentColumns(frame, source);
  if (!whole || !present?.text) return undefined;
  const rest = `" that this script was compiled without, and would leave out. ${CURE}`;
  const message = sql`${dialect.text(`${label} has a column "`)} || min(column_name) || ${dialect.text(rest)}`;
  return render(frame, "source/new_columns", {
    present,
    known: whole.known.map((name) => dialect.text(name)),
    ignored: whole.ignored.map((name) => dialect.text(name)),
    failure: dialect.fail(message, TEXT),
  });
}

/** A query for the source's `column_name`s as they are when it runs. Empty where the engine has none. */
function presentColumns(frame: Frame, source: BoundSource): Sql {
  const { dialect } = frame;
  const { from } = source;
  if (from.kind !== "table") return render(frame, "source/query_columns", originOf(frame, source));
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

function changedTypes(frame: Frame, source: BoundSource): Sql | undefined {
  const { dialect } = frame;
  const read = new Set([...source.columns, ...source.filters.map(({ column }) => column)]);
  // These are converted to text or to JSON, whatever they have become.
  const watched = [...read].filter(({ stored: { kind } }) => kind !== "text" && kind !== "json");
  if (watched.length === 0) return undefined;
  const message = sql`'The column "' || min(column_name || ${dialect.text(`" of ${source.label} is now `)} || type_name)
    || ${dialect.text(`, which this script was not compiled for. ${CURE}`)}`;
  return render(frame, "source/new_types", {
    ...originOf(frame, source),
    columns: watched.map((column, index) => ({
      alias: sql`c${index}`,
      name: dialect.text(column.name),
      value: storedValue(frame, column),
      nature: dialect.text(natureOf(column.stored)),
    })),
    failure: dialect.fail(message, TEXT),
  });
}

/** Between these an engine converts without a word, rounding a number or assuming a zone. */
function natureOf(type: ColumnType): string {
  if (type.kind === "float") return `float${type.bits}`;
  if (type.kind === "integer" && type.precision === undefined) return "unbounded";
  return type.kind === "date" || type.kind === "timestamptz" ? type.kind : "other";
}
