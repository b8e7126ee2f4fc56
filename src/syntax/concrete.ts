// Runs tree-sitter on a list of words, and copies its tree out of WebAssembly in one walk.
import { readFileSync } from "node:fs";
import { Language, Parser, type Tree } from "web-tree-sitter";
import { LIMITS } from "../ir/limits.js";

/** Node has it, but TypeScript declares it only with the DOM. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

await Parser.init();

/** A node of the grammar, over the words from `start` up to `end`. It has only punctuation with a field's name. */
export interface SyntaxNode {
  readonly type: string;
  readonly field: string | null;
  readonly start: number;
  readonly end: number;
  readonly children: readonly SyntaxNode[];
}

export function childAt(node: SyntaxNode, field: string): SyntaxNode | undefined {
  return node.children.find((child) => child.field === field);
}

/** How many levels of our own tree a node stands for, when `position` children of `parent` come before it. */
export type Levels = (type: string, field: string | null, parent: string, position: number) => number;

interface Loaded {
  readonly parser: Parser;
  readonly types: readonly string[];
  readonly isNamed: readonly boolean[];
}

/** One of the folders in `grammars`. It is loaded when it is first used. */
export class Grammar {
  private loaded: Loaded | undefined;

  constructor(
    private readonly name: string,
    private readonly levelsOf: Levels,
  ) {}

  /** The items that some words make, with their spans counted from `start`. An empty word is part of the one before. */
  parse(words: readonly string[], start = 0): SyntaxNode[] | "invalid" | { readonly tooDeepAt: number } {
    const { types, isNamed } = this.load();
    const tree = this.parseText(words.filter(Boolean).join(" "));
    if (!tree) return "invalid";
    const cursor = tree.walk();
    let index = start;
    let isTooDeep = false;
    // Each leaf is the next word, so no positions are needed.
    const skipWord = () => {
      do index++;
      while (words[index - start] === "");
    };
    const copyChildren = (depth: number, parent: string): SyntaxNode[] => {
      const children: SyntaxNode[] = [];
      isTooDeep ||= depth > LIMITS.nesting.most;
      if (isTooDeep || !cursor.gotoFirstChild()) {
        skipWord();
        return children;
      }
      do {
        const id = cursor.nodeTypeId;
        const type = types[id];
        const field = cursor.currentFieldName;
        const first = index;
        if (!isNamed[id]) skipWord();
        const inner = isNamed[id]
          ? copyChildren(depth + this.levelsOf(type, field, parent, children.length), type)
          : [];
        if (isNamed[id] || field) children.push({ type, field, start: first, end: index, children: inner });
      } while (!isTooDeep && cursor.gotoNextSibling());
      cursor.gotoParent();
      return children;
    };
    const items = copyChildren(0, "");
    cursor.delete();
    tree.delete();
    return isTooDeep ? { tooDeepAt: index - 1 } : items;
  }

  /** How many of the words, from the first on, are the start of some valid text. */
  validPrefix(words: readonly string[]): number {
    const { parser } = this.load();
    let [row, hasFailed] = [0, false];
    // The tree shows only what recovery made of an error. The log shows how far the lexer had come when it was found.
    parser.setLogger((message) => {
      hasFailed ||= message.startsWith("detect_error");
      if (hasFailed) return;
      if (message.startsWith("lex_internal")) row = Number(/row:(\d+)/.exec(message)?.[1]);
      else if (message.startsWith("skip character")) row++;
    });
    this.parseText(`${words.join("\n")}\n`)?.delete();
    parser.setLogger(null);
    return row;
  }

  /** Gives up at the first error, because tree-sitter's recovery can take long and we do not use it. */
  private parseText(text: string): Tree | undefined {
    const { parser } = this.load();
    const tree = parser.parse(text, null, { progressCallback: ({ hasError }) => hasError });
    if (tree && !tree.rootNode.hasError) return tree;
    tree?.delete();
    parser.reset();
    return undefined;
  }

  private load(): Loaded {
    if (this.loaded) return this.loaded;
    const wasm = readFileSync(new URL(`../../grammars/${this.name}/tree-sitter-${this.name}.wasm`, import.meta.url));
    const language = Language.loadSync(new WebAssembly.Module(wasm));
    const isNamed = Array.from(language.types, (_, id) => language.nodeTypeIsNamed(id));
    this.loaded = { parser: new Parser().setLanguage(language), types: language.types, isNamed };
    return this.loaded;
  }
}
