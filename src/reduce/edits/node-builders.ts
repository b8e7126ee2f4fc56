// Makes the new nodes that edits put in.
import type { Block, Call, Expression, NamedType, Qualifier, Statement, TypeSyntax, Variable } from "../../ir/tree.js";

export const name = (text: string): Expression => ({ kind: "Name", name: text });
export const number = (value: number | string): Expression => ({ kind: "Number", text: String(value) });
export const block = (body: readonly Statement[]): Block => ({ kind: "Block", body });
export const call = (callee: string, ...args: Expression[]): Call => ({ kind: "Call", callee, args });
export const evaluate = (expression: Expression): Statement => ({ kind: "ExpressionStatement", expression });
export const dereference = (operand: Expression): Expression => ({ kind: "Unary", operator: "*", operand });
export const addressOf = (operand: Expression): Expression => ({ kind: "Unary", operator: "&", operand });

export function assign(target: Expression, value: Expression): Statement {
  return evaluate({ kind: "Assign", target, value });
}

export function member(base: Expression, field: string, arrow = false): Expression {
  return { kind: "Member", base, name: field, arrow };
}

export function namedType(text: string, qualifiers: readonly Qualifier[] = []): NamedType {
  return { kind: "NamedType", name: text, qualifiers };
}

export function variable(text: string, type: TypeSyntax, init?: Expression): Variable {
  return { kind: "Variable", name: text, type, specifiers: [], attributes: [], init };
}

export function qualifiersOf(type: TypeSyntax): readonly Qualifier[] {
  return type.kind === "ArrayType" ? qualifiersOf(type.of) : type.qualifiers;
}

export function requalified(type: TypeSyntax, qualifiers: readonly Qualifier[]): TypeSyntax {
  if (type.kind === "ArrayType") return { ...type, of: requalified(type.of, qualifiers) };
  return { ...type, qualifiers: [...new Set(qualifiers)] };
}

/** `inner`, for use where `outer` stood. */
export function inheriting(inner: TypeSyntax, outer: TypeSyntax): TypeSyntax {
  return requalified(inner, [...qualifiersOf(outer), ...qualifiersOf(inner)]);
}

export function mutable(type: TypeSyntax): TypeSyntax {
  const others = qualifiersOf(type).filter((qualifier) => qualifier !== "const");
  return requalified(type, others);
}

/** `wanted`, or that with a number, so that it is none of the taken names. It is then taken too. */
export function freshName(wanted: string, taken: Set<string>): string {
  let fresh = wanted;
  for (let suffix = 2; taken.has(fresh); suffix++) fresh = `${wanted}${suffix}`;
  taken.add(fresh);
  return fresh;
}
