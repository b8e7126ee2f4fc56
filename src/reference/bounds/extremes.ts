// The least and the greatest results that a built-in may give for exact arguments.
import type { Lane, ScalarName, Value } from "../../ir/types.js";
import type { ErrorModel, FloatMode } from "../numerics/error-model.js";
import { exponentOf, powerOfTwo, roundTo, ulpOf } from "../numerics/floats.js";
import { Choices } from "../runtime/choices.js";
import { lanesOf } from "../vectors.js";

/** Takes each error in one direction, and tries the combinations of the choices between two results in turn. */
class Extreme extends Choices implements ErrorModel {
  hasNoBound = false;
  /** How many choices vary by themselves. Later ones follow the last of those. */
  private independent = 0;
  /** For each choice, whether it takes the other result. */
  private readonly picks: boolean[] = [];
  private count = 0;

  addResults(results: (readonly Lane[])[], compute: (model: ErrorModel) => Value, independent: number): void {
    const { picks } = this;
    this.independent = independent;
    this.seen.error = this.hasNoBound = false;
    for (;;) {
      this.count = 0;
      results.push(lanesOf(compute(this)));
      while (picks.at(-1) === true) picks.pop();
      if (picks.length === 0) return;
      picks[picks.length - 1] = true;
    }
  }

  override either(usual: number, other: number): number {
    if (Object.is(usual, other)) return usual;
    const index = Math.min(this.count++, this.independent - 1);
    this.picks[index] ??= false;
    return this.picks[index] ? other : usual;
  }

  unbounded(exact: number, _lane: number, type: ScalarName): number {
    const assumed = this.assumed(exact, type);
    this.hasNoBound ||= assumed === undefined;
    return assumed ?? exact;
  }

  unspecified(): void {
    this.hasNoBound = true;
  }
}

const POLICIES = [{ bias: -1 }, { bias: 1 }] as const;
const EXTREMES = new WeakMap<FloatMode, readonly Extreme[]>();

export interface ExtremeResults {
  /** The lanes of each result. */
  readonly results: readonly (readonly Lane[])[];
  /** Some lane has no bound or no value. */
  readonly hasNoBound: boolean;
}

/**
 * The choices within one lane are `combined`: a driver may flush an operand and keep a denormal result, or flush a
 * product and not fuse it. Those for the lanes of a vector are too many to combine, and a driver makes them `alike`.
 */
export function extremesOf(
  floatMode: FloatMode,
  compute: (model: ErrorModel) => Value,
  choices: "combined" | "alike" = "alike",
): ExtremeResults {
  const extremes = EXTREMES.get(floatMode) ?? POLICIES.map((policy) => new Extreme(floatMode, policy));
  EXTREMES.set(floatMode, extremes);
  const [down, up] = extremes;
  const independent = choices === "combined" ? Infinity : 1;
  const results: (readonly Lane[])[] = [];
  down.addResults(results, compute, independent);
  if (down.seen.error) up.addResults(results, compute, independent);
  return { results, hasNoBound: down.hasNoBound };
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
