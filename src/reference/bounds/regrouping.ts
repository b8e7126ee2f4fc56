// A regrouped sum or product may overflow or underflow on the way, although the one in the source does not.
import { formatOf, ulpOf } from "../numerics/floats.js";
import { type Cell, Tainted } from "../runtime/values.js";
import type { FloatOperation } from "./arithmetic.js";
import { type Bounded, between, Inexact, magnitudeOf } from "./inexact.js";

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

/** A few such factors stay far within the range of a `float`, which saves following most products. */
export function isModerateFactor(size: number): boolean {
  return size === 0 || (size > 1e-6 && size < 1e6);
}

/** `result` is that of the operator in the order of the source. */
export function regrouped(operator: string, a: Bounded, b: Bounded, result: Cell, how: FloatOperation): Cell {
  if (!(result instanceof Inexact)) return result;
  const { type } = how;
  const { max, normal, round } = formatOf(type);
  const { value, cause, low, high, sum } = result;
  if (operator === "+" || operator === "-")
    return sum && sum.terms > 2 && sum.absoluteSum > max ? new Tainted(value, cause) : result;
  if (
    magnitudeOf(a) === 0 ||
    magnitudeOf(b) === 0 ||
    (type === "float" && isModerateFactor(magnitudeOf(a)) && isModerateFactor(magnitudeOf(b)))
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
