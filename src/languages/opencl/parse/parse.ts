import { limitError } from "../../../ir/limits.js";
import type { Program, TopLevel } from "../../../ir/tree.js";
import { Grammar } from "../../../syntax/concrete.js";
import type { Token } from "../preprocess/lexer.js";
import { classifyTokens, collapse, WORDS } from "./classify.js";
import { expression } from "./expressions.js";
import { opaque, topLevel } from "./statements.js";
import { type Span, TokenIndex } from "./token-index.js";
import { TokenSource } from "./token-source.js";

/** Flat in the grammar, but one level for each part in our tree. */
const CHAINS = new Set(["comma_expression", "initializer_pair"]);

const grammar = new Grammar("opencl", (type, field, parent, position) => {
  if (CHAINS.has(parent)) return position + 1;
  // A list is an array within a node, and a body with no braces gets a block round it.
  const isBody = field === "consequence" || (field === "body" && type.endsWith("_statement"));
  return isBody || type === "compound_statement" || type === "initializer_list" ? 2 : 1;
});

/** Each top-level item is parsed alone, so that what we do not understand costs only itself. */
export function parse(tokens: readonly Token[], file: string): Program {
  const tokenIndex = new TokenIndex(tokens);
  const words = classifyTokens(tokenIndex);
  const source = new TokenSource(tokens, words, expression);
  const body: TopLevel[] = [];
  for (const span of tokenIndex.topLevel()) {
    let items = grammar.parse(words.slice(span.start, span.end), span.start);
    if (!Array.isArray(items)) {
      hideErrors(tokenIndex, words, span);
      items = grammar.parse(words.slice(span.start, span.end), span.start);
    }
    if (items === "invalid") body.push(opaque(source, span));
    else if ("tooDeepAt" in items) throw limitError("nesting", source.at(span));
    else for (const node of items.flatMap((item) => topLevel(source, item))) body.push(node);
  }
  return { kind: "Program", at: { file, line: 1 }, body };
}

/** Puts a stand-in for each statement and condition of a function that does not parse alone, or is too deep. */
function hideErrors(tokenIndex: TokenIndex, words: string[], item: Span): void {
  let open = item.start;
  while (open < item.end && tokenIndex.after(open) !== item.end) open = tokenIndex.after(open);
  if (words[open] !== "{") return;
  for (const { start, end, isHead } of tokenIndex.pieces({ start: open + 1, end: item.end - 1 })) {
    if (words[start] === "" || Array.isArray(grammar.parse([...words.slice(start, end), "{", "}"], start))) continue;
    if (!isHead) collapse(words, start, end, WORDS.statement);
    else if (words[start] === "for" || end - start <= 3) {
      collapse(words, start, Math.min(tokenIndex.statementEnd(end), item.end - 1), WORDS.statement);
    } else collapse(words, start + 2, end - 1, WORDS.expression);
  }
}
