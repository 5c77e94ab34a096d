import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type Handlebars from "handlebars";
import { packageFile } from "../package/files.js";
import { loadGenerated } from "../package/generated.js";
import { isSql, type Sql, trusted } from "./fragment.js";

/** What a template may be given. `false` stands for an absent part; plain strings and numbers are never SQL. */
export type TemplateValue = Sql | boolean | readonly TemplateValue[] | TemplateContext;
export interface TemplateContext {
  readonly [name: string]: TemplateValue;
}

type Render = (context: TemplateContext) => Sql;

const ROOT = packageFile("templates/sql/");
const compiled = new Map<string, Render>();
let environment: typeof Handlebars | undefined;

/** Renders `templates/sql/ENGINE/NAME.sql`, or the one under `default/` where the engine has none of its own. */
export function template(engine: string, name: string, context: TemplateContext = {}): Sql {
  const id = `${engine}/${name}`;
  let render = compiled.get(id);
  if (!render) {
    const own = new URL(`${id}.sql`, ROOT);
    render = compile(readFileSync(existsSync(own) ? own : new URL(`default/${name}.sql`, ROOT), "utf8"));
    compiled.set(id, render);
  }
  return render(context);
}

function compile(source: string): Render {
  environment ??= createEnvironment();
  const fill = environment.template(loadGenerated(source, generateTemplate) as TemplateSpecification);
  const render: Render = (context) => trusted(fill(context).trim());
  if (/\{\{(?!!)/.test(source)) return render;
  const fixed = render({});
  return () => fixed;
}

export function generateTemplate(source: string): string {
  // The one-file build loads sooner, and compiles without making source maps.
  const compiler = createRequire(import.meta.url)("handlebars/dist/handlebars.js") as typeof Handlebars;
  // Each {{value}} goes through a helper that lets nothing but SQL pass.
  const guarded = source.replace(/\{\{(?!else\}\})([\w@.][\w@./]*)\}\}/g, "{{sql $1 '$1'}}");
  const knownHelpers = { sql: true, is: true, list: true };
  const code = compiler.precompile(guarded, { noEscape: true, strict: true, preventIndent: true, knownHelpers });
  // Each call of a helper would build its place in the template anew, which none of them reads.
  return `module.exports = ${(code as string).replace(/,"loc":\{"start":\{[^}]*\},"end":\{[^}]*\}\}/g, "")};\n`;
}

function createEnvironment(): typeof Handlebars {
  const runtime = createRequire(import.meta.url)("handlebars/dist/handlebars.runtime.js") as typeof Handlebars;
  const handlebars = runtime.create();
  // Each rendering wraps every helper anew, whether or not it is used.
  for (const name of ["log", "lookup", "with", "helperMissing", "blockHelperMissing"])
    handlebars.unregisterHelper(name);
  handlebars.registerHelper({
    sql(value: unknown, name: string): string {
      if (!isSql(value)) throw new TypeError(`A SQL template was given no SQL for {{${name}}}`);
      return value.text;
    },
    if(this: unknown, value: unknown, block: Handlebars.HelperOptions): string {
      return isPresent(value) ? block.fn(this) : block.inverse(this);
    },
    unless(this: unknown, value: unknown, block: Handlebars.HelperOptions): string {
      return isPresent(value) ? block.inverse(this) : block.fn(this);
    },
    /** Whether a value is this very SQL, for `{{#if (is kind "table")}}`. */
    is: (value: unknown, text: string): boolean => isSql(value) && value.text === text,
    each: (items: unknown, block: Handlebars.HelperOptions): string => renderAll(items, block).join(""),
    /** As `each`, with a separator: a comma ends an item's last line, and a word starts a line of its own. */
    list(items: unknown, separator: string, block: Handlebars.HelperOptions): string {
      const rendered = renderAll(items, block);
      if (!rendered[0]?.endsWith("\n")) return rendered.join(separator === "," ? ", " : ` ${separator} `);
      const indent = /^ */.exec(rendered[0])?.[0] ?? "";
      const between = separator === "," ? ",\n" : `\n${indent}${separator}\n`;
      return `${rendered.map((item) => item.slice(0, -1)).join(between)}\n`;
    },
  });
  return handlebars;
}

function isPresent(value: unknown): boolean {
  if (value === undefined) throw new TypeError("A SQL template tests a value that it was not given");
  return Array.isArray(value) ? value.length > 0 : value !== false;
}

function renderAll(items: unknown, block: Handlebars.HelperOptions): string[] {
  if (!Array.isArray(items)) throw new TypeError("A SQL template loops over something that is no list");
  return items.map((item: unknown) => block.fn(item, { data: block.data as unknown }));
}
