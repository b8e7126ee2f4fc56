// Makes the nodes that only WGSL has.
import type { Attribute, Expression, Statement, TypeSyntax, Variable } from "../../../ir/tree.js";
import { evaluate, name, namedType, variable } from "../../../reduce/edits/node-builders.js";

export const noType = (): TypeSyntax => namedType("");
export const attribute = (text: string, ...args: Expression[]): Attribute => ({ kind: "Attribute", name: text, args });

/** `_ = value;` */
export function phony(value: Expression): Statement {
  return evaluate({ kind: "Cast", type: noType(), operand: value });
}

/** The variable, in the address space and with the access of these words. */
export function inSpace(declared: Variable, ...words: string[]): Variable {
  return { ...declared, template: words.length > 0 ? words.map(name) : undefined };
}

export function privateVariable(text: string, type: TypeSyntax): Variable {
  return inSpace(variable(text, type), "private");
}
