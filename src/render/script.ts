import type { Model } from "../model/bind.js";
import type { CheckBase } from "../model/check.js";
import { planContract } from "../plan/contract.js";
import { sql } from "../sql/fragment.js";
import { renderContract } from "./contract/contract.js";
import { renderDelivery } from "./delivery/delivery.js";
import { type Frame, type RenderOptions, type Statement, statement, Steps } from "./frame.js";
import { renderClosing } from "./life.js";
import { renderRules } from "./rules/rules.js";

/** The phases that a kind of check fills. A file, a stored procedure and `tieout run` each wrap them in their own way. */
export interface Phases {
  /** Views of the sources. */
  readonly prepare: Steps;
  /** Reads the sources into working tables, the last of which is `outcome`: status, error, over_amount, over_rate. */
  readonly body: Steps;
  /** Writes the results to the audit tables, and creates nothing. */
  readonly finish: Steps;
}

export interface Script {
  readonly prepare: readonly Statement[];
  /** Starts the transaction in which the results land. */
  readonly begin: readonly Statement[];
  readonly body: readonly Statement[];
  readonly finish: readonly Statement[];
  /** Drops the views of the sources. While another session can see one, it cannot drop the table under it. */
  readonly release: readonly Statement[];
  /** Safe to run whether or not the other phases did. */
  readonly cleanup: readonly Statement[];
}

/** How often a run's transaction is tried while it collides with a loader's. */
export const ATTEMPTS = 4;

export function frameOf(check: CheckBase, options: RenderOptions): Frame {
  const { name: checkName, instance, definition } = check;
  return { ...options, history: options.history ?? options.audit, checkName, instance, timezone: definition.timezone };
}

export function renderScript(frame: Frame, check: CheckBase, model: Model): Script {
  const phases = { prepare: new Steps(frame), body: new Steps(frame), finish: new Steps(frame) };
  const views = renderKind(phases, model);
  const { prepare, body, finish } = phases;
  const zone = statement(frame, "Read the SQL that sources hold in the check's zone", "run/zone", {
    zone: frame.dialect.text(frame.timezone),
  });
  const confirmation = statement(frame, "Keep results only of a run that was recorded", "run/confirm");
  return {
    prepare: [
      ...zone,
      ...helpersFor(frame, [...prepare.statements, ...body.statements, ...finish.statements]),
      ...prepare.drops,
      ...prepare.statements,
    ],
    begin: statement(frame, "Start the transaction in which the results land", "run/begin"),
    body: [
      ...statement(frame, "Keep the sources from being truncated under the snapshot", "run/lock", { views }),
      ...statement(frame, "", "run/tune"),
      ...body.statements,
      ...statement(frame, "Likewise for tables that functions have read", "run/lock", { views: [] }),
    ],
    finish: [...confirmation, ...finish.statements, ...renderClosing(frame, check)],
    release: prepare.drops,
    cleanup: [...body.drops, ...prepare.drops, ...statement(frame, "", "run/reset")],
  };
}

/** Gives the views through which the sources are read. */
function renderKind(phases: Phases, model: Model): ReturnType<typeof renderContract> {
  switch (model.kind) {
    case "contract":
      return renderContract(phases, planContract(model));
    case "delivery":
      return renderDelivery(phases, model);
    case "rules":
      return renderRules(phases, model);
  }
}

/** The statements of a run that goes well, after it has been opened. */
export function inOrder(frame: Frame, { prepare, begin, body, finish, cleanup }: Script): readonly Statement[] {
  const commit = { label: "", sql: sql`commit` };
  // Views that are made and dropped in one transaction never stand in a loader's way, however the run ends.
  return frame.dialect.hasSnapshots
    ? [...begin, ...prepare, ...body, ...finish, ...cleanup, commit]
    : [...prepare, ...body, ...begin, ...finish, commit, ...cleanup];
}

/** Creates the dialect's helper functions that these statements call. */
export function helpersFor(frame: Frame, statements: readonly Pick<Statement, "sql">[]): readonly Statement[] {
  const { helpers = [] } = frame.dialect;
  const called = new Set(helpers.length === 0 ? [] : statements.flatMap(callsIn));
  const needed: Statement[] = [];
  // A helper may call those before it.
  for (const name of helpers.toReversed()) {
    if (!called.has(`tieout_${name}(`)) continue;
    const created = statement(frame, "", `helpers/${name}`);
    for (const call of created.flatMap(callsIn)) called.add(call);
    needed.unshift(...created);
  }
  return needed;
}

function callsIn({ sql: { text } }: Pick<Statement, "sql">): readonly string[] {
  return text.match(/tieout_\w+\(/g) ?? [];
}
