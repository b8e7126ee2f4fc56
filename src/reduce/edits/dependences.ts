// A coarse graph of what depends on what. It ignores the order of statements, and only ranks guesses.
import type { Expression, FunctionDeclaration, Node, Statement, Variable } from "../../ir/tree.js";
import { childrenOf, isExpression, isLoop } from "../../ir/walk.js";
import type { TreeIndex } from "./tree-index.js";

/** The statement that a node is part of. One with a statement expression counts as a whole. */
export function wholeStatementOf(tree: TreeIndex, node: Node): Statement | undefined {
  return tree.statementOf([...tree.ancestry(node)].findLast(({ kind }) => kind === "StatementExpression") ?? node);
}

/** The parts of a statement other than the blocks that it holds. */
export function headOf(statement: Node): Node[] {
  return statement.kind === "Block" ? [] : childrenOf(statement).filter(({ kind }) => kind !== "Block");
}

/** What steers a branch, a loop or a switch. */
export function conditionOf(statement: Node): Expression | undefined {
  if (statement.kind === "Switch") return statement.value;
  return statement.kind === "If" || isLoop(statement) ? statement.condition : undefined;
}

/** For `p` in `p[i].a->b`, that whole expression. */
function accessFrom(tree: TreeIndex, node: Node): Node {
  const parent = tree.parent(node);
  const goesOn = "base" in parent ? parent.base === node : parent.kind === "Unary" && parent.operator === "*";
  return goesOn ? accessFrom(tree, parent) : node;
}

/** The variable that an expression reads, itself or through pointers. */
export function rootOf(tree: TreeIndex, node: Expression): Variable | undefined {
  if (node.kind === "Name") return tree.variableOf(node);
  if (node.kind === "Member" || node.kind === "Index") return rootOf(tree, node.base);
  const isAddress = (part: Node): boolean => ["pointer", "array"].includes(tree.analysis.typeOf(part).kind);
  if (node.kind === "Call" || !(isAddress(node) || (node.kind === "Unary" && node.operator === "*"))) return undefined;
  const address = childrenOf(node).filter(isExpression).find(isAddress);
  return address && rootOf(tree, address);
}

/** The statements that declare a variable, or may change it or what it points to. In C, a call may change any aggregate. */
export function writersOf(tree: TreeIndex, variable: Variable): Statement[] {
  const isConstant =
    "qualifiers" in variable.type && variable.type.kind !== "PointerType" && variable.type.qualifiers.includes("const");
  const writes = (isConstant ? [] : tree.uses(variable)).filter((use) => {
    const access = accessFrom(tree, use);
    if (tree.storeTo(access)) return true;
    const { kind } = tree.analysis.typeOf(access);
    if (kind === "numeric" || (tree.language.arraysAreValues && kind !== "pointer")) return !tree.isRead(access);
    if (kind !== "pointer") return true;
    const user = tree.nearest(tree.parent(access), (outer) => tree.analysis.typeOf(outer).kind !== "pointer");
    return user?.kind === "Call" ? tree.hasOwnEffect(user) : !!user && !!tree.storeTo(user);
  });
  return [...new Set([variable, ...writes].flatMap((node) => wholeStatementOf(tree, node) ?? []))];
}

/** If one value feeds another, what it depends on is part of what the other depends on. */
export class DependenceGraph {
  private readonly edges = new Map<Node, Node[]>();

  constructor(private readonly tree: TreeIndex) {}

  /** The variables, functions and statements that a value depends on. With `control`, also whether it is computed. */
  reachedFrom(value: Expression, control: boolean): Set<Node> {
    const around = control ? [...this.around(value), ...this.callsAround(value)] : [];
    const reached = new Set([...this.mentionedIn(value), ...around]);
    for (const node of reached) {
      const next = this.edges.get(node) ?? this.dependencesOf(node);
      this.edges.set(node, next);
      for (const each of next) reached.add(each);
    }
    return reached;
  }

  private dependencesOf(node: Node): Node[] {
    const { tree } = this;
    if (node.kind === "Function") return tree.within(node).filter((inner) => tree.parent(inner).kind === "Block");
    const own = headOf(node).flatMap((part) => this.mentionedIn(part));
    if (node.kind !== "Variable") return own;
    const isParameter = tree.parent(node).kind === "Function";
    // Few kernels read back what they write to a buffer.
    if (isParameter && tree.callsOf(tree.parent(node) as FunctionDeclaration).length === 0) return [];
    const writers = writersOf(tree, node);
    const branches = writers.flatMap((writer) => this.around(writer)).filter((outer) => !tree.contains(outer, node));
    return [...own, ...writers, ...branches, ...(isParameter ? this.callsAround(node) : [])];
  }

  private mentionedIn(root: Node): Node[] {
    const declarations = this.tree.within(root).flatMap((node) => this.tree.analysis.declarationOf(node) ?? []);
    return declarations.filter(({ kind }) => kind === "Variable" || kind === "Function");
  }

  private around(node: Node): Node[] {
    return [...this.tree.ancestry(node)].filter(
      (outer) => outer.kind === "If" || outer.kind === "Switch" || isLoop(outer),
    );
  }

  private callsAround(node: Node): Node[] {
    const fn = this.tree.functionOf(node);
    return fn ? this.tree.callsOf(fn).flatMap((call) => wholeStatementOf(this.tree, call) ?? []) : [];
  }
}
