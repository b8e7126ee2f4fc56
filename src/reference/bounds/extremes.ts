// The least and the greatest results that a built-in may give for exact arguments.
import type { Lane, ScalarName, Value } from "../../ir/types.js";
import type { ErrorModel, FloatMode } from "../numerics/error-model.js";
import { exponentOf, powerOfTwo, roundTo, ulpOf } from "../numerics/floats.js";
import { Choices } from "../runtime/choices.js";
import { lanesOf } from "../vectors.js";

/** Makes every choice in one direction. */
class Extreme extends Choices implements ErrorModel {
  hasNoBound = false;

  unbounded(exact: number, _lane: number, type: ScalarName): number {
    const assumed = this.assumed(exact, type);
    this.hasNoBound ||= assumed === undefined;
    return assumed ?? exact;
  }

  unspecified(): void {
    this.hasNoBound = true;
  }
}

const POLICIES = [{ bias: -1 }, { bias: 1, other: true }, { bias: 1 }, { bias: -1, other: true }] as const;
const EXTREMES = new WeakMap<FloatMode, readonly Extreme[]>();

export interface ExtremeResults {
  /** The lanes of each result. */
  readonly results: readonly (readonly Lane[])[];
  /** Some lane has no bound or no value. */
  readonly hasNoBound: boolean;
}

export function extremesOf(floatMode: FloatMode, compute: (model: ErrorModel) => Value): ExtremeResults {
  const extremes = EXTREMES.get(floatMode) ?? POLICIES.map((policy) => new Extreme(floatMode, policy));
  EXTREMES.set(floatMode, extremes);
  const [first, second] = extremes;
  first.seen.error = first.seen.either = second.seen.either = first.hasNoBound = false;
  const results = [lanesOf(compute(first))];
  if (first.seen.error || first.seen.either) results.push(lanesOf(compute(second)));
  // An error in one direction only may lead to a denormal, and so to a choice.
  if (first.seen.error && (first.seen.either || second.seen.either))
    results.push(...extremes.slice(2).map((extreme) => lanesOf(compute(extreme))));
  return { results, hasNoBound: first.hasNoBound };
}

/** The least and the greatest of one lane. NaN if some of the results are NaN. */
export function rangeOfLane({ results }: Pick<ExtremeResults, "results">, lane: number): [number, number] {
  let low = Infinity;
  let high = -Infinity;
  for (const result of results) {
    low = Math.min(low, Number(result[lane]));
    high = Math.max(high, Number(result[lane]));
  }
  return [low, high];
}

/**
 * The range of a function that is monotonic between points at which it has these ranges. Where it passes a power of two
 * its ULP doubles, so a result from there may reach beyond those of the point before.
 */
export function rangeAcross(ranges: readonly (readonly [number, number])[], type: ScalarName): [number, number] {
  let low = Infinity;
  let high = -Infinity;
  for (const { 0: least, 1: most } of ranges) {
    low = Math.min(low, least);
    high = Math.max(high, most);
  }
  for (const { 0: least, 1: most } of ranges) {
    if (!(least < most && least * most > 0 && most - least < Infinity)) continue;
    const middle = Math.abs(least / 2 + most / 2);
    const power = powerOfTwo(exponentOf(middle) + 1);
    const reach = power - (most - least) - ulpOf(middle, type);
    if (least > 0 && high >= power && reach > 0) low = Math.min(low, roundTo(reach, type));
    if (least < 0 && low <= -power && reach > 0) high = Math.max(high, roundTo(-reach, type));
  }
  return [low, high];
}
