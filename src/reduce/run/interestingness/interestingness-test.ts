import type { Case } from "../../../case/case.js";
import type { Difference } from "../../../oracle/comparison-types.js";
import type { ReferenceRun } from "../../../oracle/reference-run.js";
import type { Evidence, Rate, Symptom } from "../../../oracle/verdict-types.js";
import type { Outputs } from "../../evaluation-types.js";
import type { FinalVerdict } from "../derive-verdict.js";
import type { RetestPolicy } from "../retest-policy.js";
import type { ValidatedCase, ValidationRules } from "../validator.js";

/** The result for a candidate that shows the bug. */
export interface Reproduction {
  readonly differences: readonly Difference[];
  /** The reduction began undecided, and here a side is outside what the reference allows. */
  readonly decided?: true;
  /** They may be large, and are not to be kept. */
  readonly outputs?: Outputs;
}

export interface Uninteresting {
  readonly why: string;
}

export interface FinalCheck extends Reproduction {
  readonly rate: Rate;
  /** All three are absent with the user's own test. */
  readonly symptom?: Symptom;
  readonly evidence?: Evidence;
  readonly verdict?: FinalVerdict;
  /** A test that accepts more candidates, to continue with since this result is still undecided. */
  readonly relaxedTest?: InterestingnessTest;
}

/** Decides whether a validated candidate shows the bug. */
export interface InterestingnessTest {
  readonly retestPolicy: RetestPolicy;
  readonly driverRuns: number;
  /** What the case file of a result says about devices. */
  readonly sides: Pick<Case, "bad" | "good" | "expect">;
  readonly gpuUse?: ValidationRules["gpuUse"];
  /** The fast test, for every candidate. */
  test(candidate: ValidatedCase, signal?: AbortSignal): Promise<Reproduction | Uninteresting>;
  /** The thorough test, for checkpoints. A failure makes the retest policy stricter. */
  confirm(candidate: ValidatedCase, signal?: AbortSignal): Promise<boolean>;
  /** The test of the result, in a fresh process. A failure makes the retest policy stricter. */
  finalCheck(candidate: ValidatedCase, signal?: AbortSignal): Promise<FinalCheck | undefined>;
  /** Whether a single run shows the bug. */
  runOnce(candidate: ValidatedCase, fresh: boolean, signal?: AbortSignal): Promise<boolean>;
  /** Whether the device runs a trivial kernel. Absent if no device is open. */
  isDeviceHealthy?(fresh: boolean, signal?: AbortSignal): Promise<boolean>;
}

export function referenceRunOf({ referenceRun }: ValidatedCase): ReferenceRun {
  if (!referenceRun) throw new Error("A candidate reached a device before the reference ran it.");
  return referenceRun;
}
