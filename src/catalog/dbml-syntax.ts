import * as dbml from "@dbml/parse";
import type { Problems } from "../diagnostics/diagnostic.js";
import { LIMITS } from "../diagnostics/limits.js";
import type { SourceText } from "../project/text.js";

const MOST_REPORTED = 20;
const BRACKETS =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\n])*"?|'(?:\\.|[^'\n])*'?|`[^`]*`?|([([{])|([)\]}])/g;

/**
 * A file's top-level elements, or none if its syntax is broken. The library is not asked to resolve names: it would
 * want each file to import the others, and it rewrites names and types that must stay as they were written.
 */
export function parseElements(source: SourceText, problems: Problems): dbml.ElementDeclarationNode[] {
  const tooDeep = (offset: number): [] => {
    const message = `This nests deeper than the limit of ${LIMITS.nesting} levels.`;
    problems.error("limit-exceeded", message, "Flatten it, and close every bracket.", source.span(offset));
    return [];
  };
  let depth = 0;
  for (const { 1: opens, 2: closes, index } of source.text.matchAll(BRACKETS)) {
    depth = Math.max(0, depth + (opens ? 1 : 0) - (closes ? 1 : 0));
    if (depth > LIMITS.nesting) return tooDeep(index);
  }

  const layout = new dbml.MemoryProjectLayout();
  layout.setSource(dbml.DEFAULT_ENTRY, source.text);
  const compiler = new dbml.Compiler(layout);
  try {
    const parsed = compiler.parseFile(dbml.DEFAULT_ENTRY);
    // What follows a syntax error is mostly its echo.
    const broken = parsed.getErrors().slice(0, 1);
    const errors = broken.length > 0 ? broken : compiler.validateFile(dbml.DEFAULT_ENTRY).getErrors();
    for (const { diagnostic, start, end } of errors.slice(0, MOST_REPORTED)) {
      const message = `This is not valid DBML: ${diagnostic.slice(0, 200).replace(/\.$/, "")}.`;
      const hint = 'Write a column as `name type [settings]`, and put a name or type with spaces in "double quotes".';
      problems.error("invalid-dbml", message, hint, source.span(start || 0, end || 0));
    }
    return broken.length > 0 ? [] : parsed.getValue().ast.body.filter(isElement);
  } catch (thrown) {
    // A long chain of operators nests without a bracket, until the parser's stack runs out.
    if (thrown instanceof RangeError) return tooDeep(0);
    throw thrown;
  }
}

function isElement(node: dbml.SyntaxNode): node is dbml.ElementDeclarationNode {
  return node instanceof dbml.ElementDeclarationNode;
}

export function keywordOf(element: dbml.ElementDeclarationNode): string | undefined {
  return element.type?.value.toLowerCase();
}

/** The lines between an element's braces, each as its words, and the elements among them. */
export function bodyOf({ body }: dbml.ElementDeclarationNode): {
  readonly lines: readonly (readonly dbml.SyntaxNode[])[];
  readonly elements: readonly dbml.ElementDeclarationNode[];
} {
  const items = body instanceof dbml.BlockExpressionNode ? body.body : [];
  const lines = items.flatMap((item) =>
    item instanceof dbml.FunctionApplicationNode && item.callee ? [[item.callee, ...item.args]] : [],
  );
  return { lines, elements: items.filter(isElement) };
}

/** The parts of a dotted name, unquoted. None if the node is no name. */
export function nameOf(node: dbml.SyntaxNode | undefined): string[] {
  if (node instanceof dbml.PrimaryExpressionNode) return nameOf(node.expression);
  if (node instanceof dbml.VariableNode) return node.variable ? [node.variable.value] : [];
  if (!(node instanceof dbml.InfixExpressionNode) || node.op?.value !== ".") return [];
  return [...nameOf(node.leftExpression), ...nameOf(node.rightExpression)];
}

/** The name in `~partial`. */
export function injectedBy(node: dbml.SyntaxNode | undefined): string | undefined {
  return node instanceof dbml.PrefixExpressionNode && node.op?.value === "~" ? nameOf(node.expression)[0] : undefined;
}

/** A type as its name and what follows that: arguments and array brackets. */
export function typeOf(node: dbml.SyntaxNode | undefined, text: string): { name: string[]; suffix: string } {
  const inner = node instanceof dbml.ArrayNode ? node.array : node instanceof dbml.CallExpressionNode && node.callee;
  if (!node || !inner) return { name: nameOf(node), suffix: "" };
  const { name, suffix } = typeOf(inner, text);
  return { name, suffix: suffix + text.slice(inner.end, node.end).replaceAll(/\s*([(,)])\s*/g, "$1") };
}

/** The names of the settings after a column or an index, in or out of brackets. */
export function settingsOf(nodes: readonly dbml.SyntaxNode[]): string[] {
  const names = nodes.flatMap((node) => {
    if (!(node instanceof dbml.ListExpressionNode)) return nameOf(node);
    return node.elementList.map(({ name }) =>
      name instanceof dbml.IdentifierStreamNode ? name.identifiers.map(({ value }) => value).join(" ") : "",
    );
  });
  return names.map((name) => name.toLowerCase());
}

/** An index's columns. None if it holds an expression, since it then says nothing about the columns alone. */
export function indexedBy(node: dbml.SyntaxNode | undefined): string[] {
  const parts =
    node instanceof dbml.TupleExpressionNode || node instanceof dbml.GroupExpressionNode ? node.elementList : [node];
  const names = parts.flatMap((part) => nameOf(part));
  return names.length === parts.length ? names : [];
}
