import type { InputError } from "../../../errors.js";
import { errorAt } from "../../../ir/limits.js";
import type { Grammar } from "../../../syntax/concrete.js";
import { type Token, WORDS } from "./lexer.js";

/** A word that stands for many, the widest first, and what to call them. */
const PHRASES = [
  ["struct", "a declaration"],
  ["while", "a statement"],
  [WORDS.number, "an expression"],
  [WORDS.name, "a name"],
  ["case", '"case" or "default"'],
] as const;
const PUNCTUATION = [";", ",", ")", "]", "}", "{", ":", "=", "fn"];

/** The error for tokens that the grammar refuses: the first that cannot stand where it does, and what could. */
export function syntaxError(grammar: Grammar, tokens: readonly Token[]): InputError {
  const words = tokens.map(({ word }) => word);
  const valid = grammar.validPrefix(words);
  const before = words.slice(declarationStart(words, valid), valid);
  const fits = (word: string) => grammar.validPrefix([...before, word]) > before.length;
  const phrase = PHRASES.find(([word]) => fits(word))?.[1];
  const marks = phrase ? [] : PUNCTUATION.filter(fits).map((word) => `"${word}"`);
  const expected = phrase ?? (marks.length > 0 ? marks.join(" or ") : fits("(") ? '"("' : "something else");

  const [previous, found]: (Token | undefined)[] = [tokens[valid - 1], tokens[valid]];
  const after = previous ? ` after "${previous.text}"` : "";
  const remedy =
    previous?.word === WORDS.templateEnd && found && /^[x0]$/.test(found.word)
      ? ' "<" and ">" were read as a template list. If they compare, put one comparison in parentheses.'
      : "";
  // What is missing at the end of a line belongs to that line.
  const at = (phrase ? (found ?? previous) : (previous ?? found))?.at;
  return errorAt(
    at,
    `expected ${expected}${after}, but ${found ? `found "${found.text}"` : "the file ends"}.${remedy}`,
  );
}

/** Where the top-level declaration that is open at `end` starts. */
function declarationStart(words: readonly string[], end: number): number {
  let [start, depth] = [0, 0];
  for (let i = 0; i < end; i++) {
    depth += Number(words[i] === "{") - Number(words[i] === "}");
    if (depth === 0 && (words[i] === ";" || words[i] === "}")) start = i + 1;
  }
  return start;
}
