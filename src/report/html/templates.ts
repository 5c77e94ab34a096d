import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type Handlebars from "handlebars";
import { packageFile } from "../../package/files.js";
import { facetsOf, type Row } from "./blocks.js";

const ROOT = packageFile("templates/");
const SEARCHABLE_FROM = 10;
const SCROLLS_FROM = 40;
const BATCH = 50;
const compiled = new Map<string, Handlebars.TemplateDelegate>();
let environment: typeof Handlebars | undefined;

/** A file under `templates/`, with the line ends that a browser would read, whatever the checkout made of them. */
export function readTemplate(path: string): string {
  return readFileSync(new URL(path, ROOT), "utf8").replaceAll("\r\n", "\n");
}

/** Renders a file under `templates/`. Values are escaped for HTML, unless it is a `.txt` file. */
export function renderTemplate(path: string, context: object): string {
  environment ??= createEnvironment();
  const render = compiled.get(path) ?? environment.compile(readTemplate(path), optionsFor(path));
  compiled.set(path, render);
  return render(context);
}

function optionsFor(path: string): CompileOptions {
  // A partial's indentation would otherwise enter values that span lines.
  return { noEscape: path.endsWith(".txt"), preventIndent: true };
}

function createEnvironment(): typeof Handlebars {
  const handlebars = (createRequire(import.meta.url)("handlebars") as typeof Handlebars).create();
  for (const name of readdirSync(new URL("html/", ROOT)).filter((file) => file.endsWith(".html"))) {
    handlebars.registerPartial(`html/${name}`, handlebars.compile(readTemplate(`html/${name}`), optionsFor(name)));
  }
  handlebars.registerHelper({
    searchable: (rows: readonly Row[]): boolean => rows.length >= SEARCHABLE_FROM || facetsOf(rows).length > 1,
    long: (rows: readonly Row[]): boolean => rows.length >= SCROLLS_FROM,
    facets(rows: readonly Row[]): object[] {
      const facets = facetsOf(rows);
      return facets.length > 1 ? facets : [];
    },
    /** A browser lays out only the batches that are near the screen, so thousands of rows open at once. */
    batches(rows: readonly Row[]): object[] {
      const labels = facetsOf(rows).map((facet) => facet.label);
      return Array.from({ length: Math.ceil(rows.length / BATCH) }, (_, index) =>
        rows.slice(index * BATCH, (index + 1) * BATCH).map((row) => ({ row, facet: labels.indexOf(row.facet ?? "") })),
      );
    },
  });
  return handlebars;
}
