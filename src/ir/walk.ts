import type { Expression, FunctionDeclaration, Loop, Node, NodeOf, Program, StatementExpression } from "./tree.js";

type ChildFields<Of extends Node> = { readonly [Kind in Of["kind"]]: readonly (keyof NodeOf<Kind> & string)[] };

const EXPRESSION_FIELDS: ChildFields<Expression> = {
  Number: [],
  Char: [],
  String: [],
  Name: [],
  Unary: ["operand"],
  Update: ["target"],
  Binary: ["left", "right"],
  Assign: ["target", "value"],
  Conditional: ["condition", "consequent", "alternate"],
  Call: ["template", "args"],
  Index: ["base", "index"],
  Member: ["base"],
  Cast: ["type", "operand"],
  VectorLiteral: ["type", "args"],
  CompoundLiteral: ["type", "init"],
  Query: ["operand"],
  InitList: ["items"],
  Designated: ["index", "value"],
  StatementExpression: ["body"],
  OpaqueExpression: [],
};
const EXPRESSIONS = new Set(Object.keys(EXPRESSION_FIELDS));

/** The fields of each kind of node that hold nodes, in source order. */
export const CHILD_FIELDS: ChildFields<Node> = {
  Program: ["body"],
  Attribute: ["args"],
  NamedType: ["template", "operand"],
  RecordType: ["attributes", "fields"],
  EnumType: ["members"],
  PointerType: ["to"],
  ArrayType: ["of", "length"],
  Field: ["type", "attributes"],
  Enumerator: ["value"],
  Variable: ["template", "type", "attributes", "init"],
  Typedef: ["type", "attributes"],
  TypeDeclaration: ["type"],
  Function: ["attributes", "result", "params", "resultAttributes", "body"],
  Pragma: [],
  Assertion: ["condition"],
  Opaque: [],
  Block: ["body"],
  ExpressionStatement: ["expression"],
  If: ["condition", "consequent", "alternate"],
  While: ["condition", "body"],
  DoWhile: ["body", "condition"],
  For: ["init", "condition", "step", "body"],
  Continuing: ["body", "breakIf"],
  Switch: ["value", "body"],
  CaseClause: ["values", "body"],
  CaseLabel: ["value"],
  Label: [],
  Goto: [],
  Return: ["value"],
  Break: [],
  Continue: [],
  Discard: [],
  ...EXPRESSION_FIELDS,
};

/** A node seen only as its child fields. */
export type Slots = Record<string, Node | readonly Node[] | undefined>;

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const field of CHILD_FIELDS[node.kind]) {
    const slot = (node as unknown as Slots)[field];
    if (slot === undefined) continue;
    if ("kind" in slot) children.push(slot);
    else for (const child of slot) children.push(child);
  }
  return children;
}

/** The root and all below it, in preorder. A node's position here names it across threads. */
export function nodesOf(root: Node): Node[] {
  const nodes: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    const children = childrenOf(node);
    for (let i = children.length - 1; i >= 0; i--) pending.push(children[i]);
  }
  return nodes;
}

export function isExpression(node: Node): node is Expression {
  return EXPRESSIONS.has(node.kind);
}

export function resultOf({ body }: StatementExpression): Expression | undefined {
  const last = body.body.at(-1);
  return last?.kind === "ExpressionStatement" ? last.expression : undefined;
}

export function isLoop(node: Node): node is Loop {
  return node.kind === "For" || node.kind === "While" || node.kind === "DoWhile";
}

/** The definition of the function that a launch names. */
export function findKernel({ body }: Program, name: string): FunctionDeclaration | undefined {
  return body.filter((node) => node.kind === "Function").find((node) => node.name === name && node.body);
}
