import type { Analysis, Declaration } from "../../ir/analysis.js";
import type { Frontend } from "../../ir/frontend.js";
import type { Assign, Call, FunctionDeclaration, Node, NodeOf, Statement, Update, Variable } from "../../ir/tree.js";
import { childrenOf, isLoop, nodesOf } from "../../ir/walk.js";

const JUMPS: ReadonlySet<Node["kind"]> = new Set(["Return", "Goto", "Break", "Continue"]);
const OWNED = ["Break", "Continue", "CaseLabel", "CaseClause", "Continuing"] as const;

/** Queries on a typed program: what encloses a node, what it refers to, and what it changes. */
export class TreeIndex {
  /** In preorder. */
  readonly nodes: readonly Node[];
  private readonly positions = new Map<Node, number>();
  private readonly parents: Int32Array;
  private readonly ends: Int32Array;
  private readonly byKind = new Map<Node["kind"], Node[]>();
  private readonly effectful = new Map<FunctionDeclaration, boolean>();

  constructor(
    readonly analysis: Analysis,
    readonly language: Frontend,
  ) {
    this.nodes = nodesOf(analysis.program);
    this.parents = new Int32Array(this.nodes.length).fill(-1);
    this.ends = new Int32Array(this.nodes.length);
    this.nodes.forEach((node, position) => {
      this.positions.set(node, position);
      if (!this.byKind.get(node.kind)?.push(node)) this.byKind.set(node.kind, [node]);
    });
    for (let position = this.nodes.length - 1; position >= 0; position--) {
      this.ends[position] = position + 1;
      for (const child of childrenOf(this.nodes[position])) {
        this.parents[this.position(child)] = position;
        this.ends[position] = this.ends[this.position(child)];
      }
    }
  }

  all<Kind extends Node["kind"]>(kind: Kind): readonly NodeOf<Kind>[] {
    return (this.byKind.get(kind) ?? []) as NodeOf<Kind>[];
  }

  position(node: Node): number {
    return this.positions.get(node) ?? -1;
  }

  span(node: Node): [start: number, end: number] {
    const start = this.position(node);
    return [start, this.ends[start]];
  }

  size(node: Node): number {
    const [start, end] = this.span(node);
    return end - start;
  }

  /** The node and all below it. */
  within(node: Node): readonly Node[] {
    return this.nodes.slice(...this.span(node));
  }

  contains(outer: Node, inner: Node): boolean {
    const [start, end] = this.span(outer);
    return start <= this.position(inner) && this.position(inner) < end;
  }

  /** The program is its own parent. */
  parent(node: Node): Node {
    return this.nodes[Math.max(0, this.parents[this.position(node)])];
  }

  /** From the node itself outwards. */
  *ancestry(node: Node): Generator<Node> {
    for (let at = this.position(node); at >= 0; at = this.parents[at]) yield this.nodes[at];
  }

  nearest<Found extends Node>(node: Node, matches: (ancestor: Node) => ancestor is Found): Found | undefined;
  nearest(node: Node, matches: (ancestor: Node) => boolean): Node | undefined;
  nearest(node: Node, matches: (ancestor: Node) => boolean): Node | undefined {
    for (const ancestor of this.ancestry(node)) if (matches(ancestor)) return ancestor;
    return undefined;
  }

  functionOf(node: Node): FunctionDeclaration | undefined {
    return this.nearest(node, (ancestor) => ancestor.kind === "Function");
  }

  /** The nearest statement that stands directly in a block. */
  statementOf(node: Node): Statement | undefined {
    return this.nearest(node, (ancestor): ancestor is Statement => this.parent(ancestor).kind === "Block");
  }

  /** The parts of loops and switches that have no meaning outside them. */
  partsOf(owner: Node): Statement[] {
    const parts = OWNED.flatMap((kind): readonly Statement[] => this.all(kind));
    return parts.filter((part) => this.ownerOf(part) === owner);
  }

  /** The loop or switch that a `break`, `continue`, `continuing` or `case` belongs to. */
  ownerOf(jump: Node): Node | undefined {
    return this.nearest(jump, (outer) =>
      outer.kind === "Switch" ? !jump.kind.startsWith("Continu") : isLoop(outer) && !jump.kind.startsWith("Case"),
    );
  }

  uses(declaration: Declaration): readonly Node[] {
    return this.analysis.usesOf(declaration);
  }

  callsOf(fn: FunctionDeclaration): Call[] {
    return this.uses(fn).filter((use) => use.kind === "Call");
  }

  /** A function's definition and its prototypes. */
  declarationsOf(fn: FunctionDeclaration): FunctionDeclaration[] {
    return this.all("Function").filter((other) => other.name === fn.name && (other === fn || !other.body));
  }

  /** The variable that an lvalue is part of, unless a pointer leads to it. */
  variableOf(lvalue: Node): Variable | undefined {
    const base = this.wholeOf(lvalue);
    if (base) return this.variableOf(base);
    const declaration = lvalue.kind === "Name" ? this.analysis.declarationOf(lvalue) : undefined;
    return declaration?.kind === "Variable" ? declaration : undefined;
  }

  /** Whether it is a shader's private or workgroup variable, which a kernel would declare in a function. */
  isModuleState(variable: Variable): boolean {
    const storage = this.analysis.resourcesOf && this.analysis.storageOf(variable);
    return this.parent(variable).kind === "Program" && storage?.const === false && storage.space !== "global";
  }

  /** For `a` in `a.b[i].c`, that whole expression. */
  pathFrom(node: Node): Node {
    const parent = this.parent(node);
    return this.wholeOf(parent) === node ? this.pathFrom(parent) : node;
  }

  /** The assignment or increment that changes this expression or a part of it. */
  storeTo(node: Node): Assign | Update | undefined {
    const path = this.pathFrom(node);
    const parent = this.parent(path);
    return isStore(parent) && parent.target === path ? parent : undefined;
  }

  /** Whether only the expression's value is used, and not its place in memory. */
  isRead(node: Node): boolean {
    const path = this.pathFrom(node);
    const parent = this.parent(path);
    const addressed = parent.kind === "Unary" && parent.operator === "&";
    const decays = !this.language.arraysAreValues && this.analysis.typeOf(path).kind === "array";
    return !addressed && !this.storeTo(node) && !decays;
  }

  /** Whether this node alone, operands aside, does anything beyond changing its function's own variables. */
  hasOwnEffect(node: Node): boolean {
    if (isStore(node)) {
      const variable = this.variableOf(node.target);
      return !variable || this.parent(variable).kind === "Program";
    }
    if (node.kind !== "Call")
      return node.kind === "Opaque" || node.kind === "OpaqueExpression" || node.kind === "Discard";
    const callee = this.analysis.declarationOf(node);
    if (callee?.kind !== "Function") return !callee && !this.language.isPureBuiltin(node.callee);
    if (!this.effectful.has(callee)) {
      this.effectful.set(callee, true);
      this.effectful.set(callee, !callee.body || this.within(callee).some((inner) => this.hasOwnEffect(inner)));
    }
    return this.effectful.get(callee) === true;
  }

  isPure(expression: Node): boolean {
    return !this.within(expression).some((node) => isStore(node) || this.hasOwnEffect(node) || JUMPS.has(node.kind));
  }

  private wholeOf(node: Node): Node | undefined {
    if (node.kind !== "Index" && (node.kind !== "Member" || node.arrow)) return undefined;
    return this.analysis.typeOf(node.base).kind === "pointer" ? undefined : node.base;
  }
}

export function isStore(node: Node): node is Assign | Update {
  return node.kind === "Assign" || node.kind === "Update";
}
