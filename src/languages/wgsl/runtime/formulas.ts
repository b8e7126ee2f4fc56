// The built-ins whose accuracy is inherited from a formula.
import { sumsExactly } from "../../../reference/bounds/arithmetic.js";
import { isBounded, magnitudeOf } from "../../../reference/bounds/inexact.js";
import { formatOf, roundDirected, roundTo, ulpOf } from "../../../reference/numerics/floats.js";
import { type Cell, laneOf, TAINT, taint } from "../../../reference/runtime/values.js";
import type { Arithmetic, Vector } from "./arithmetic.js";
import type { Columns } from "./composites.js";

export type LaneFormula = (m: Arithmetic, ...args: Cell[]) => Cell;
export type VectorFormula = (m: Arithmetic, ...args: Vector[]) => Vector;

const numberOf = (cell: Cell): number => laneOf(cell) as number;
const sizeOf = (cell: Cell): number => (isBounded(cell) ? magnitudeOf(cell) : 0);

/** The formula gives the bound, and `exact` the value. */
function approximating(exact: (x: number) => number, formula: LaneFormula): LaneFormula {
  return (m, x) => m.centred(formula(m, x), exact(numberOf(x)));
}

function scaling(factor: number): LaneFormula {
  return approximating(
    (x) => x * factor,
    (m, x) => m.multiply(x, m.widened(roundTo(factor, m.type), ulpOf(factor, m.type))),
  );
}

/** `absolute` is the least error for an f32. */
function inverseSine(absolute: number, isCosine: boolean): LaneFormula {
  return (m, x) => {
    const other = m.call("sqrt", m.subtract(1, m.multiply(x, x)));
    const angle = isCosine ? m.call("atan2", other, x) : m.call("atan2", x, other);
    return m.widened(angle, m.type === "half" ? 3.91e-3 : absolute);
  };
}

const sinh: LaneFormula = (m, x) => m.multiply(m.subtract(m.call("exp", x), m.call("exp", m.negate(x))), 0.5);
const cosh: LaneFormula = (m, x) => m.multiply(m.add(m.call("exp", x), m.call("exp", m.negate(x))), 0.5);
const areaOf = (m: Arithmetic, x: Cell, one: number): Cell =>
  m.call("log", m.add(x, m.call("sqrt", m.add(m.multiply(x, x), one))));

function pow(m: Arithmetic, x: Cell, y: Cell): Cell {
  // The logarithm of zero is infinite, but shaders rely on this power. Some drivers take the least normal value for it.
  if (x === 0 && numberOf(y) > 0)
    return m.widened(m.multiply(x, y), roundDirected(formatOf(m.type).normal ** numberOf(y), m.type, "rtp"));
  return m.centred(m.call("exp2", m.multiply(y, m.call("log2", x))), numberOf(x) ** numberOf(y));
}

function mix(m: Arithmetic, x: Cell, y: Cell, weight: Cell): Cell {
  const blend = m.add(m.multiply(x, m.subtract(1, weight)), m.multiply(y, weight));
  // It reassociates to `x + weight * (y - x)`, which rounds at the size of `x` whatever the weight.
  const isExact = m.type === "float" && [x, y, weight].every((cell) => typeof cell === "number" && sumsExactly(cell));
  if (isExact) return blend;
  const rounding = 2 * ulpOf(sizeOf(x) + sizeOf(weight) * (sizeOf(x) + sizeOf(y)), m.type);
  // In that form the difference, or its product, may be flushed.
  const { normal } = formatOf(m.type);
  const least = Math.abs(numberOf(y) - numberOf(x)) * Math.min(sizeOf(weight), 1);
  return m.widened(blend, rounding + (least > 0 && least < 2 * normal ? (1 + sizeOf(weight)) * normal : 0));
}

export const remainder: LaneFormula = (m, x, y) => m.subtract(x, m.multiply(y, m.call("trunc", m.divide(x, y))));

export const LANE_FORMULAS: Readonly<Record<string, LaneFormula>> = {
  acos: approximating(Math.acos, inverseSine(6.77e-5, true)),
  acosh: approximating(Math.acosh, (m, x) => areaOf(m, x, -1)),
  asin: approximating(Math.asin, inverseSine(6.81e-5, false)),
  asinh: approximating(Math.asinh, (m, x) => areaOf(m, x, 1)),
  // The specification sets no bound for such a `y`, and drivers differ by multiples of π/4.
  atan2: (m, y, x) =>
    taint(m.call("atan2", y, x), Math.abs(numberOf(y)) < formatOf(m.type).normal ? TAINT.domain : undefined),
  atanh: approximating(Math.atanh, (m, x) => m.multiply(m.call("log", m.divide(m.add(1, x), m.subtract(1, x))), 0.5)),
  cosh: approximating(Math.cosh, cosh),
  degrees: scaling(180 / Math.PI),
  fma: (m, x, y, z) => m.add(m.multiply(x, y), z),
  fract: (m, x) => m.subtract(x, m.call("floor", x)),
  insertBits(m, x, bits, offset, count) {
    const mask = m.call("mask", offset, count);
    return m.xor(x, m.and(m.xor(x, m.shiftLeft(bits, offset)), mask));
  },
  mix,
  pow,
  radians: scaling(Math.PI / 180),
  saturate: (m, x) => m.call("clamp", x, 0, 1),
  select: (m, no, yes, condition) => m.select(no, yes, condition),
  sinh: approximating(Math.sinh, sinh),
  smoothstep(m, from, to, x) {
    const t = m.call("clamp", m.divide(m.subtract(x, from), m.subtract(to, from)), 0, 1);
    return m.multiply(m.multiply(t, t), m.subtract(3, m.multiply(2, t)));
  },
  tan: approximating(Math.tan, (m, x) => m.divide(m.call("sin", x), m.call("cos", x))),
  tanh: approximating(Math.tanh, (m, x) => m.widened(m.divide(sinh(m, x), cosh(m, x)), 1e-5)),
};

const length = (m: Arithmetic, v: Vector): Cell => m.call("rootOfSquares", m.dot(v, v));

export const VECTOR_FORMULAS: Readonly<Record<string, VectorFormula>> = {
  all: (m, v) => [v.reduce(m.and)],
  any: (m, v) => [v.reduce(m.or)],
  cross: (m, a, b) =>
    a.map((_, lane) => {
      const [i, j] = [(lane + 1) % 3, (lane + 2) % 3];
      return m.subtract(m.multiply(a[i], b[j]), m.multiply(a[j], b[i]));
    }),
  distance: (m, a, b) => [
    length(
      m,
      a.map((x, lane) => m.subtract(x, b[lane])),
    ),
  ],
  dot: (m, a, b) => [m.dot(a, b)],
  faceForward(m, v, incident, normal) {
    const faces = m.less(m.dot(incident, normal), 0);
    return v.map((x) => m.select(m.negate(x), x, faces));
  },
  length: (m, v) => [length(m, v)],
  normalize(m, v) {
    const divisor = length(m, v);
    return v.map((x) => m.divide(x, divisor));
  },
  reflect(m, incident, normal) {
    const factor = m.multiply(2, m.dot(incident, normal));
    return incident.map((x, lane) => m.subtract(x, m.multiply(factor, normal[lane])));
  },
  refract(m, incident, normal, [ratio]) {
    const cosine = m.dot(normal, incident);
    const k = m.subtract(1, m.multiply(m.multiply(ratio, ratio), m.subtract(1, m.multiply(cosine, cosine))));
    const [factor, reflects] = [m.add(m.multiply(ratio, cosine), m.call("rootOfSquares", k)), m.less(k, 0)];
    return incident.map((x, lane) =>
      m.select(m.subtract(m.multiply(ratio, x), m.multiply(factor, normal[lane])), 0, reflects),
    );
  },
};

/** By cofactors of the first column. */
export function determinant(m: Arithmetic, [first, ...rest]: Columns): Cell {
  if (rest.length === 0) return first[0];
  const terms = first.map((x, row) =>
    m.multiply(
      x,
      determinant(
        m,
        rest.map((column) => column.toSpliced(row, 1)),
      ),
    ),
  );
  return terms.reduce((sum, term, row) => (row % 2 === 0 ? m.add(sum, term) : m.subtract(sum, term)));
}
