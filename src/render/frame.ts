import type { Dialect } from "../dialects/dialect.js";
import type { Utc } from "../language/clock.js";
import { type Sql, sql, trusted } from "../sql/fragment.js";
import { template, type TemplateContext } from "../sql/templates.js";
import type { AuditTables } from "./audit.js";
import { cast, TIMESTAMP } from "./values/operand.js";

export interface Statement {
  /** What it does, for the script's comments and for progress. */
  readonly label: string;
  readonly sql: Sql;
}

export interface RenderOptions {
  readonly dialect: Dialect;
  /** Where the run is recorded. */
  readonly audit: AuditTables;
  /** Where earlier runs and decisions are read, if that is elsewhere. */
  readonly history?: AuditTables;
  /** Without it, a script takes the warehouse's time when it starts. */
  readonly asOf?: Utc;
  /** Whether the statements are kept to be run later, when the tables may have changed. */
  readonly kept?: boolean;
}

/** What all the statements of one check are written against. */
export interface Frame extends RenderOptions {
  readonly history: AuditTables;
  readonly checkName: string;
  readonly instance: string;
  readonly timezone: string;
}

/** A temporary table or view of a script. */
export function working(frame: Pick<Frame, "dialect">, name: string): Sql {
  return frame.dialect.temporary(`tieout_${name}`);
}

/** The run's `{{now}}`, as a timestamp in UTC. */
export function asOf(frame: Frame): Sql {
  return frame.asOf === undefined
    ? sql`(select as_of from ${working(frame, "run")})`
    : cast(frame.dialect, frame.dialect.text(frame.asOf), TIMESTAMP);
}

const contexts = new WeakMap<Frame, TemplateContext>();

function contextOf(frame: Frame): TemplateContext {
  const { dialect, audit, history } = frame;
  const context = contexts.get(frame) ?? {
    audit,
    history,
    run: working(frame, "run"),
    check_name: dialect.text(frame.checkName),
    instance: dialect.text(frame.instance),
    as_of: asOf(frame),
  };
  contexts.set(frame, context);
  return context;
}

/** Renders a template, which may also use `audit`, `history`, `run`, `check_name`, `instance` and `as_of`. */
export function render(frame: Frame, name: string, context: TemplateContext = {}): Sql {
  // Node 20 takes many times as long to add to a spread object.
  return template(frame.dialect.name, name, Object.assign({}, contextOf(frame), context));
}

/** One statement, or none where the engine's template is empty. */
export function statement(
  frame: Frame,
  label: string,
  name: string,
  context: TemplateContext = {},
): readonly Statement[] {
  const text = render(frame, name, context);
  return text.text === "" ? [] : [{ label, sql: text }];
}

/** Statements in order, with the temporary objects that they leave behind. */
export class Steps {
  readonly statements: Statement[] = [];
  /** In the reverse order of their making. */
  readonly drops: Statement[] = [];

  constructor(readonly frame: Frame) {}

  add(label: string, name: string, context: TemplateContext = {}): void {
    this.statements.push(...statement(this.frame, label, name, context));
  }

  table(name: string, label: string, query: Sql): Sql {
    const table = this.#create(sql`table`, name, label, query);
    this.add("", "run/analyze", { table });
    return table;
  }

  /** A table in which later statements look for each row of a source, with EXISTS. */
  lookup(name: string, label: string, query: Sql): Sql {
    const table = this.table(name, label, query);
    this.add("", "run/avoid_loops", { table });
    return table;
  }

  /** A table that no later statement joins, and that so needs no statistics. */
  result(name: string, label: string, query: Sql): Sql {
    return this.#create(sql`table`, name, label, query);
  }

  view(name: string, label: string, query: Sql): Sql {
    return this.#create(sql`view`, name, label, query);
  }

  /** Whether a working table has rows. The engine tests it once, and under a false one reads nothing. */
  gate(name: string): Sql {
    const variable = `tieout_${name}`;
    const context = {
      table: working(this.frame, name),
      name: this.frame.dialect.text(variable),
      variable: trusted(variable),
    };
    this.add("", "run/set_gate", context);
    return render(this.frame, "run/gate", context);
  }

  #create(kind: Sql, name: string, label: string, query: Sql): Sql {
    const relation = working(this.frame, name);
    this.add(label, "run/create", { kind, relation, query });
    this.drops.unshift(...statement(this.frame, "", "run/drop", { kind, relation }));
    return relation;
  }
}
