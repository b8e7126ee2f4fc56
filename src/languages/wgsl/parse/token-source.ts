import type { InputError } from "../../../errors.js";
import { errorAt } from "../../../ir/limits.js";
import type { Node, Place } from "../../../ir/tree.js";
import type { SyntaxNode } from "../../../syntax/concrete.js";
import type { Token } from "./lexer.js";

/** The characters of a text from `start` up to `end`. */
export interface TextSpan {
  readonly start: number;
  readonly end: number;
}

/** The tokens behind the grammar's nodes. */
export class TokenSource {
  private readonly unclaimedKeeps = new Set<number>();

  /** `spans` is filled in, if it is given. */
  constructor(
    private readonly tokens: readonly Token[],
    private readonly spans?: Map<Node, TextSpan>,
  ) {
    for (let i = 0; i < tokens.length; i++) if (tokens[i].keep) this.unclaimedKeeps.add(i);
  }

  at({ start }: SyntaxNode): Place {
    return this.tokens[start].at;
  }

  /** That of the first token. */
  text({ start }: SyntaxNode): string {
    return this.tokens[start].text;
  }

  error(syntax: SyntaxNode, message: string): InputError {
    return errorAt(this.at(syntax), message);
  }

  /** Notes what a node was read from. */
  from<Made extends Node>({ start, end }: SyntaxNode, node: Made): Made {
    const last = this.tokens[end - 1];
    this.spans?.set(node, { start: this.tokens[start].start, end: last.start + last.text.length });
    return node;
  }

  /** As `from`, and marks the node if a keep comment points into it that no node within it has taken for itself. */
  keepable<Made extends Node>(syntax: SyntaxNode, node: Made): Made {
    let isKept = false;
    for (let i = syntax.start; i < syntax.end && this.unclaimedKeeps.size > 0; i++) {
      isKept = this.unclaimedKeeps.delete(i) || isKept;
    }
    return this.from(syntax, isKept ? { ...node, keep: true } : node);
  }
}
