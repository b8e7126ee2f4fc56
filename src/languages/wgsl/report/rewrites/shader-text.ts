// Finds and edits the text of a shader's nodes.
import type { Analysis } from "../../../../ir/analysis.js";
import type { Expression, FunctionDeclaration, Node, NodeOf, Statement, Variable } from "../../../../ir/tree.js";
import { nodesOf } from "../../../../ir/walk.js";
import type { RewriteSite, SourceRewrite } from "../../../../report/language-reports.js";
import { type KernelFiles, tryParse } from "../../../../source/kernel-files.js";
import type { SourceFile, TextEdit } from "../../../../source/source-file.js";
import { parseWithSpans, type TextSpan } from "../../parse/parse.js";

export class ShaderText {
  readonly analysis: Analysis;

  constructor(
    readonly code: KernelFiles,
    readonly file: SourceFile,
    private readonly spans: ReadonlyMap<Node, TextSpan>,
  ) {
    this.analysis = code.analysis;
  }

  /** Those that the entry point reaches come first. A compiler may fail on the others too. */
  all<Kind extends Node["kind"]>(kind: Kind): NodeOf<Kind>[] {
    return [...new Set([...this.code.reachable, ...this.code.nodes])].filter(
      (node): node is NodeOf<Kind> => node.kind === kind,
    );
  }

  /** A type that is left out has no text. */
  spanOf(node: Node): TextSpan {
    return this.spans.get(node) ?? { start: 0, end: 0 };
  }

  textOf(node: Node): string {
    const { start, end } = this.spanOf(node);
    return this.file.text.slice(start, end);
  }

  /** In parentheses, if an operator beside it would bind tighter. */
  operand(node: Expression): string {
    return node.kind === "Binary" ? `(${this.textOf(node)})` : this.textOf(node);
  }

  /** The zero value of a variable's type, or of a function's result. */
  zeroFor(node: Variable | FunctionDeclaration): string {
    const type = this.analysis.typeOf(node);
    if (type.kind === "numeric" && type.lanes === 1) return type.element === "bool" ? "false" : "0";
    return `${this.textOf(node.kind === "Function" ? node.result : node.type)}()`;
  }

  edit(start: number, end: number, text: string): TextEdit {
    return { file: this.file.name, start, end, text };
  }

  replace(node: Node, text: string): TextEdit {
    const { start, end } = this.spanOf(node);
    return this.edit(start, end, text);
  }

  before(node: Node, text: string): TextEdit {
    const { start } = this.spanOf(node);
    return this.edit(start, start, text);
  }

  /** `back` characters before its end. */
  after(node: Node, text: string, back = 0): TextEdit {
    const { end } = this.spanOf(node);
    return this.edit(end - back, end - back, text);
  }

  /** What goes between a statement and one that is put beside it: a new line if it starts one, else a space. */
  gapAt(statement: Node): string {
    const indent = /[\r\n]([ \t]*)$/.exec(
      this.file.text.slice(Math.max(0, this.spanOf(statement).start - 200), this.spanOf(statement).start),
    );
    return indent ? this.file.newline + indent[1] : " ";
  }

  /** Whether other statements may be put beside it. The block round an `else if` is not written. */
  standsInBlock(node: Node): node is Statement {
    const parent = this.code.parentOf(node);
    return parent?.kind === "Block" && this.spanOf(parent).start < this.spanOf(node).start;
  }

  /** Whether it calls a user's function or an atomic one, so that it may change memory. */
  hasEffects(node: Node): boolean {
    return nodesOf(node).some(
      (part) =>
        part.kind === "Call" &&
        (this.analysis.declarationOf(part)?.kind === "Function" || part.callee.startsWith("atomic")),
    );
  }

  /** Names for one rewrite's new variables, each unlike the others and unlike any in the file. */
  namer(): (wanted: string) => string {
    const given = new Set<string>();
    return (wanted) => {
      for (let number = 1; ; number++) {
        const name = number === 1 ? wanted : `${wanted}${number}`;
        if (!given.has(name) && this.code.freshName(name) === name && given.add(name)) return name;
      }
    };
  }

  /** Its name, or else that of its function, lets the site be found again in the original. */
  site(node: Node, edits: readonly TextEdit[], name = this.code.functionOf(node)?.name): RewriteSite {
    return { at: node.at ?? { file: this.file.name, line: 1 }, name, edits };
  }
}

/** The file is parsed again, with a letter for each code unit beyond ASCII, so that the spans count as its edits do. */
function textOf(code: KernelFiles): ShaderText | undefined {
  const [file] = code.files.values();
  const blank = (skipped: string) => " ".repeat(skipped.length);
  const ascii = file.text.replace(/^(?:\xef\xbb\xbf|\ufeff)|\0/g, blank).replace(/[\x80-\uffff]/g, "Q");
  const { program, spans } = tryParse(() => parseWithSpans(ascii, file.name)) ?? {};
  const twins = program ? nodesOf(program) : [];
  if (twins.length !== code.nodes.length) return undefined;
  const own = code.nodes.flatMap((node, index) => {
    const span = spans?.get(twins[index]);
    return span ? [[node, span] as const] : [];
  });
  return new ShaderText(code, file, new Map(own));
}

const texts = new WeakMap<KernelFiles, ShaderText | undefined>();

export function rewrite(title: string, sites: (text: ShaderText) => Iterable<RewriteSite>): SourceRewrite {
  return {
    title,
    sites(code) {
      if (!texts.has(code)) texts.set(code, textOf(code));
      const text = texts.get(code);
      return text ? sites(text) : [];
    },
  };
}
