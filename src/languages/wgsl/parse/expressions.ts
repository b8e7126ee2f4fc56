// Expressions, types and attributes, which hold each other.
import type {
  ArithmeticOperator,
  Attribute,
  BinaryOperator,
  Expression,
  NamedType,
  TypeSyntax,
  Unary,
  Update,
} from "../../../ir/tree.js";
import { isExpression } from "../../../ir/walk.js";
import type { SyntaxNode } from "../../../syntax/concrete.js";
import { mayNest } from "../operators.js";
import type { TokenSource } from "./token-source.js";

/** Those whose template lists hold no type. */
const WITHOUT_TYPES = /^(?:var|buffer|texel_buffer|texture_storage_\w+)$/;
/** Attributes whose arguments are plain words. */
const WITH_WORDS = new Set(["builtin", "interpolate", "diagnostic"]);

export function expression(source: TokenSource, node: SyntaxNode): Expression {
  const bare = withoutParentheses(node);
  return source.from(bare, bareExpression(source, bare));
}

function withoutParentheses(node: SyntaxNode): SyntaxNode {
  return node.type === "parenthesized" ? withoutParentheses(node.children[0]) : node;
}

function bareExpression(source: TokenSource, node: SyntaxNode): Expression {
  const at = source.at(node);
  const [first, second, third] = node.children;
  switch (node.type) {
    case "identifier":
    case "boolean":
      return { kind: "Name", at, name: source.text(node) };
    case "number":
      return { kind: "Number", at, text: source.text(node) };
    case "unary":
      return { kind: "Unary", at, operator: first.type as Unary["operator"], operand: expression(source, second) };
    case "binary": {
      const operator = second.type as BinaryOperator;
      const [left, right] = [operand(source, first, operator, "left"), operand(source, third, operator, "right")];
      return { kind: "Binary", at, operator, left, right };
    }
    case "call": {
      const callee = source.text(first);
      const args = node.children.slice(1).map((child) => expression(source, child));
      return { kind: "Call", at, callee, ...templateOf(source, callee, first.children[1]), args };
    }
    case "index":
      return { kind: "Index", at, base: expression(source, first), index: expression(source, second) };
    case "member_access":
      return { kind: "Member", at, base: expression(source, first), name: source.text(second), arrow: false };
    case "assignment": {
      const operator = second.type.slice(0, -1) as ArithmeticOperator | "";
      const [target, value] = [expression(source, first), expression(source, third)];
      return { kind: "Assign", at, ...(operator && { operator }), target, value };
    }
    case "phony_assignment":
      return { kind: "Cast", at, type: omittedType(source, node), operand: expression(source, first) };
    case "update": {
      const operator = second.type as Update["operator"];
      return { kind: "Update", at, operator, prefix: false, target: expression(source, first) };
    }
    default:
      throw source.error(node, `"${source.text(node)}<...>" is a type, and a value is needed here.`);
  }
}

function operand(source: TokenSource, node: SyntaxNode, outer: BinaryOperator, side: "left" | "right"): Expression {
  const inner = node.type === "binary" && node.children[1];
  if (inner && !mayNest(outer, inner.type as BinaryOperator, side)) {
    throw source.error(inner, `WGSL needs parentheses to combine "${inner.type}" and "${outer}".`);
  }
  return expression(source, node);
}

export function omittedType(source: TokenSource, owner: SyntaxNode): NamedType {
  return { kind: "NamedType", at: source.at(owner), qualifiers: [], name: "" };
}

export function writtenType(source: TokenSource, node: SyntaxNode): TypeSyntax {
  const [at, name] = [source.at(node), source.text(node)];
  const templated = templateOf(source, name, node.children[1]);
  const [of, length, ...others] = templated.template ?? [];
  if (name === "array" && of && !isExpression(of) && (!length || isExpression(length)) && others.length === 0) {
    return source.from(node, { kind: "ArrayType", at, of, ...(length && { length: length as Expression }) });
  }
  return source.from(node, { kind: "NamedType", at, qualifiers: [], name, ...templated });
}

/** To be spread into the node for `name`. */
export function templateOf(source: TokenSource, name: string, list?: SyntaxNode): Pick<NamedType, "template"> {
  if (!list) return {};
  const typePosition = WITHOUT_TYPES.test(name) ? -1 : Number(name === "ptr");
  const template = list.children.map(withoutParentheses).map((item, position) => {
    const isType = item.type === "templated_name" || (item.type === "identifier" && position === typePosition);
    return isType ? writtenType(source, item) : expression(source, item);
  });
  return { template };
}

/** Without the `@compute` of a function, which the tree holds as a specifier. */
export function attributesOf(source: TokenSource, owner: SyntaxNode): Attribute[] {
  const compute = owner.type === "function" ? computeAttribute(source, owner) : undefined;
  return owner.children
    .filter((child) => child.type === "attribute" && child !== compute)
    .map((child) => attribute(source, child));
}

export function computeAttribute(source: TokenSource, owner: SyntaxNode): SyntaxNode | undefined {
  return owner.children.find(
    ({ type, children }) => type === "attribute" && children.length === 1 && source.text(children[0]) === "compute",
  );
}

function attribute(source: TokenSource, node: SyntaxNode): Attribute {
  const [first, ...args] = node.children;
  const name = source.text(first);
  if (name === "compute") throw source.error(node, "@compute stands once before a function, with no arguments.");
  if (WITH_WORDS.has(name) && args.some(({ type }) => type === "parenthesized")) {
    throw source.error(node, `the arguments of @${name} are words, with no parentheses round them.`);
  }
  const at = source.at(node);
  return source.from(node, { kind: "Attribute", at, name, args: args.map((arg) => expression(source, arg)) });
}
