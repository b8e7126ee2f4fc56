// The choices that a correct driver has in floating point, and how one run makes them.
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { SCALARS, type ScalarName } from "../../ir/types.js";
import type { ErrorCauses } from "../bounds/causes.js";
import type { OutputWrites } from "../bounds/output-writes.js";
import type { Allowance, FloatMode } from "../numerics/error-model.js";
import { formatOf, fusedMultiplyAdd, nextAfter, roundTo, ulpOf, underflowErrorAt } from "../numerics/floats.js";
import { RecentProducts } from "./recent-products.js";

/** How a run decides. Without a field it takes the usual choice; with a seed, it draws each one. */
export interface ChoicePolicy {
  /** Errors go all the way up (1) or down (-1). */
  readonly bias?: 1 | -1;
  /** Takes the other of two results, such as the fused one. */
  readonly other?: boolean;
  readonly flush?: boolean;
  readonly seed?: number;
  /** Makes it a bounds run, in which each inexact value carries its bound. */
  readonly bounds?: { readonly causes: ErrorCauses; readonly writes: OutputWrites };
}

/** Values of a smaller magnitude may become zero. */
export function leastUnflushed(floatMode: FloatMode, type: ScalarName): number {
  return type === "double" && !floatMode.flushesDoubles ? 0 : formatOf(type).normal;
}

/** The policies that could give other results than a run that has seen these choices. */
export function otherPolicies({ error, either, denormal }: Choices["seen"], draws: number): ChoicePolicy[] {
  const policies: ChoicePolicy[] = [];
  if (error) policies.push({ bias: 1 }, { bias: -1 });
  if (either) policies.push({ other: true });
  if (denormal) policies.push({ flush: true });
  if (denormal && either) policies.push({ flush: true, other: true });
  if (error || either || denormal) policies.push(...Array.from({ length: draws }, (_, i) => ({ seed: i + 1 })));
  return policies;
}

export class Choices {
  /** The kinds of choice that have occurred. */
  readonly seen = { error: false, either: false, denormal: false, failure: false };
  /** The float mode leaves an operator no choice but its rounding. */
  readonly strict: boolean;
  /** Set once `seen.error` is, in a strict run with no bias. From then on, to skip `within` loses nothing. */
  takesNearest = false;
  /** The same for a run that is not strict, but only where operands and result are finite. */
  roundsIfFinite = false;
  /** Present in a bounds run. */
  readonly causes: ErrorCauses | undefined;
  readonly writes: OutputWrites | undefined;
  /** This run may fuse products. */
  readonly fuses: boolean;
  /** Sums and products need nothing but their rounding. */
  readonly onlyRounds: boolean;
  /** It makes the usual choice everywhere. */
  readonly isUsual: boolean;
  private products: RecentProducts | undefined = undefined;
  private random: { next(): number } | undefined = undefined;

  constructor(
    readonly floatMode: FloatMode,
    private readonly policy: ChoicePolicy = {},
  ) {
    this.strict = !floatMode.finiteOnly && !floatMode.unsignedZeros;
    this.isUsual = Object.keys(policy).length === 0;
    this.causes = policy.bounds?.causes;
    this.writes = policy.bounds?.writes;
    this.fuses = policy.other === true || policy.seed !== undefined;
    this.onlyRounds = this.strict && !this.fuses && !policy.bounds;
  }

  /** No choice depends on the groups before, so a group gives the same on any thread. */
  startGroup(index: number): void {
    const { seed } = this.policy;
    if (seed !== undefined) this.random = xoroshiro128plus(Math.imul(seed, 0x9e3779b1) ^ Math.imul(index, 0x85ebca6b));
    this.products?.clear();
  }

  /** Notes that `value` is the rounded product of `a` and `b`. `contracts` is false under `FP_CONTRACT OFF`. */
  noteProduct(a: number, b: number, value: number, type: ScalarName, contracts: boolean): void {
    if ((this.seen.either && !this.fuses) || !Number.isFinite(a) || !Number.isFinite(b)) return;
    const isExact = type === "double" ? fusedMultiplyAdd(a, b, -value, type) === 0 : a * b === value;
    if (a === 0 || b === 0 || (isExact && underflowErrorAt(value, type) === 0)) return;
    this.seen.either = true;
    if (!this.fuses) return;
    this.products ??= new RecentProducts();
    this.products.add(value, a, b, contracts);
  }

  /** `usual`, or the sum of `a` and `b` with a term that is a product not rounded. */
  fused(usual: number, a: number, b: number, type: ScalarName, contracts: boolean): number {
    const mayFuse = contracts || this.floatMode.mad;
    const left = this.products?.fused(a, b, type, mayFuse);
    // A compiler prefers the left product.
    const right = left === undefined || this.toss() ? this.products?.fused(b, a, type, mayFuse) : undefined;
    return this.either(usual, right ?? left ?? usual);
  }

  /** Whether a weak compare-exchange fails for no reason. */
  fails(): boolean {
    this.seen.failure = true;
    return this.either(0, 1) === 1;
  }

  /** The result of a function with no stated error, if the user has said what to assume. */
  assumed(exact: number, type: ScalarName): number | undefined {
    const ulps = this.floatMode.unboundedUlps;
    if (ulps !== undefined && SCALARS[type].class === "float") return this.within(exact, { ulps }, type);
    this.seen.error = true;
    return undefined;
  }

  either(usual: number, other: number): number {
    if (Object.is(usual, other)) return usual;
    this.seen.either = true;
    return this.policy.other || this.toss() ? other : usual;
  }

  within(exact: number, { ulps = 0, absolute = 0 }: Allowance, type: ScalarName): number {
    const nearest = roundTo(exact, type);
    if (!Number.isFinite(exact) || (ulps <= 0.5 && absolute === 0)) return nearest;
    this.seen.error = true;
    const bias = this.random ? (this.toss() ? 1 : -1) : this.policy.bias;
    this.takesNearest = !bias && this.strict;
    this.roundsIfFinite = this.isUsual && !this.floatMode.unsignedZeros;
    if (!bias) return nearest;
    const error = Math.max(ulps * ulpOf(exact, type), absolute);
    const far = roundTo(exact + bias * error, type);
    const result = Math.abs(far - exact) > error && Number.isFinite(far) ? nextAfter(far, exact, type) : far;
    // An error in ULPs does not carry a result across zero.
    return Number.isNaN(result) || (absolute === 0 && Math.sign(result) * Math.sign(exact) !== 1) ? nearest : result;
  }

  /** A denormal, or the zero that it may be flushed to. */
  flushed(value: number, type: ScalarName): number {
    const size = Math.abs(value);
    if (size > 1e-4 || size === 0 || !(size < leastUnflushed(this.floatMode, type))) return value;
    this.seen.denormal = true;
    if (this.policy.flush) return value * 0;
    return this.toss() ? (this.toss() ? 0 : -0) : value;
  }

  private toss(): boolean {
    return this.random !== undefined && this.random.next() < 0;
  }
}
