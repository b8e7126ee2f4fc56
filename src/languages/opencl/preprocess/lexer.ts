import { enforce, errorAt } from "../../../ir/limits.js";
import type { Place } from "../../../ir/tree.js";
import { isKeepComment, keptToken } from "../../../syntax/keep-comment.js";

export interface Token {
  /** A pragma is one token, whose text is its whole line. */
  readonly kind: "name" | "number" | "string" | "char" | "symbol" | "pragma";
  readonly text: string;
  /** Before the token: nothing, a space, or a newline and the indentation. */
  readonly space: string;
  readonly at: Place;
  /** `keep`: a `// clshrink: keep` comment points here. `final`: a macro's name that must never expand. */
  readonly flag?: "keep" | "final";
}

const TRIGRAPHS = new Map([..."=/'()!<>-"].map((character, i) => [`??${character}`, "#\\^[]|{}~"[i]]));
const DIGRAPHS = new Map(Object.entries({ "<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##" }));
const SPLICE = /\\[ \t]*\n/;
const BLANK = /[ \t\v\f\0\cZ\u00a0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]+/y;
const PATTERNS = {
  name: /[\w$\u00a1-\u167f\u1681-\u1fff\u2060-\u2fff\u3001-\ufefe\uff00-\uffff]+/y,
  number: /\.?\d[\w.]*(?:(?<=[eEpP])[+-][\w.]*)*/y,
  string: /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y,
  char: /'(?!')[^'\\\n]*(?:\\.[^'\\\n]*)*'/y,
  symbol: /\.\.\.|%:%:|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|<[:%]|[:%]>|%:|[-+*/%&|^<>=!]=|["'][^\n]*|[\s\S]/y,
} as const;

/** Reads a file line by line. A line runs on through splices and comments. */
export class Lexer {
  private readonly text: string;
  /** Where a backslash and a newline were taken out, last first. */
  private readonly splices: number[] = [];
  private position = 0;
  /** Between lines, the place just after the last one that was read. */
  at: Place;
  private keepsNext = false;

  constructor(source: string, file: string) {
    const pieces = source
      .replace(/\r\n?/g, "\n")
      .replace(/\?\?[=/'()!<>-]/g, (trigraph) => TRIGRAPHS.get(trigraph) ?? trigraph)
      .split(SPLICE);
    for (const piece of pieces.slice(0, -1)) this.splices.push((this.splices.at(-1) ?? 0) + piece.length);
    this.splices.reverse();
    this.text = pieces.join("");
    this.at = { file, line: 1 };
  }

  /** The next line that has tokens. */
  nextLine(): Token[] | undefined {
    while (this.position < this.text.length) {
      const line = this.readLine();
      if (line.length > 0) return line;
    }
    return undefined;
  }

  private readLine(): Token[] {
    const tokens: Token[] = [];
    let space = `\n${this.match(BLANK).replace(/[^ \t]+/g, "")}`;
    let keepsThis = false;
    while (this.position < this.text.length && this.text[this.position] !== "\n") {
      const comment = this.comment();
      if (comment || this.match(BLANK)) {
        space ||= " ";
        if (!isKeepComment(comment)) continue;
        if (tokens.length > 0) keepsThis = true;
        else this.keepsNext = true;
      } else {
        tokens.push(this.token(space));
        enforce("program size", tokens.length, this.at);
        space = "";
      }
    }
    this.countSplices();
    this.position++;
    this.addLines(1);
    if (tokens.length > 0 && tokens[0].text !== "#") this.flagKept(tokens, keepsThis);
    return tokens;
  }

  private flagKept(tokens: Token[], keepsThis: boolean): void {
    if (!keepsThis && !this.keepsNext) return;
    const index = keptToken(tokens);
    tokens[index] = { ...tokens[index], flag: "keep" };
    this.keepsNext = false;
  }

  private comment(): string {
    const { text, position } = this;
    if (text[position] !== "/") return "";
    if (text[position + 1] === "/") return this.match(/[^\n]*/y);
    if (text[position + 1] !== "*") return "";
    const end = text.indexOf("*/", position + 2);
    if (end < 0) throw errorAt(this.at, "this comment never ends. Close it with */.");
    const comment = text.slice(position, end + 2);
    this.position = end + 2;
    this.addLines(comment.split("\n").length - 1);
    return comment;
  }

  private token(space: string): Token {
    this.countSplices();
    let kind = kindAt(this.text, this.position);
    let text = this.match(PATTERNS[kind]);
    if (!text) {
      // An unclosed quote takes the rest of its line, as in `#error don't`.
      kind = "symbol";
      text = this.match(PATTERNS.symbol);
    }
    if (kind === "symbol" && text.length > 1) text = DIGRAPHS.get(text) ?? text;
    return { kind, text, space, at: this.at, flag: undefined };
  }

  private match(pattern: RegExp): string {
    const start = this.position;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return "";
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }

  private countSplices(): void {
    while (this.splices.length > 0 && this.splices[this.splices.length - 1] <= this.position) {
      this.splices.pop();
      this.addLines(1);
    }
  }

  private addLines(count: number): void {
    this.at = { file: this.at.file, line: this.at.line + count };
  }
}

function kindAt(text: string, position: number): keyof typeof PATTERNS {
  const first = text[position];
  if (isDigit(first) || (first === "." && isDigit(text[position + 1]))) return "number";
  if (first === '"') return "string";
  if (first === "'") return "char";
  const isLetter = (first >= "a" && first <= "z") || (first >= "A" && first <= "Z") || first > "\x7f";
  return isLetter || first === "_" || first === "$" ? "name" : "symbol";
}

function isDigit(character: string): boolean {
  return character >= "0" && character <= "9";
}

/** The tokens of a short text that the preprocessor made itself, all with the place `at`. */
export function tokensOf(text: string, at: Place): Token[] {
  const line = new Lexer(text.replaceAll("\n", " "), at.file).nextLine() ?? [];
  return line.map((token, i) => ({ ...token, at, space: i === 0 ? "" : token.space }));
}

/** The tokens on one line, with a space wherever the source has any or two tokens would fuse. */
export function joinTokens(tokens: readonly Token[]): string {
  return layOut(tokens, (token) => token.space && " ").trim();
}

/** The tokens as a file, with the lines and indentation of the source. */
export function fileText(tokens: readonly Token[]): string {
  const spaceBefore = ({ space, flag }: Token) =>
    flag === "keep" ? `${space.startsWith("\n") ? space : "\n"}// clshrink: keep\n${space.slice(1)}` : space;
  return `${layOut(tokens, spaceBefore).trimStart()}\n`;
}

function layOut(tokens: readonly Token[], spaceBefore: (token: Token) => string): string {
  const parts: string[] = [];
  let previous: Token | undefined;
  for (const token of tokens) {
    const space = spaceBefore(token);
    const needsLine = token.kind === "pragma" || (previous && endsLine(previous));
    if (needsLine && !space.startsWith("\n")) parts.push("\n");
    else parts.push(space || (previous && wouldFuse(previous, token) ? " " : ""));
    parts.push(token.text);
    previous = token;
  }
  return parts.join("");
}

function endsLine({ kind, text }: Token): boolean {
  return kind === "pragma" || (kind === "symbol" && (text[0] === '"' || text[0] === "'"));
}

const FUSING_SYMBOLS = /\+\+|--|->|<[<:%]|>>|&&|\|\||##|\.[.\d]|\/[/*]|[:%]>|%:|[-+*/%&|^<>=!]=/;

function wouldFuse(left: Token, right: Token): boolean {
  if (left.kind === "name") return right.kind === "name" || right.kind === "number";
  const seam = left.text[left.text.length - 1] + right.text[0];
  return (left.kind === "number" ? /.[\w.]|[eEpP][+-]/ : FUSING_SYMBOLS).test(seam);
}
