// The built-in functions in const-expressions and override-expressions. Each step of a formula must stay finite.

import type { Overload } from "../../../ir/analysis.js";
import { LANES } from "../../../ir/lanes.js";
import type { ArithmeticOperator } from "../../../ir/tree.js";
import { type Constant, type Lane, type Numeric, SCALARS, type ScalarName } from "../../../ir/types.js";
import { clamp, greatest, least } from "../../../reference/builtins/integers.js";
import { exponentOf, formatOf, scale, TO_INTEGRAL } from "../../../reference/numerics/floats.js";
import { BIT_FUNCTIONS } from "../builtins/bits.js";
import { elementOf, vectorOf } from "../types.js";
import {
  arithmetic,
  convertLane,
  dot,
  finite,
  lanesOf,
  lanewise,
  NoValue,
  partsOf,
  transpose,
  wrap,
} from "./scalars.js";

/** `element` is the scalar type of the first parameter. */
type Evaluation = (args: readonly Constant[], element: ScalarName) => Constant;
type OnNumbers = Readonly<Record<string, (...lanes: number[]) => number>>;

/** Outside its domain, each gives NaN or an infinity. */
const ON_FLOATS: OnNumbers = {
  ...Object.fromEntries(
    "acos acosh asin asinh atan atan2 atanh ceil cos cosh exp floor log log2 sin sinh sqrt tan tanh trunc"
      .split(" ")
      .map((name) => [name, Math[name as "sin"]]),
  ),
  degrees: (x) => x * (180 / Math.PI),
  radians: (x) => x * (Math.PI / 180),
  exp2: (x) => 2 ** x,
  fract: (x) => x - Math.floor(x),
  inverseSqrt: (x) => 1 / Math.sqrt(x),
  ldexp: (x, exponent) => scale(x, exponent),
  pow: (x, y) => (x < 0 || (x === 0 && y === 0) ? Number.NaN : x ** y),
  quantizeToF16: (x) => Number(convertLane(x, "float", "half")),
  round: TO_INTEGRAL.rte,
  saturate: (x) => clamp(x, 0, 1),
  step: (edge, x) => (edge <= x ? 1 : 0),
};

const maskOf = (offset: number, count: number): number => (2 ** count - 1) << offset;

const ON_BITS: OnNumbers = {
  ...BIT_FUNCTIONS,
  insertBits: (x, bits, offset, count) => (x & ~maskOf(offset, count)) | ((bits << offset) & maskOf(offset, count)),
};

function operators(element: ScalarName) {
  const of = (operator: ArithmeticOperator) => (a: Constant, b: Constant) =>
    lanewise([a, b], (x, y) => arithmetic(operator, element, x, y));
  return { add: of("+"), sub: of("-"), mul: of("*"), div: of("/") };
}

function length(x: Constant, element: ScalarName): number {
  return typeof x === "object" ? finite(Math.sqrt(Number(dot(element, x, x))), element) : Math.abs(Number(x));
}

function determinant(columns: readonly Constant[], element: ScalarName): Constant {
  if (columns.length === 1) return partsOf(columns[0])[0];
  const { add, sub, mul } = operators(element);
  const terms = columns.map((column, i) => {
    const minor = columns.toSpliced(i, 1).map((other) => partsOf(other).slice(1));
    return mul(partsOf(column)[0], determinant(minor, element));
  });
  return terms.reduce((sum, term, i) => (i % 2 ? sub : add)(sum, term));
}

const scratch = new DataView(new ArrayBuffer(16));

/** The same bytes as another type. */
export function bitcast(value: Constant, from: ScalarName, { element, lanes }: Numeric): Constant {
  for (const [i, lane] of lanesOf(value).entries()) LANES[from].write(scratch, i * SCALARS[from].bytes, lane);
  const result = Array.from({ length: lanes }, (_, i) => LANES[element].read(scratch, i * SCALARS[element].bytes));
  if (SCALARS[element].class === "float") for (const lane of result) finite(Number(lane), element);
  return lanes === 1 ? result[0] : result;
}

function pack(narrow: ScalarName, encode: (lane: number) => number): Evaluation {
  return ([x]) => bitcast(lanesOf(x).map(Number).map(encode), narrow, vectorOf("uint"));
}

function unpack(x: Constant, element: ScalarName): number[] {
  return lanesOf(bitcast(x, "uint", { kind: "numeric", element, lanes: 4 / SCALARS[element].bytes })).map(Number);
}

function normalised(suffix: string, narrow: ScalarName, min: number, most: number): Record<string, Evaluation> {
  return {
    [`pack${suffix}`]: pack(narrow, (x) => Math.floor(0.5 + most * clamp(x, min, 1))),
    [`unpack${suffix}`]: ([x]) => unpack(x, narrow).map((lane) => Math.fround(Math.max(lane / most, -1))),
  };
}

const exponentIn = (x: Lane): number => (x === 0 ? 0 : exponentOf(Number(x)) + 1);

const ON_VALUES: Readonly<Record<string, Evaluation>> = {
  all: ([x]) => Number(lanesOf(x).every(Boolean)),
  any: ([x]) => Number(lanesOf(x).some(Boolean)),
  select: (args) => lanewise(args, (ifFalse, ifTrue, condition) => (condition ? ifTrue : ifFalse)),
  max: (args) => lanewise(args, greatest),
  min: (args) => lanewise(args, least),
  clamp: (args) => lanewise(args, clamp),
  sign: (args) => lanewise(args, (x) => (typeof x === "bigint" ? clamp<bigint>(x, -1n, 1n) : Math.sign(x) + 0)),
  abs: (args, element) =>
    lanewise(args, (x) =>
      SCALARS[element].class === "float" ? Math.abs(Number(x)) : wrap(BigInt(x < 0 ? -x : x), element),
    ),
  extractBits: (args, element) =>
    lanewise(args, (x, offset, count) =>
      Number(BigInt[element === "int" ? "asIntN" : "asUintN"](Number(count), BigInt(x) >> BigInt(offset))),
    ),
  dot: ([a, b], element) => dot(element, a, b),
  length: ([x], element) => length(x, element),
  distance: ([a, b], element) => length(operators(element).sub(a, b), element),
  normalize: ([x], element) => operators(element).div(x, length(x, element)),
  faceForward: ([x, a, b], element) => (dot(element, a, b) < 0 ? x : lanewise([x], (lane) => -lane)),
  determinant: ([matrix], element) => determinant(partsOf(matrix), element),
  transpose: ([matrix]) => transpose(matrix),
  fma([a, b, c], element) {
    const { add, mul } = operators(element);
    return add(mul(a, b), c);
  },
  mix([a, b, t], element) {
    const { add, sub, mul } = operators(element);
    return add(mul(a, sub(1, t)), mul(b, t));
  },
  smoothstep([low, high, x], element) {
    const { sub, mul, div } = operators(element);
    const t = lanewise([div(sub(x, low), sub(high, low)), 0, 1], clamp);
    return mul(mul(t, t), sub(3, mul(2, t)));
  },
  cross([a, b], element) {
    const { sub, mul } = operators(element);
    const rotate = (x: Constant, by: number) => partsOf(x).map((_, i, lanes) => lanes[(i + by) % 3]);
    return sub(mul(rotate(a, 1), rotate(b, 2)), mul(rotate(a, 2), rotate(b, 1)));
  },
  reflect([incident, normal], element) {
    const { sub, mul } = operators(element);
    return sub(incident, mul(mul(2, dot(element, normal, incident)), normal));
  },
  refract([incident, normal, ratio], element) {
    const { add, sub, mul } = operators(element);
    const cosine = dot(element, normal, incident);
    const k = Number(sub(1, mul(mul(ratio, ratio), sub(1, mul(cosine, cosine)))));
    if (k < 0) return lanewise([incident], () => 0);
    return sub(mul(ratio, incident), mul(add(mul(ratio, cosine), finite(Math.sqrt(k), element)), normal));
  },
  frexp: (args, element) => [
    lanewise(args, (x) => scale(Number(x), -exponentIn(x))),
    lanewise(args, (x) => (element === "double" ? BigInt(exponentIn(x)) : exponentIn(x))),
  ],
  modf: (args) => [lanewise(args, (x) => Number(x) % 1), lanewise(args, (x) => Math.trunc(Number(x)))],
  ...normalised("4x8snorm", "char", -1, 127),
  ...normalised("4x8unorm", "uchar", 0, 255),
  ...normalised("2x16snorm", "short", -1, 32767),
  ...normalised("2x16unorm", "ushort", 0, 65535),
  pack2x16float: pack("half", ON_FLOATS.quantizeToF16),
  pack4xI8: pack("char", Number),
  pack4xU8: pack("uchar", Number),
  pack4xI8Clamp: pack("char", (x) => clamp(x, -128, 127)),
  pack4xU8Clamp: pack("uchar", (x) => clamp(x, 0, 255)),
  unpack2x16float: ([x]) => unpack(x, "half"),
  unpack4xI8: ([x]) => unpack(x, "char"),
  unpack4xU8: ([x]) => unpack(x, "uchar"),
  dot4I8Packed: ([a, b]) => dot("int", unpack(a, "char"), unpack(b, "char")),
  dot4U8Packed: ([a, b]) => dot("uint", unpack(a, "uchar"), unpack(b, "uchar")),
};

export function evaluateBuiltin({ name, params }: Overload, args: readonly Constant[]): Constant {
  const element = elementOf(params[0]) ?? "float";
  if (name in ON_VALUES) return ON_VALUES[name](args, element);
  return lanewise(args, (...lanes) => {
    if (name in ON_BITS) return wrap(BigInt(ON_BITS[name](...lanes.map(Number))), element);
    const exact = ON_FLOATS[name](...lanes.map(Number));
    if (Number.isNaN(exact)) throw new NoValue(`${name} is not defined for ${lanes.join(" and ")}`);
    return finite(exact, element);
  });
}

/** A rule on some of the arguments. It holds as soon as those are known, even if the others are not. */
interface ArgumentRule {
  readonly positions: readonly number[];
  readonly isBroken: (element: ScalarName, ...lanes: Lane[]) => boolean;
  readonly message: string;
}

const BIT_RANGE: Omit<ArgumentRule, "positions"> = {
  isBroken: (_, offset, count) => Number(offset) + Number(count) > 32,
  message: "offset + count is more than 32",
};

export const ARGUMENT_RULES: Readonly<Record<string, ArgumentRule | undefined>> = {
  clamp: { positions: [1, 2], isBroken: (_, low, high) => low > high, message: "low is greater than high" },
  smoothstep: { positions: [0, 1], isBroken: (_, low, high) => low === high, message: "the edges are equal" },
  extractBits: { positions: [1, 2], ...BIT_RANGE },
  insertBits: { positions: [2, 3], ...BIT_RANGE },
  ldexp: {
    positions: [1],
    isBroken: (element, exponent) => exponent > 2 - formatOf(element).minExponent,
    message: "the exponent is too large for the type",
  },
};
