// A program as the reference runs it. Each function is compiled to closures when it is first called.

import type { Analysis } from "../../ir/analysis.js";
import type { Call, FunctionDeclaration, Node, Place, Variable } from "../../ir/tree.js";
import { childrenOf, nodesOf } from "../../ir/walk.js";
import type { LanguageRuntime } from "../language-runtime.js";
import type { Site } from "../runtime/faults.js";
import type { Routine } from "../runtime/frame.js";
import type { Run } from "../runtime/run.js";
import type { RuntimeValue } from "../runtime/values.js";
import { compileFunction, compileStatic } from "./functions.js";
import { isConstant } from "./variables.js";

export type SiteTraits = Pick<Site, "alias" | "volatile" | "scalar">;

export class CompiledUnit {
  readonly sites: Site[] = [];
  /** Each node's position in preorder. Only a unit that records a trace has them. */
  readonly positions: ReadonlyMap<Node, number> | undefined;
  private readonly routines = new Map<FunctionDeclaration | Variable, Routine>();
  private readonly sitesByNode = new Map<Node, readonly Site[]>();
  private readonly calls = new Map<FunctionDeclaration, readonly Call[]>();
  private readonly waiting = new Map<Node, boolean>();
  private readonly statements = new Map<Site, Node>();
  /** For each top-level node, whether products in it may be fused. */
  private readonly topLevel = new Map<Node, boolean>();

  constructor(
    readonly analysis: Analysis,
    readonly language: LanguageRuntime,
    tracing: boolean,
  ) {
    this.positions = tracing ? new Map(nodesOf(analysis.program).map((node, index) => [node, index])) : undefined;
    let contracts = true;
    for (const node of analysis.program.body) {
      contracts = language.contractionBy?.(node) ?? contracts;
      this.topLevel.set(node, contracts);
    }
  }

  /** The closures and generated code get the same site for a node with the same traits. */
  site(node: Node, at: Place, statement: Node, { alias, volatile, scalar }: SiteTraits): Site {
    const others = this.sitesByNode.get(node) ?? [];
    const same = others.find((site) => site.alias === alias && site.volatile === volatile && site.scalar === scalar);
    if (same) return same;
    const site = { id: this.sites.length + 1, node, at, alias, volatile, scalar, print: this.language.print };
    this.sites.push(site);
    this.sitesByNode.set(node, [...others, site]);
    if (this.positions) this.statements.set(site, statement);
    return site;
  }

  statementOf(site: Site): number {
    return this.positions?.get(this.statements.get(site) ?? site.node) ?? 0;
  }

  /** For a variable, the routine that initialises it. */
  routineOf(declaration: FunctionDeclaration | Variable): Routine {
    let routine = this.routines.get(declaration);
    if (!routine) {
      const index = this.routines.size;
      routine =
        declaration.kind === "Function"
          ? compileFunction(this, declaration, index)
          : compileStatic(this, declaration, index);
      this.routines.set(declaration, routine);
    }
    return routine;
  }

  /** Whether the variable outlives a call of the function that declares it. */
  isStatic(variable: Variable): boolean {
    const space = this.analysis.storageOf(variable)?.space ?? "private";
    return (
      space !== "private" ||
      this.topLevel.has(variable) ||
      variable.specifiers.includes("static") ||
      isConstant(variable)
    );
  }

  /** Whether it is a program-scope variable of which each work-item has its own. */
  isPrivate(variable: Variable): boolean {
    return (
      this.topLevel.has(variable) && !isConstant(variable) && this.analysis.storageOf(variable)?.space === "private"
    );
  }

  /** Where resources take the launch's arguments: what starts the running work-item, and gives the kernel's parameters. */
  starterOf(kernel: FunctionDeclaration): ((run: Run) => readonly RuntimeValue[]) | undefined {
    const inputs = this.language.inputsOf?.(this, kernel);
    if (!inputs) return undefined;
    return (run) => {
      run.item.privates.clear();
      return inputs(run);
    };
  }

  contractsIn(declaration: FunctionDeclaration): boolean {
    return this.topLevel.get(declaration) ?? true;
  }

  /** The kernel, and the functions that it may call. */
  functionsOf(kernel: FunctionDeclaration): FunctionDeclaration[] {
    return [...new Set([kernel, ...this.callsIn(kernel).flatMap((call) => [...this.reachableFrom(call)])])];
  }

  calleeOf(call: Call): FunctionDeclaration | undefined {
    const declaration = this.analysis.declarationOf(call);
    return declaration?.kind === "Function" && declaration.body ? declaration : undefined;
  }

  callsIn(declaration: FunctionDeclaration): readonly Call[] {
    const calls = this.calls.get(declaration) ?? nodesOf(declaration).filter((node) => node.kind === "Call");
    this.calls.set(declaration, calls);
    return calls;
  }

  /** The kernel's own functions that a call may lead to. */
  reachableFrom(start: Call): ReadonlySet<FunctionDeclaration> {
    const reached = new Set([this.calleeOf(start) ?? []].flat());
    for (const caller of reached) for (const call of this.callsIn(caller)) reached.add(this.calleeOf(call) ?? caller);
    return reached;
  }

  /** Whether a work-item may wait for its group somewhere in this function, statement or expression. */
  waits(node: Node): boolean {
    let waits = this.waiting.get(node);
    if (waits !== undefined) return waits;
    this.waiting.set(node, false);
    if (node.kind === "Function") waits = this.callsIn(node).some((call) => this.callWaits(call));
    else if (node.kind === "Call" && this.callWaits(node)) waits = true;
    else waits = node.kind !== "Query" && childrenOf(node).some((child) => this.waits(child));
    this.waiting.set(node, waits);
    return waits;
  }

  /** Whether one of these calls, or of those that they lead to, prints. */
  prints(calls: readonly Call[]): boolean {
    const reached = calls.flatMap((call) => [...this.reachableFrom(call)].flatMap((callee) => this.callsIn(callee)));
    return [...calls, ...reached].some((call) => this.language.effectOf(call.callee) === "prints");
  }

  callWaits(call: Call): boolean {
    const callee = this.calleeOf(call);
    return callee ? this.waits(callee) : this.language.isCollective(call.callee);
  }
}
