import type { Expression, Place } from "../../../ir/tree.js";
import { childAt, type SyntaxNode } from "../../../syntax/concrete.js";
import { joinTokens, type Token } from "../preprocess/lexer.js";
import type { Span } from "./token-index.js";

/** The grammar takes it but the tree has no form for it. The statement round it becomes opaque. */
export class Unsupported extends Error {}

export function requiredAt(node: SyntaxNode, field: string): SyntaxNode {
  const child = childAt(node, field);
  if (!child) throw new Unsupported();
  return child;
}

/** The tokens behind the grammar's nodes. */
export class TokenSource {
  private readonly unclaimedKeeps = new Set<number>();
  private names: Set<string> | undefined;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly words: readonly string[],
    /** Passed in, since the types and statements that an expression holds hold expressions in turn. */
    private readonly convert: (source: TokenSource, node: SyntaxNode) => Expression,
  ) {
    for (let i = 0; i < tokens.length; i++) if (tokens[i].flag === "keep") this.unclaimedKeeps.add(i);
  }

  expression(node: SyntaxNode): Expression {
    return this.convert(this, node);
  }

  expressionAt(node: SyntaxNode, field: string): Expression {
    return this.convert(this, requiredAt(node, field));
  }

  /** `{ [key]: expression }` if the node has the field, to be spread into a node of the tree. */
  optionalAt<Key extends string>(node: SyntaxNode, field: string, key: Key) {
    const child = childAt(node, field);
    return (child ? { [key]: this.convert(this, child) } : {}) as { [K in Key]?: Expression };
  }

  at({ start }: Span): Place {
    return this.tokens[start].at;
  }

  text({ start, end }: Span): string {
    return end === start + 1 ? this.tokens[start].text : joinTokens(this.tokens.slice(start, end));
  }

  /** The first word, as the grammar saw it. */
  word({ start }: Span): string {
    return this.words[start];
  }

  /** Whether a keep comment points into the span, and no statement within it has taken that for itself. */
  claimKeep({ start, end }: Span): boolean {
    let isKept = false;
    for (let i = start; i < end && this.unclaimedKeeps.size > 0; i++) isKept = this.unclaimedKeeps.delete(i) || isKept;
    return isKept;
  }

  /** In `case 1: return; // clshrink: keep`, the statement is meant and not its label. */
  passKeepOn({ start, end }: Span): void {
    if (this.tokens[end]?.at.line === this.at({ start, end }).line && this.claimKeep({ start, end })) {
      this.unclaimedKeeps.add(end);
    }
  }

  hasKeep({ start, end }: Span): boolean {
    return this.tokens.slice(start, end).some((token) => token.flag === "keep");
  }

  unusedName(stem: string): string {
    this.names ??= new Set(this.tokens.map((token) => token.text));
    let name = stem;
    for (let suffix = this.names.size; this.names.has(name); suffix++) name = `${stem}${suffix}`;
    this.names.add(name);
    return name;
  }
}
