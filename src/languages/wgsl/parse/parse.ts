// From WGSL's text to the tree. Text that does not parse is an InputError with its file, line and cause.
import type { ParsedSource, SourceInput } from "../../../ir/frontend.js";
import { limitError } from "../../../ir/limits.js";
import type { Node, Program, TopLevel } from "../../../ir/tree.js";
import { Grammar } from "../../../syntax/concrete.js";
import { tokenize } from "./lexer.js";
import { statement } from "./statements.js";
import { syntaxError } from "./syntax-error.js";
import { type TextSpan, TokenSource } from "./token-source.js";

export type { TextSpan };

/** A block's statements and a call's arguments are an array within a node, and `else if` gets a block round it. */
const LEVELS = new Map(Object.entries({ block: 2, call: 2, else_if: 3 }));
const grammar = new Grammar("wgsl", (type) => LEVELS.get(type) ?? 1);

export function readProgram({ source, file }: SourceInput): ParsedSource {
  return { program: parse(source, file), text: source.replace(/^\ufeff/, ""), files: new Map([[file, source]]) };
}

export function parseProgram(text: string, file = "shader.wgsl"): Program {
  return parse(text, file);
}

/**
 * The tree, with the characters of `text` that each node was read from. A span has a node's attributes and its closing
 * `;`, but not the parentheses round it. The program and a type that is left out have none.
 */
export function parseWithSpans(text: string, file: string): { program: Program; spans: ReadonlyMap<Node, TextSpan> } {
  const spans = new Map<Node, TextSpan>();
  return { program: parse(text, file, spans), spans };
}

function parse(text: string, file: string, spans?: Map<Node, TextSpan>): Program {
  const tokens = tokenize(text, file);
  const items = grammar.parse(tokens.map(({ word }) => word));
  if (items === "invalid") throw syntaxError(grammar, tokens);
  if ("tooDeepAt" in items) throw limitError("nesting", tokens[items.tooDeepAt].at);
  const source = new TokenSource(tokens, spans);
  let directivesEnd = 0;
  for (const item of items.filter(({ type }) => type === "directive")) {
    if (item.start > directivesEnd)
      throw source.error(item, `"${source.text(item)}" must come before all declarations.`);
    directivesEnd = item.end;
  }
  return { kind: "Program", at: { file, line: 1 }, body: items.map((item) => statement(source, item) as TopLevel) };
}
