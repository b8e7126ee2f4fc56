// Runs tree-sitter, and copies its tree out of WebAssembly in one walk.
import { readFileSync } from "node:fs";
import { Language, Parser, type Tree, type TreeCursor } from "web-tree-sitter";
import { enforce } from "../limits.js";
import type { Token } from "../preprocess/lexer.js";
import type { Span } from "./outline.js";

await Parser.init();
const language = await Language.load(
  readFileSync(new URL("../../../grammars/opencl/tree-sitter-opencl.wasm", import.meta.url)),
);
const parser = new Parser().setLanguage(language);
const IS_NAMED = Array.from(language.types, (_, id) => language.nodeTypeIsNamed(id));

/** A node of the grammar. Punctuation is left out, unless it has a field's name. */
export interface Concrete extends Span {
  readonly type: string;
  readonly field: string | null;
  readonly children: readonly Concrete[];
}

export function childAt(node: Concrete, field: string): Concrete | undefined {
  return node.children.find((child) => child.field === field);
}

export function isValid(text: string): boolean {
  const tree = parseText(text);
  tree?.delete();
  return tree !== undefined;
}

/** The items that the words of a span make, or nothing if they have a syntax error. */
export function parseSpan(tokens: readonly Token[], words: readonly string[], span: Span) {
  const tree = parseText(words.slice(span.start, span.end).join(" "));
  if (!tree) return undefined;
  const cursor = tree.walk();
  try {
    return new Copier(cursor, tokens, words, span.start).children(0);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

/** Gives up at the first error, because tree-sitter's recovery can take long and we do not use it. */
function parseText(text: string): Tree | undefined {
  const tree = parser.parse(text, null, { progressCallback: ({ hasError }) => hasError });
  if (tree && !tree.rootNode.hasError) return tree;
  tree?.delete();
  parser.reset();
  return undefined;
}

/** Each leaf is the next word, so no positions need to be asked for. */
class Copier {
  constructor(
    private readonly cursor: TreeCursor,
    private readonly tokens: readonly Token[],
    private readonly words: readonly string[],
    private index: number,
  ) {}

  children(depth: number): Concrete[] {
    const { cursor } = this;
    const children: Concrete[] = [];
    if (!cursor.gotoFirstChild()) {
      this.skipWord();
      return children;
    }
    enforce("nesting", depth, this.tokens[this.index].at);
    do {
      const id = cursor.nodeTypeId;
      const type = language.types[id];
      const field = cursor.currentFieldName;
      const start = this.index;
      if (!IS_NAMED[id]) this.skipWord();
      const inner = IS_NAMED[id] ? this.children(depth + levelsOf(type, field)) : [];
      if (IS_NAMED[id] || field) children.push({ type, field, start, end: this.index, children: inner });
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return children;
  }

  private skipWord(): void {
    do this.index++;
    while (this.words[this.index] === "");
  }
}

/** A body with no braces becomes a block round its statement. */
function levelsOf(type: string, field: string | null): number {
  return (field === "body" || field === "consequence") && type.endsWith("_statement") && type !== "compound_statement"
    ? 2
    : 1;
}
