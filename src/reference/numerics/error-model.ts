import type { ScalarName } from "../../ir/types.js";

/** What the build options and the profile permit. */
export interface FloatMode {
  /** It goes with `finiteOnly`. */
  readonly relaxed: boolean;
  /** The language version gives relaxed built-ins no accuracy, so a coarse one is assumed. */
  readonly coarseBuiltins?: boolean;
  readonly embedded: boolean;
  /** Any result may be rounded up or down. It goes with `relaxed`. */
  readonly anyRounding?: boolean;
  /** A float beyond the range of an integer type is clamped to it. Otherwise the conversion has no value. */
  readonly clampsConversions?: boolean;
  readonly finiteOnly: boolean;
  readonly unsignedZeros: boolean;
  readonly flushesDoubles: boolean;
  /** Products may be fused even under `#pragma OPENCL FP_CONTRACT OFF`. */
  readonly mad: boolean;
  readonly divisionUlps: Readonly<Record<string, number>>;
  /** Whether a relaxed quotient has a bound. Without it, that takes operands of a moderate size. */
  readonly boundsQuotient?: (divisor: number, type: ScalarName) => boolean;
  readonly unboundedUlps: number | undefined;
}

/** The error that the specification allows: the larger of the two. */
export interface Allowance {
  readonly ulps?: number;
  readonly absolute?: number;
}

/** The choices of one run of the kernel. A built-in calls it wherever a correct driver may differ. */
export interface ErrorModel {
  readonly floatMode: FloatMode;
  /** A legal result for this exact one, rounded to the type. */
  within(exact: number, allowance: Allowance, type: ScalarName): number;
  /** One of two legal results, such as a fused and an unfused one. */
  either(usual: number, other: number): number;
  /** The specification sets no bound on this lane of the result. */
  unbounded(exact: number, lane: number, type: ScalarName): number;
  /** This lane of the result is an unspecified value. */
  unspecified(kind: "conversion-range" | "builtin-domain", lane: number, message: string): void;
}
