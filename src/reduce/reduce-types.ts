// The options, the progress events and the result of `reduce`.
import type { Case, Launch } from "../case/case.js";
import type { Program } from "../ir/tree.js";
import type { Difference } from "../oracle/comparison-types.js";
import type { ExplainOptions } from "../oracle/legal-difference-types.js";
import type { AppliedRepair } from "../oracle/repair-result.js";
import type { Origin } from "../oracle/result-folder-files.js";
import type { CheckOptions, CheckResult, Evidence, Rate, Symptom } from "../oracle/verdict-types.js";
import type { ListedFault } from "../reference/runtime/fault-list.js";
import type { FinalVerdict } from "./run/derive-verdict.js";

/** A kernel's file with no launch. Only the user's own test can reduce it. */
export type BareSource = Pick<Launch, "source" | "file" | "folder"> & { readonly options?: string };

/** Whether a candidate still shows the bug. It is called again before an earlier call has ended. */
export type Predicate = (candidate: Case, signal?: AbortSignal) => boolean | Promise<boolean>;

export interface ReduceOptions extends Omit<CheckOptions, "runs">, ExplainOptions {
  /** Reduce a legal difference too. The result is for the kernel's author, not for a vendor. */
  readonly legalDifference?: boolean;
  /** The folder that always holds the best result, and lets the same call resume. */
  readonly output?: string;
  /** Where the case was loaded from, for the report. */
  readonly casePath?: string;
  readonly seed?: number;
  /** Give variables and functions short names. */
  readonly rename?: boolean;
  /** Seconds for the whole call. The search ends early enough for the final check, which always runs. */
  readonly maxTime?: number;
  /** Seconds to wait for a device that has failed or a disk that is full. */
  readonly recoveryTimeout?: number;
  /** The interestingness test, in place of the two sides: the path of a C-Reduce style script, or a function. */
  readonly test?: string | Predicate;
  /** Also send a `rejected` event for each candidate that is refused. */
  readonly verbose?: boolean;
  readonly onProgress?: (event: Progress) => void;
}

export type Progress = { readonly seconds: number } & (
  | { readonly kind: "checked"; readonly check: CheckResult }
  | { readonly kind: "test"; readonly pass: string; readonly tests: number; readonly driverRuns: number }
  | { readonly kind: "best"; readonly tokens: number; readonly source: string }
  | { readonly kind: "rejected"; readonly passes: readonly string[]; readonly reason: string }
  | { readonly kind: "final-check" }
  | { readonly kind: "note"; readonly message: string }
);

export interface PassStatistics {
  /** It stays the same between releases. */
  readonly name: string;
  readonly title: string;
  readonly tests: number;
  readonly driverTests: number;
  readonly successes: number;
  readonly tokensRemoved: number;
  readonly seconds: number;
}

/** Times and counts include those of the runs that this one resumed. There is no verdict with the user's own test. */
export interface Reduction extends Partial<FinalVerdict> {
  readonly status: "reduced";
  readonly case: Case;
  /** The tree that the source was printed from, with its Places in the original. Absent if text was reduced. */
  readonly program?: Program;
  readonly origin: Origin;
  /** The faults of the original, and what was changed in it before it was reduced. */
  readonly faults?: readonly ListedFault[];
  readonly repairs?: readonly AppliedRepair[];
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  readonly seconds: number;
  /** The programs that a real driver built, on either side. Calls of the user's own test count as one each. */
  readonly driverRuns: number;
  readonly passes: readonly PassStatistics[];
  readonly history: readonly { readonly seconds: number; readonly tokens: number }[];
  /** Absent with the user's own test, and for a legal difference or a fault. */
  readonly symptom?: Symptom;
  readonly differences: readonly Difference[];
  readonly evidence: Evidence;
  readonly rate: Rate;
  /** Why the search ended before its fixed point. The same call then resumes it. */
  readonly stopped?: "max-time" | "aborted" | "device";
  /** Whether the result passed the final check in a fresh process. An abort leaves no time for it. */
  readonly confirmed: boolean;
  readonly notes: readonly string[];
}

export type ReduceResult =
  | Reduction
  /** There is no driver bug to reduce. */
  | { readonly status: Exclude<CheckResult["verdict"], "driver-bug">; readonly check: CheckResult };
