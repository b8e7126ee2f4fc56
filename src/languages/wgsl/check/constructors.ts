// Value constructors, conversions and `bitcast`.

import type { Overload } from "../../../ir/analysis.js";
import type { Call } from "../../../ir/tree.js";
import { type Constant, type Numeric, type ScalarName, sizeOf, type Type } from "../../../ir/types.js";
import { bitcast } from "../evaluate/builtins.js";
import { convert, partsOf, zeroOf } from "../evaluate/scalars.js";
import { typeName } from "../type-names.js";
import {
  commonElement,
  commonType,
  converts,
  elementOf,
  isConstructible,
  isMatrix,
  layoutOf,
  type Matrix,
  matrixOf,
  vectorOf,
} from "../types.js";
import { type Checker, type NodeInfo, UNKNOWN_INFO } from "./checker.js";
import { checkLimit } from "./limits.js";
import type { Generator } from "./predeclared.js";
import { fold, isUnknown, materialise } from "./values.js";
import { checkSize, onlyTemplateType } from "./written-types.js";

/** It bounds the time and memory that a value takes here. */
const MOST_BYTES = 2 ** 20;

export function noOverload(c: Checker, node: Call, name: string, args: readonly NodeInfo[]): NodeInfo {
  const types = args.map(({ type }) => typeName(type));
  return c.error(node, "overload", `there is no overload ${name}(${types.join(", ")})`);
}

/** Records the overload, and converts the arguments to its parameters. Undefined after an error. */
export function applyOverload(
  c: Checker,
  node: Call,
  overload: Overload,
  args: readonly NodeInfo[],
): NodeInfo[] | undefined {
  c.overloads.set(node, overload);
  const converted = args.map((arg, i) => materialise(c, node.args[i], arg, overload.params[i]));
  return converted.some(isUnknown) ? undefined : converted;
}

/** For `vec2(...)`, `mat2x2(...)` and `array(...)`, whose component type follows from the arguments. */
export function constructInferred(c: Checker, node: Call, generator: Generator, args: readonly NodeInfo[]): NodeInfo {
  const types = args.map(({ type }) => type);
  const type = inferredType(generator, types);
  return type ? construct(c, node, checkSize(c, node, type), args) : noOverload(c, node, node.callee, args);
}

function inferredType(generator: Generator, args: readonly Type[]): Type | undefined {
  if (generator.kind === "array") {
    const of = commonType(args);
    return of && { kind: "array", of, length: args.length };
  }
  let element: ScalarName | undefined = generator.kind === "matrix" ? "double" : "long";
  if (args.length > 0 && elementOf(args[0]) === "bool") element = "bool";
  for (const arg of args) element = element && commonElement(element, elementOf(arg) ?? "bool");
  if (!element) return undefined;
  if (generator.kind === "vector") return vectorOf(element, generator.lanes);
  if (generator.kind !== "matrix" || args.length === 0 || element === "bool") return undefined;
  return matrixOf(generator.columns, generator.rows, element);
}

export function construct(c: Checker, node: Call, result: Type, args: readonly NodeInfo[]): NodeInfo {
  if (result.kind === "unknown") return UNKNOWN_INFO;
  if (!isConstructible(result)) return c.error(node, "type", `${typeName(result)} is not constructible`);
  if (layoutOf(result).bytes > MOST_BYTES)
    return c.unknown(node, "limit", `${typeName(result)} is too large to be evaluated`);
  if (result.kind === "array") checkLimit(c, node, result.length, "elements in an array constructor");
  const types = args.map(({ type }) => type);
  const params = args.length === 0 ? [] : parametersFor(result, types);
  if (params?.length !== args.length) return noOverload(c, node, typeName(result), args);
  if (params.some((param) => param.kind === "unknown")) return UNKNOWN_INFO;
  if (!types.every((type, i) => converts(type, params[i]))) return noOverload(c, node, typeName(result), args);
  const converted = applyOverload(c, node, { name: "construct", params, result }, args);
  return converted ? fold(c, node, result, converted, (values) => assemble(result, params, values)) : UNKNOWN_INFO;
}

function parametersFor(type: Type, args: readonly Type[]): readonly Type[] | undefined {
  if (type.kind === "record") return type.fields.map((field) => field.type);
  if (isConversion(type, args)) return [converts(args[0], type) ? type : args[0]];
  if (type.kind === "numeric") return componentsOf(type, args);
  if (type.kind !== "array") return undefined;
  return isMatrix(type) && args.length > type.length ? elementsOf(type) : new Array(type.length).fill(type.of);
}

/** Whether there is one argument, with the shape of the scalar, vector or matrix. */
function isConversion(type: Type, args: readonly Type[]): boolean {
  const [from] = args;
  if (args.length !== 1) return false;
  if (type.kind === "numeric") return from.kind === "numeric" && from.lanes === type.lanes;
  return isMatrix(type) && isMatrix(from) && from.length === type.length && from.of.lanes === type.of.lanes;
}

function componentsOf({ element, lanes }: Numeric, args: readonly Type[]): Type[] | undefined {
  const params = args.map((arg) => vectorOf(element, arg.kind === "numeric" ? arg.lanes : 1));
  const given = params.reduce((sum, param) => sum + param.lanes, 0);
  return given === lanes || given === 1 ? params : undefined;
}

function elementsOf({ of, length }: Matrix): Type[] {
  return new Array(length * of.lanes).fill(vectorOf(of.element));
}

function assemble(type: Type, params: readonly Type[], values: readonly Constant[]): Constant {
  if (values.length === 0) return zeroOf(type);
  if (isConversion(type, params)) return convert(values[0], params[0], type);
  if (type.kind === "numeric")
    return values.length === 1 ? new Array(type.lanes).fill(values[0]) : values.flatMap(partsOf);
  if (!isMatrix(type) || values.length === type.length) return values;
  const rows = type.of.lanes;
  return Array.from({ length: type.length }, (_, column) => values.slice(column * rows, (column + 1) * rows));
}

export function checkBitcast(c: Checker, node: Call, args: readonly NodeInfo[]): NodeInfo {
  const result = onlyTemplateType(c, node);
  if (result.kind === "unknown" || args.some(isUnknown)) return UNKNOWN_INFO;
  const param = args.length === 1 && hasBits(result) && bitcastParameter(args[0].type, result);
  if (!param) return noOverload(c, node, `bitcast<${typeName(result)}>`, args);
  const converted = applyOverload(c, node, { name: "bitcast", params: [param], result }, args);
  return converted
    ? fold(c, node, result, converted, ([value]) => bitcast(value, param.element, result))
    : UNKNOWN_INFO;
}

function hasBits(type: Type): type is Numeric {
  return type.kind === "numeric" && type.element !== "bool" && !type.atomic;
}

function bitcastParameter(from: Type, to: Numeric): Numeric | undefined {
  if (!hasBits(from)) return undefined;
  const elements: ScalarName[] = to.element === "uint" ? ["uint", "int"] : ["int", "uint"];
  const candidates = [...elements, "float" as const, "half" as const].map((element) => vectorOf(element, from.lanes));
  return candidates.find((param) => converts(from, param) && sizeOf(param) === sizeOf(to));
}
