// Splits a text into tokens, and finds its template lists as the specification's "template list discovery" does.
import { enforce, errorAt } from "../../../ir/limits.js";
import type { Place } from "../../../ir/tree.js";
import { isKeepComment, keptToken } from "../../../syntax/keep-comment.js";
import { KEYWORDS, RESERVED_WORDS } from "./keywords.js";

export interface Token {
  readonly text: string;
  /** Its offset in the source. */
  readonly start: number;
  readonly at: Place;
  /** What the grammar sees: one of `WORDS`, or else the text. */
  word: string;
  /** A `// clshrink: keep` comment points here. */
  keep?: true;
}

export const WORDS = { name: "x", number: "0", templateStart: "<:", templateEnd: ":>" } as const;

const BLANK = /[ \t\v\f\x85\u200e\u200f\u2028\u2029]+/y;
const LINE_END = /\r\n?|\n/y;
const LINE_COMMENT = /\/\/[^\n\v\f\r\x85\u2028\u2029]*/y;
const NAME = /[_\p{XID_Start}]\p{XID_Continue}*/uy;
/** All that a reader would take for one number. */
const NUMBER_LIKE = /0x(?:p[+-]|[\w.])*|\.?\d(?:e[+-]|[\w.])*/iy;
const NUMBERS = [
  /^(?:0|[1-9]\d*)[iufh]?$/,
  /^(?:(?:\d*\.\d+|\d+\.)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)[fh]?$/,
  /^0[xX][\da-fA-F]+[iu]$/,
  /^0[xX](?:[\da-fA-F]+(?:\.[\da-fA-F]*)?|\.[\da-fA-F]+)(?:[pP][+-]?\d+[fh]?)?$/,
];
const SYMBOL = /<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|[-+*/%&|^<>=!~@()[\]{},.:;]/y;
const STARTS_OPERAND = /^(?:[x0(!~*&-]|--|&&|true|false)$/;
const ENDS_OPERAND = /^(?:[x0)\]]|:>|true|false)$/;
const ENDS_EXPRESSION = /^(?:[;{:]|(?:[-+*/%&|^]|<<|>>)?=)$/;

export function tokenize(text: string, file: string): Token[] {
  enforce("source size", text.length, { file, line: 1 });
  return new Lexer(text, file).read();
}

class Lexer {
  private readonly tokens: Token[] = [];
  private readonly templates = new TemplateLists();
  private position: number;
  private at: Place;
  /** The index of the first token on this line. */
  private lineStart = 0;
  private keepsLine = false;

  constructor(
    private readonly text: string,
    file: string,
  ) {
    this.position = Number(text.startsWith("\ufeff"));
    this.at = { file, line: 1 };
  }

  read(): Token[] {
    while (this.position < this.text.length) {
      if (this.match(LINE_END)) this.endLine();
      else if (!this.match(BLANK) && !this.comment()) this.token();
    }
    this.endLine();
    return this.tokens;
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0] ?? "";
    this.position += found.length;
    return found;
  }

  /** A keep comment on a line without tokens is for the next line that has some. */
  private endLine(): void {
    if (this.keepsLine && this.lineStart < this.tokens.length) {
      const line = this.tokens.slice(this.lineStart);
      line[keptToken(line)].keep = true;
      this.keepsLine = false;
    }
    this.lineStart = this.tokens.length;
    this.at = { file: this.at.file, line: this.at.line + 1 };
  }

  private comment(): boolean {
    if (this.text[this.position] !== "/") return false;
    const comment = this.match(LINE_COMMENT) || this.blockComment();
    if (comment.includes("\0")) throw errorAt(this.at, "this comment holds the character U+0000, which WGSL forbids.");
    this.keepsLine ||= isKeepComment(comment);
    for (const _ of comment.matchAll(/\r\n?|\n/g)) this.endLine();
    return comment !== "";
  }

  private blockComment(): string {
    const start = this.position;
    if (!this.text.startsWith("/*", start)) return "";
    const delimiters = /\/\*|\*\//g;
    let depth = 0;
    do {
      const passed = this.match(delimiters);
      if (!passed) throw errorAt(this.at, "this comment never ends. Close it, and each /* within it, with */.");
      depth += passed === "/*" ? 1 : -1;
      this.position = delimiters.lastIndex;
    } while (depth > 0);
    return this.text.slice(start, this.position);
  }

  private token(): void {
    const start = this.position;
    const word = this.name() || this.number() || this.symbol();
    const token = { text: this.text.slice(start, this.position), start, at: this.at, word };
    this.splitPrefixes(word);
    this.templates.see(token, this.tokens.at(-1));
    enforce("program size", this.tokens.push(token), this.at);
  }

  private name(): string {
    const name = this.match(NAME);
    if (!name) return "";
    if (RESERVED_WORDS.has(name)) throw errorAt(this.at, `"${name}" is a reserved word in WGSL.`);
    if (name.startsWith("__")) throw errorAt(this.at, `"${name}" is no name: it starts with two underscores.`);
    // `@diagnostic` and `@const` are attributes like any other.
    return KEYWORDS.has(name) && this.tokens.at(-1)?.text !== "@" ? name : WORDS.name;
  }

  private number(): string {
    const text = this.match(NUMBER_LIKE);
    if (!text) return "";
    if (!NUMBERS.some((form) => form.test(text))) throw errorAt(this.at, `"${text}" is not a number in WGSL.`);
    return WORDS.number;
  }

  private symbol(): string {
    if (this.text[this.position] === ">" && this.templates.close()) {
      this.position++;
      return WORDS.templateEnd;
    }
    const symbol = this.match(SYMBOL);
    if (symbol) return symbol;
    const code = this.text.codePointAt(this.position) ?? 0;
    const shown = code > 32 && code < 127 ? `'${this.text[this.position]}'` : `U+${hexOf(code)}`;
    const hint = shown === "'#'" ? " It has no preprocessor: give the text that createShaderModule gets." : "";
    throw errorAt(this.at, `the character ${shown} has no meaning in WGSL.${hint}`);
  }

  /** `--` before an operand is two operators, as in `a--b`, and so is `&&` after no operand. */
  private splitPrefixes(next: string): void {
    const last = this.tokens.at(-1);
    if (last?.word !== "--" && last?.word !== "&&") return;
    if (last.word === "--" ? !STARTS_OPERAND.test(next) : ENDS_OPERAND.test(this.tokens.at(-2)?.word ?? "")) return;
    const half = { ...last, text: last.text[0], word: last.word[0] };
    this.tokens.splice(-1, 1, half, { ...half, start: last.start + 1, keep: undefined });
  }
}

function hexOf(code: number): string {
  return code.toString(16).toUpperCase().padStart(4, "0");
}

/** A `<` after a name starts a template list if a `>` follows in the same brackets, before the expression ends. */
class TemplateLists {
  private readonly pending: { readonly token: Token; readonly depth: number }[] = [];
  private depth = 0;

  see(token: Token, previous: Token | undefined): void {
    const { word } = token;
    if (word === "<" && (previous?.word === WORDS.name || previous?.word === "var")) {
      this.pending.push({ token, depth: this.depth });
    } else if (word === "(" || word === "[") enforce("nesting", ++this.depth, token.at);
    else if (word === "&&" || word === "||") this.dropFrom(this.depth);
    else if (word === ")" || word === "]") {
      this.dropFrom(this.depth);
      this.depth = Math.max(0, this.depth - 1);
    } else if (ENDS_EXPRESSION.test(word)) {
      this.dropFrom(0);
      this.depth = 0;
    }
  }

  /** Says whether a `>` here ends a template list, and marks the list's start if so. */
  close(): boolean {
    const last = this.pending.at(-1);
    if (last?.depth !== this.depth) return false;
    last.token.word = WORDS.templateStart;
    this.pending.pop();
    return true;
  }

  private dropFrom(depth: number): void {
    while ((this.pending.at(-1)?.depth ?? -1) >= depth) this.pending.pop();
  }
}
