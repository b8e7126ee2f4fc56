import type { Token } from "../preprocess/lexer.js";
import type { Program, TopLevel } from "../tree.js";
import { isValid, parseSpan } from "./concrete.js";
import { Outline, type Span } from "./outline.js";
import { Source } from "./source.js";
import { collapse, spell, WORDS } from "./spelling.js";
import { opaque, topLevel } from "./statements.js";

/** Each top-level item is parsed alone, so that what we do not understand costs only itself. */
export function parse(tokens: readonly Token[], file: string): Program {
  const outline = new Outline(tokens);
  const words = spell(outline);
  const source = new Source(tokens, words);
  const body: TopLevel[] = [];
  for (const span of outline.topLevel()) {
    const items = parseSpan(tokens, words, span) ?? parseSpan(tokens, hideErrors(outline, words, span), span);
    if (!items) body.push(opaque(source, span));
    for (const item of items ?? []) for (const node of topLevel(source, item)) body.push(node);
  }
  return { kind: "Program", at: { file, line: 1 }, body };
}

/** Puts a stand-in for each statement and condition of a function that does not parse alone. */
function hideErrors(outline: Outline, words: string[], item: Span): string[] {
  let open = item.start;
  while (open < item.end && outline.after(open) !== item.end) open = outline.after(open);
  if (words[open] !== "{") return words;
  for (const { start, end, isHead } of outline.pieces({ start: open + 1, end: item.end - 1 })) {
    if (words[start] === "" || isValid(`${words.slice(start, end).join(" ")} {}`)) continue;
    if (!isHead) collapse(words, start, end, WORDS.statement);
    else if (words[start] === "for" || end - start <= 3) {
      collapse(words, start, Math.min(outline.statementEnd(end), item.end - 1), WORDS.statement);
    } else collapse(words, start + 2, end - 1, WORDS.expression);
  }
  return words;
}
