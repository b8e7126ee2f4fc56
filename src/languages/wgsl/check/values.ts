// The load rule, automatic conversions, and evaluation before the shader runs.
import type { Expression, Node } from "../../../ir/tree.js";
import type { Constant, Type } from "../../../ir/types.js";
import { convert, NoValue, zeroOf } from "../evaluate/scalars.js";
import { typeName } from "../type-names.js";
import { concretise, converts, elementOf, isAbstractElement, isConstructible, isInteger } from "../types.js";
import { type Checker, CONST, type NodeInfo, type Phase, RUNTIME, UNKNOWN_INFO, valueInfo } from "./checker.js";

export function isUnknown({ type }: NodeInfo): boolean {
  return type.kind === "unknown";
}

/** Checks an expression whose value is needed. */
export function checkValue(c: Checker, node: Expression): NodeInfo {
  return load(c, node, c.checkExpression(node));
}

export function load(c: Checker, node: Node, info: NodeInfo): NodeInfo {
  const { type, storage, view } = info;
  if (type.kind === "void") return c.error(node, "type", "a function with no return type gives no value");
  if (!storage || type.kind === "handle") return info;
  if (!isConstructible(type)) return c.error(node, "type", `cannot load ${typeName(type)}, which is not constructible`);
  if (view) c.summary.reads.add(view.root);
  return info;
}

/** Gives an abstract expression the type that its context asks for. The caller knows that it converts. */
export function materialise(c: Checker, node: Node, info: NodeInfo, type: Type): NodeInfo {
  const element = elementOf(info.type);
  if (!isAbstractElement(element) || element === elementOf(type)) return info;
  const converted = fold(c, node, type, [info], ([value]) => convert(value, info.type, type));
  c.info.set(node, converted);
  return converted;
}

export function makeConcrete(c: Checker, node: Node, info: NodeInfo): NodeInfo {
  return materialise(c, node, info, concretise(info.type));
}

export function expectType(c: Checker, node: Node, info: NodeInfo, type: Type, what: string): NodeInfo {
  if (isUnknown(info) || type.kind === "unknown") return UNKNOWN_INFO;
  if (converts(info.type, type)) return materialise(c, node, info, type);
  return c.error(node, "type", `${what} must be ${typeName(type)}, not ${typeName(info.type)}`);
}

export function expectPhase(c: Checker, node: Node, info: NodeInfo, latest: Phase, what: string): NodeInfo {
  if (info.phase <= latest) return info;
  return c.error(node, "phase", `${what} must be ${latest === CONST ? "a const" : "an override"}-expression`);
}

/** Checks an expression that must be an `i32` or a `u32`. */
export function checkInteger(c: Checker, node: Expression, latest: Phase, what: string): NodeInfo {
  const info = expectPhase(c, node, checkValue(c, node), latest, what);
  if (isUnknown(info) || isInteger(info.type)) return makeConcrete(c, node, info);
  return c.error(node, "type", `${what} must be i32 or u32, not ${typeName(info.type)}`);
}

export function phaseOf(operands: readonly NodeInfo[]): Phase {
  let latest: Phase = CONST;
  for (const { phase } of operands) if (phase > latest) latest = phase;
  return latest;
}

/** The result of an operation, with its value if the operands have theirs. */
export function fold(
  c: Checker,
  node: Node,
  type: Type,
  operands: readonly NodeInfo[],
  evaluate: (values: readonly Constant[]) => Constant,
): NodeInfo {
  const phase = phaseOf(operands);
  if (phase === RUNTIME || operands.some(({ value }) => value === undefined)) return valueInfo(type, phase);
  try {
    return valueInfo(type, phase, evaluate(operands.map(({ value }) => value as Constant)));
  } catch (error) {
    if (!(error instanceof NoValue)) throw error;
    c.badValue(node, phase, error.message);
    return withoutValue(c, type, phase);
  }
}

/** The result of an operation after `badValue`. One that is never evaluated is no error, and may have any value. */
export function withoutValue(c: Checker, type: Type, phase: Phase): NodeInfo {
  if (phase === RUNTIME) return valueInfo(type);
  if (phase >= c.skipped) return valueInfo(type, phase, zeroOf(type));
  return phase === CONST ? UNKNOWN_INFO : valueInfo(type, phase);
}
