import type { Launch } from "../../case/case.js";
import { parametersOf } from "../../case/kernel-parameters.js";
import type { Declaration, Dialect } from "../../ir/analysis.js";
import type { Frontend } from "../../ir/frontend.js";
import type { FunctionDeclaration, Node, Variable } from "../../ir/tree.js";
import type { Type } from "../../ir/types.js";
import { findKernel } from "../../ir/walk.js";
import type { Observed, Trace } from "../../reference/result.js";
import type { TestCase, TracedRun } from "../evaluation-types.js";
import type { Candidate } from "./candidate.js";
import { alreadyDead } from "./dead-code.js";
import type { LanguageSyntax } from "./language-syntax.js";
import { isStore, TreeIndex } from "./tree-index.js";

export interface PassTools {
  readonly language: Frontend;
  readonly dialect: Dialect;
  readonly syntax: LanguageSyntax;
  /** Runs the reference. Passes have no access to a driver. */
  interpret(testCase: TestCase, groups?: readonly number[]): Promise<TracedRun | undefined>;
}

/** All that is known of one candidate. Passes read it to propose their edits. */
export class PassContext extends TreeIndex {
  readonly syntax: LanguageSyntax;
  readonly interpret: PassTools["interpret"];
  readonly launch: Launch;
  /** Absent when text is reduced. */
  readonly kernel?: FunctionDeclaration;
  /** The variable that gets each argument. */
  readonly parameters: readonly Variable[];
  readonly alreadyDead: ReadonlySet<number | undefined>;
  /** The text of all that the user asked to keep. */
  readonly kept: string;
  private readonly weights: Float64Array;

  constructor(
    readonly candidate: Candidate,
    { language, dialect, syntax, interpret }: PassTools,
    readonly trace?: Trace,
  ) {
    super(
      language.analyse(candidate.tree, withOverrides(dialect, language, candidate.testCase.launch.options)),
      language,
    );
    this.syntax = syntax;
    this.interpret = interpret;
    this.launch = candidate.testCase.launch;
    this.kernel = findKernel(candidate.tree, this.launch.kernel);
    this.parameters = parametersOf(this.analysis, this.launch);
    this.alreadyDead = alreadyDead(this, this.launch.kernel);
    this.kept = this.keptText(this.nodes);
    this.weights = this.weigh();
  }

  print(node: Node): string {
    return this.language.print(node);
  }

  keptText(nodes: readonly Node[]): string {
    return nodes.flatMap((node) => (node.keep ? [this.print(node)] : [])).join("\n");
  }

  typeOf(node: Node): Type {
    return this.analysis.typeOf(node);
  }

  /** Whether it is a parameter of the kernel that gets no argument, such as an invocation's id. */
  isBuiltinInput(variable: Variable): boolean {
    return this.parent(variable) === this.kernel && !this.parameters.includes(variable);
  }

  observed(expression: Node): Observed | undefined {
    return this.trace?.values.get(this.position(expression));
  }

  /** How often a statement ran, if that is known. */
  count(statement: Node): number | undefined {
    return this.trace?.counts[this.position(statement)];
  }

  /** About how many nodes would go with this one: its own, and its share of the code that only feeds it. */
  weight(node: Node): number {
    const [start, end] = this.span(node);
    return this.weights[end] - this.weights[start];
  }

  /** The variables that can be named at a node, nearest first. */
  variablesAt(node: Node): Variable[] {
    const visible = new Map<string, Variable>();
    for (const scope of this.ancestry(node)) {
      for (const variable of declaredIn(scope).reverse()) {
        const complete = this.span(variable)[1] <= this.position(node);
        if (complete && variable.name && !visible.has(variable.name)) visible.set(variable.name, variable);
      }
    }
    return [...visible.values()];
  }

  /** The names that a new variable in this function must avoid. */
  namesIn(fn: Node): Set<string> {
    const named = [...this.within(fn), ...this.analysis.program.body];
    return new Set(named.flatMap((node) => ("name" in node && node.kind !== "Member" ? [node.name] : [])));
  }

  /** Running sums over the nodes. A read of a name gets its share of the declaration and of the stores before it. */
  private weigh(): Float64Array {
    const sums = new Float64Array(this.nodes.length + 1);
    const finished = new Map<Declaration, number>();
    const open: Node[] = [];
    const reads = new Map<Declaration, number>();
    const readsOf = (declaration: Declaration): number => {
      const count = reads.get(declaration) ?? this.uses(declaration).filter((use) => !this.storeTo(use)).length;
      reads.set(declaration, count);
      return count;
    };
    this.nodes.forEach((node, position) => {
      for (let last = open.at(-1); last && this.span(last)[1] <= position; last = open.at(-1)) {
        open.pop();
        const fed = isStore(last) ? this.variableOf(last.target) : (last as Declaration);
        const [start, end] = this.span(last);
        if (fed) finished.set(fed, Math.min(this.nodes.length, (finished.get(fed) ?? 0) + sums[end] - sums[start]));
      }
      if (isStore(node) || node.kind === "Variable" || node.kind === "Function") open.push(node);
      const declaration = this.storeTo(node) ? undefined : this.analysis.declarationOf(node);
      const share = declaration ? (finished.get(declaration) ?? 0) / Math.max(1, readsOf(declaration)) : 0;
      sums[position + 1] = sums[position] + 1 + share;
    });
    return sums;
  }
}

/** Edits may change the values of override constants, and nothing else of a dialect. */
export function withOverrides(dialect: Dialect, language: Frontend, options: string): Dialect {
  return dialect.overrides ? { ...dialect, overrides: language.dialectOf(options).overrides } : dialect;
}

function declaredIn(scope: Node): Variable[] {
  if (scope.kind === "Function") return [...scope.params];
  const list = scope.kind === "For" ? scope.init : scope.kind === "Block" || scope.kind === "Program" ? scope.body : [];
  return list.filter((statement) => statement.kind === "Variable");
}
