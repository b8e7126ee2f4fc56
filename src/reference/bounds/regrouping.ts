// A regrouped sum or product may overflow or underflow on the way, although the one in the source does not.
import type { ScalarName } from "../../ir/types.js";
import type { FloatMode } from "../numerics/error-model.js";
import { formatOf, powerOfTwo, ulpOf } from "../numerics/floats.js";
import { type Cell, Tainted } from "../runtime/values.js";
import type { FloatOperation } from "./arithmetic.js";
import { annotated, type Bounded, between, Inexact, magnitudeOf } from "./inexact.js";

/** The products of the factors above 1, and of those below. Every partial product lies between them. */
interface Factors {
  readonly large: number;
  readonly small: number;
}

const FACTORS = new WeakMap<Inexact, Factors>();

function factorsOf(cell: Bounded): Factors {
  const size = magnitudeOf(cell);
  return (typeof cell === "object" && FACTORS.get(cell)) || { large: Math.max(size, 1), small: Math.min(size, 1) };
}

export function hasFactors(cell: Inexact): boolean {
  return FACTORS.has(cell);
}

/**
 * A few such factors stay within the range of the type, which saves following most products. Relaxed kernels often have
 * tiny weights, so there only a large factor counts.
 */
export function isModerateFactor(size: number, type: ScalarName, { anyRounding }: FloatMode): boolean {
  if (type === "half") return false;
  if (anyRounding) return size === 0 || (size > 1e-6 && size < 1e6);
  return size < (type === "float" ? 1e12 : 1e100);
}

/** Below this size, a sum of values may be denormal. */
export function leastSafeTerm(type: ScalarName): number {
  const { normal, precision } = formatOf(type);
  return normal * powerOfTwo(precision);
}

/**
 * `a * b + a * c` may become `a * (b + c)`, and lose `a` times a flushed sum. A later sum allows for that if the product
 * counts as a term of this size.
 */
export function factorable(product: Cell, a: Bounded, b: Bounded, type: ScalarName): Cell {
  const [x, y, safe] = [magnitudeOf(a), magnitudeOf(b), leastSafeTerm(type)];
  if (!(product instanceof Inexact) || x === 0 || y === 0 || Math.min(x, y) >= safe) return product;
  const sum = { terms: 1, absoluteSum: Math.max(x, y) * safe, sumsExactly: false };
  return annotated(product, product.cause, product.unrounded, sum);
}

/** `result` is that of the operator in the order of the source. */
export function regrouped(operator: string, a: Bounded, b: Bounded, result: Cell, how: FloatOperation): Cell {
  if (!(result instanceof Inexact)) return result;
  const { type, floatMode } = how;
  const { max, normal, round } = formatOf(type);
  const { value, cause, low, high, sum } = result;
  if (operator === "+" || operator === "-")
    return sum && sum.terms > 2 && sum.absoluteSum > max ? new Tainted(value, cause) : result;
  if (
    magnitudeOf(a) === 0 ||
    magnitudeOf(b) === 0 ||
    (isModerateFactor(magnitudeOf(a), type, floatMode) && isModerateFactor(magnitudeOf(b), type, floatMode))
  )
    return result;
  const [left, right] = [factorsOf(a), factorsOf(b)];
  const large = left.large * (operator === "*" ? right.large : 1 / right.small);
  const small = left.small * (operator === "*" ? right.small : 1 / right.large);
  // With two factors, or with all on one side of 1, the result is itself the extreme.
  const isMixed = large > 1 && small < 1 && [a, b].some((cell) => typeof cell === "object" && FACTORS.has(cell));
  if (isMixed && large > max) return new Tainted(value, cause);
  const reach = large * ulpOf(0, type);
  const cell =
    isMixed && small < normal
      ? between(value, cause, round(Math.min(low, 0) - reach), round(Math.max(high, 0) + reach))
      : result;
  if (cell instanceof Inexact) FACTORS.set(cell, { large, small });
  return cell;
}
