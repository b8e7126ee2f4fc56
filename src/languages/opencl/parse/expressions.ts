import type {
  ArithmeticOperator,
  BinaryOperator,
  Expression,
  InitList,
  NumberLiteral,
  Query,
  Unary,
} from "../../../ir/tree.js";
import { childAt, type SyntaxNode } from "../../../syntax/concrete.js";
import { CONVERSIONS, WORDS } from "./classify.js";
import { describedType } from "./declarations.js";
import { valuedBlock } from "./statements.js";
import type { Span } from "./token-index.js";
import { requiredAt, type TokenSource, Unsupported } from "./token-source.js";

export function expression(source: TokenSource, node: SyntaxNode): Expression {
  const at = source.at(node);
  switch (node.type) {
    case "identifier":
      return { kind: "Name", at, name: source.text(node) };
    case "number_literal":
      return { kind: "Number", at, text: source.text(node) };
    case "char_literal":
      return { kind: "Char", at, text: source.text(node) };
    case "string_literal":
      return { kind: "String", at, text: source.text(node) };
    case "concatenated_string":
      return { kind: "String", at, text: node.children.map((part) => source.text(part)).join(" ") };
    case "parenthesized_expression":
      return expression(source, node.children[0]);
    case "binary_expression": {
      const [left, operator, right] = node.children;
      return {
        kind: "Binary",
        at,
        operator: operator.type as BinaryOperator,
        left: expression(source, left),
        right: expression(source, right),
      };
    }
    case "unary_expression":
    case "pointer_expression": {
      const [operator, operand] = node.children;
      return { kind: "Unary", at, operator: operator.type as Unary["operator"], operand: expression(source, operand) };
    }
    case "comma_expression":
      return node.children
        .map((operand) => expression(source, operand))
        .reduce((left, right) => ({ kind: "Binary", at, operator: ",", left, right }));
    case "assignment_expression":
      return assignment(source, node);
    case "conditional_expression":
      return {
        kind: "Conditional",
        at,
        condition: source.expressionAt(node, "condition"),
        consequent: source.expressionAt(node, "consequence"),
        alternate: source.expressionAt(node, "alternative"),
      };
    case "update_expression":
    case "subscript_expression":
    case "field_expression":
      return applied(source, node, source.expressionAt(node, "argument"));
    case "call_expression":
      return call(source, node);
    case "cast_expression":
      return cast(source, node);
    case "compound_literal_expression": {
      const [type, init] = node.children;
      return { kind: "CompoundLiteral", at, type: describedType(source, type), init: initList(source, init) };
    }
    case "sizeof_expression":
      return query(source, node);
    case "initializer_list":
      return initList(source, node);
    case "initializer_pair":
      return designated(source, node);
    case "statement_expression":
      return { kind: "StatementExpression", at, body: valuedBlock(source, node.children[0]) };
    case "opaque_expression": {
      const text = source.text(node);
      const bindsTightly = /^(\w+ ?)?\(.*\)$/s.test(text);
      return { kind: "OpaqueExpression", at, text: bindsTightly ? text : `(${text})` };
    }
    default:
      throw new Unsupported();
  }
}

function assignment(source: TokenSource, node: SyntaxNode): Expression {
  const [target, { type }, value] = node.children;
  // `T *p = q` with a type that we do not know.
  if (target.type === "binary_expression") throw new Unsupported();
  return {
    kind: "Assign",
    at: source.at(node),
    ...(type !== "=" && { operator: type.slice(0, -1) as ArithmeticOperator }),
    target: expression(source, target),
    value: expression(source, value),
  };
}

/** An index, a member or an increment, applied to `base`. */
function applied(source: TokenSource, node: SyntaxNode, base: Expression): Expression {
  const at = source.at(node);
  if (node.type === "subscript_expression") {
    return { kind: "Index", at, base, index: source.expressionAt(node, "index") };
  }
  const operator = requiredAt(node, "operator");
  if (operator.type === "++" || operator.type === "--") {
    return { kind: "Update", at, operator: operator.type, prefix: operator.start === node.start, target: base };
  }
  return { kind: "Member", at, base, name: source.text(requiredAt(node, "field")), arrow: operator.type === "->" };
}

function call(source: TokenSource, node: SyntaxNode): Expression {
  const [named, list] = node.children;
  const callee = expression(source, named);
  if (callee.kind !== "Name") return { kind: "OpaqueExpression", at: source.at(node), text: source.text(node) };
  const args = list.children.map((argument) => expression(source, argument));
  const [value, type] = args;
  const prefix = CONVERSIONS.get(callee.name);
  if (prefix && args.length === 2 && type.kind === "Name") {
    return { kind: "Call", at: source.at(node), callee: prefix + type.name, args: [value] };
  }
  return { kind: "Call", at: source.at(node), callee: callee.name, args };
}

/** After a vector type, a parenthesis holds the lanes of a literal, and what follows applies to that literal. */
function cast(source: TokenSource, node: SyntaxNode): Expression {
  const at = source.at(node);
  const [descriptor, value] = node.children;
  const type = describedType(source, descriptor);
  const suffixes: SyntaxNode[] = [];
  let first = value;
  while (childAt(first, "argument")?.start === first.start) {
    suffixes.push(first);
    first = requiredAt(first, "argument");
  }
  const isVector =
    type.kind === "NamedType" && descriptor.children[0].children.some((word) => source.word(word) === WORDS.vector);
  if (!isVector || first.type !== "parenthesized_expression") {
    return { kind: "Cast", at, type, operand: expression(source, value) };
  }
  const [inner] = first.children;
  const args = (inner.type === "comma_expression" ? inner.children : [inner]).map((lane) => expression(source, lane));
  const literal: Expression = { kind: "VectorLiteral", at, type, args };
  return suffixes.reduceRight<Expression>((base, suffix) => applied(source, suffix, base), literal);
}

function query(source: TokenSource, node: SyntaxNode): Query {
  const [{ type }, operand] = node.children;
  return {
    kind: "Query",
    at: source.at(node),
    operator: type === "sizeof" || type === "vec_step" ? type : "alignof",
    operand: operand.field === "type" ? describedType(source, operand) : expression(source, operand),
  };
}

function initList(source: TokenSource, node: SyntaxNode): InitList {
  const isTable = node.children.length === 1 && node.children[0].type === "number_literal";
  const items = isTable ? tableItems(source, node.children[0]) : node.children.map((item) => expression(source, item));
  return { kind: "InitList", at: source.at(node), items };
}

/** The numbers, some of them negated, that the grammar saw as one. */
function tableItems(source: TokenSource, { start, end }: Span): Expression[] {
  const number = (index: number): NumberLiteral => {
    const span = { start: index, end: index + 1 };
    return { kind: "Number", at: source.at(span), text: source.text(span) };
  };
  const items: Expression[] = [];
  for (let i = start; i < end; i += 2) {
    const first = number(i);
    items.push(first.text === "-" ? { kind: "Unary", at: first.at, operator: "-", operand: number(++i) } : first);
  }
  return items;
}

function designated(source: TokenSource, node: SyntaxNode): Expression {
  const at = source.at(node);
  return node.children.slice(0, -1).reduceRight(
    (value: Expression, { type, children: [key] }): Expression => ({
      kind: "Designated",
      at,
      ...(type === "field_designator" ? { field: source.text(key) } : { index: expression(source, key) }),
      value,
    }),
    source.expressionAt(node, "value"),
  );
}
