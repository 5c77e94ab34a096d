import { readFileSync } from "node:fs";
import { failure } from "../diagnostics/diagnostic.js";
import { packageFile } from "../package/files.js";

interface WorkflowOptions {
  /** Relative to the repository's root, with forward slashes. */
  readonly projectDir: string;
  /** Whether the checks read the project's seeds, which a fresh checkout has to load first. Never dbt's. */
  readonly seed?: boolean;
}

const PATHS = { github: ".github/workflows/tieout.yml", gitlab: ".gitlab-ci.yml" } as const;

/** The files that make tieout a check on pull requests, by their paths from the repository's root. */
export function workflowFiles(
  kind: keyof typeof PATHS,
  { projectDir, seed = false }: WorkflowOptions,
): Record<string, string> {
  // Both services expand what follows a dollar sign, even inside quotes.
  if (projectDir.includes("$")) {
    throw failure("invalid-call", `A workflow cannot name the folder "${projectDir}".`, "Use a folder without a $.");
  }
  const text = readFileSync(packageFile(`templates/ci/${kind}.yml`), "utf8")
    .replace("__LOAD_SEEDS__", `"${seed}"`)
    .replace("__PROJECT_DIR__", JSON.stringify(projectDir.replace(/\/$/, "") || "."));
  return { [PATHS[kind]]: text };
}
