// Literals, conversions and operators in const-expressions and override-expressions.
import { ON_FLOATS, ON_INTEGERS } from "../../../ir/operators.js";
import type { ArithmeticOperator } from "../../../ir/tree.js";
import { type Constant, type Lane, SCALARS, type ScalarName, type Type } from "../../../ir/types.js";
import { formatOf, roundDirected, roundDyadic, roundTo, toDyadic } from "../../../reference/numerics/floats.js";
import { scalarName } from "../types.js";

/** Why an expression has no value. The checker catches it. It is no Error, as a stack trace is slow to make. */
export class NoValue {
  constructor(readonly message: string) {}
}

function unrepresentable(what: string | Lane, element: ScalarName): NoValue {
  return new NoValue(`${what} cannot be represented as ${scalarName(element)}`);
}

export function wrap(exact: bigint, element: ScalarName): Lane {
  if (element === "long") return BigInt.asIntN(64, exact);
  return Number(element === "int" ? BigInt.asIntN(32, exact) : BigInt.asUintN(32, exact));
}

function exactInteger(exact: bigint, element: ScalarName): Lane {
  const value = wrap(exact, element);
  if (BigInt(value) !== exact) throw unrepresentable(exact, element);
  return value;
}

/** Rounds the result of an operation, which must be finite. */
export function finite(exact: number, element: ScalarName): number {
  const value = roundTo(exact, element);
  if (Number.isNaN(value)) throw new NoValue("the result is not a number");
  // Just beyond the largest value, rounding may go either way. Tint refuses that for f16 alone.
  if (!Number.isFinite(value) || (element === "half" && Math.abs(exact) > formatOf(element).max))
    throw unrepresentable("the result", element);
  return value;
}

const INTEGER = /^(0[xX][\da-fA-F]+|0|[1-9]\d*)([iu]?)$/;
const DECIMAL = /^((?:\d*\.\d+|\d+\.\d*)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+|0|[1-9]\d*)([fh]?)$/;
const HEXADECIMAL = /^0[xX](?=\.?[\da-fA-F])([\da-fA-F]*)\.?([\da-fA-F]*)(?:[pP]([+-]?\d+)([fh]?))?$/;
const SUFFIXES: Readonly<Record<string, ScalarName>> = { i: "int", u: "uint", f: "float", h: "half" };

export function literalValue(text: string): { element: ScalarName; value: Lane } {
  const integer = INTEGER.exec(text);
  if (integer) {
    const element = SUFFIXES[integer[2]] ?? "long";
    return { element, value: exactInteger(BigInt(integer[1]), element) };
  }
  const decimal = DECIMAL.exec(text);
  if (decimal) {
    const element = SUFFIXES[decimal[2]] ?? "double";
    if (Number(decimal[1]) > formatOf(element).max) throw unrepresentable(text, element);
    return { element, value: roundTo(Number(decimal[1]), element) };
  }
  const [, whole, fraction, power = "0", suffix] = HEXADECIMAL.exec(text) ?? [];
  if (whole === undefined) throw new NoValue(`${text} is no WGSL number`);
  const element = SUFFIXES[suffix] ?? "double";
  const significand = BigInt(`0x${whole}${fraction}`);
  // Beyond this bound every significand gives zero or infinity.
  const bound = 2000 + 4 * text.length;
  const exponent = Math.max(-bound, Math.min(bound, Number(power))) - 4 * fraction.length;
  const value = roundDyadic({ significand, exponent }, element, "rte");
  if (!Number.isFinite(value)) throw unrepresentable(text, element);
  const rounded = toDyadic(value);
  const isExact =
    rounded.significand << BigInt(rounded.exponent + 2 * bound) === significand << BigInt(exponent + 2 * bound);
  if (suffix && !isExact) throw new NoValue(`${text} cannot be represented exactly as ${scalarName(element)}`);
  return { element, value };
}

export function convertLane(value: Lane, from: ScalarName, to: ScalarName): Lane {
  if (from === to) return value;
  if (to === "bool") return Number(value) === 0 ? 0 : 1;
  if (SCALARS[to].class === "float") {
    if (Math.abs(Number(value)) > formatOf(to).max) throw unrepresentable(value, to);
    return roundTo(Number(value), to);
  }
  if (from === "long") return exactInteger(value as bigint, to);
  if (SCALARS[from].class !== "float") return wrap(BigInt(value), to);
  const [min, max] = to === "int" ? [-(2 ** 31), 2 ** 31 - 1] : [0, 2 ** 32 - 1];
  return Math.max(min, Math.min(roundDirected(max, from, "rtz"), Math.trunc(value as number))) + 0;
}

/** The types have one shape. */
export function convert(value: Constant, from: Type, to: Type): Constant {
  if (from.kind === "numeric" && to.kind === "numeric")
    return lanewise([value], (lane) => convertLane(lane, from.element, to.element));
  return partsOf(value).map((part, i) => convert(part, partType(from, i), partType(to, i)));
}

function partType(type: Type, index: number): Type {
  return type.kind === "record" ? type.fields[index].type : type.kind === "array" ? type.of : type;
}

export function zeroOf(type: Type): Constant {
  if (type.kind === "record") return type.fields.map((field) => zeroOf(field.type));
  if (type.kind === "array") return new Array(type.length).fill(zeroOf(type.of));
  if (type.kind !== "numeric") return 0;
  const zero = type.element === "long" ? 0n : 0;
  return type.lanes === 1 ? zero : new Array(type.lanes).fill(zero);
}

/** The components of a composite value, or a scalar as its only one. */
export function partsOf(value: Constant): readonly Constant[] {
  return typeof value === "object" ? value : [value];
}

export function lanesOf(value: Constant): readonly Lane[] {
  return partsOf(value) as readonly Lane[];
}

/** Applies the operation to each component, at any depth. A scalar beside a composite value stands for all of its. */
export function lanewise(operands: readonly Constant[], operation: (...lanes: Lane[]) => Lane): Constant {
  const composite = operands.find((operand) => typeof operand === "object");
  if (!composite) return operation(...(operands as Lane[]));
  const partsAt = (i: number) => operands.map((operand) => (typeof operand === "object" ? operand[i] : operand));
  return composite.map((_, i) => lanewise(partsAt(i), operation));
}

/** The caller has ruled out an integer divisor of zero, and a shift of a concrete integer by 32 or more. */
export function arithmetic(operator: ArithmeticOperator, element: ScalarName, a: Lane, b: Lane): Lane {
  if (SCALARS[element].class === "float") return floatArithmetic(operator, element, a as number, b as number);
  const [x, y] = [BigInt(a), BigInt(b)];
  // A longer shift overflows just as well, and takes no memory.
  if (operator === "<<") return exactInteger(x << (y < 64n ? y : 64n), element);
  if (operator === "/" || operator === "%") exactInteger(x / y, element);
  const exact = ON_INTEGERS[operator](x, y);
  return element === "long" ? exactInteger(exact, element) : wrap(exact, element);
}

function floatArithmetic(operator: ArithmeticOperator, element: ScalarName, a: number, b: number): number {
  if (b === 0 && (operator === "/" || operator === "%")) throw new NoValue("division by zero");
  if (operator !== "%") return finite(ON_FLOATS[operator](a, b), element);
  return finite(a - roundTo(b * Math.trunc(roundTo(a / b, element)), element), element);
}

export function dot(element: ScalarName, a: Constant, b: Constant): Lane {
  const products = lanesOf(lanewise([a, b], (x, y) => arithmetic("*", element, x, y)));
  return products.reduce((sum, product) => arithmetic("+", element, sum, product));
}

export function transpose(matrix: Constant): Constant[] {
  const columns = partsOf(matrix);
  return partsOf(columns[0]).map((_, row) => columns.map((column) => partsOf(column)[row]));
}
