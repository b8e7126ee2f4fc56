// The options and the results of a check.
import type { Launch, Side } from "../case/case.js";
import type { Device, DeviceInfo, Outcome, Stage } from "../device/device.js";
import type { Analysis, Problem } from "../ir/analysis.js";
import type { Fault, FaultKind } from "../reference/result.js";
import type { Comparison, Expectation, Layout } from "./comparison-types.js";
import type { LanguageChecks } from "./language-checks.js";
import type { Explanation } from "./legal-difference-types.js";
import type { RepairOutcome } from "./repair-result.js";

/** A device's name, a side as a case file has it, or the caller's own Device, alone or with build options. */
export type SideChoice = string | Side | Device | { readonly device: Device; readonly options?: string };

export interface CheckOptions {
  /** Replaces both of the case's sides: this one as it is, against itself with `-cl-opt-disable`. */
  readonly device?: SideChoice;
  /** Each replaces one side. With no good side anywhere, it is the bad one with `-cl-opt-disable`. */
  readonly bad?: SideChoice;
  readonly good?: SideChoice;
  /** How many launches may run at once. */
  readonly jobs?: number;
  /** Faults of the kernel to note and carry on from. */
  readonly allow?: readonly FaultKind[];
  /** Floats this close, relatively or absolutely, count as equal, beyond what the specification allows. */
  readonly tolerance?: number;
  /** The error, in ULPs, to assume for what the specification gives no bound. */
  readonly unboundedUlps?: number;
  /** A crash or a refusal counts only if its log matches. */
  readonly match?: RegExp | string;
  /** Seconds after which a build or a launch counts as hung. */
  readonly timeout?: number;
  /** Run the bad side exactly this often. */
  readonly runs?: number;
  /** `false`, or the variable `CLSHRINK_NO_OCLGRIND`, leaves Oclgrind out. */
  readonly oclgrind?: boolean;
  readonly signal?: AbortSignal;
}

interface MaybeUndecided {
  /** Nothing shows that the output is wrong: it only differs. */
  readonly undecided?: true;
}

export type Symptom =
  /** `significant`: an integer is wrong, or a float by more than 0.001 both relatively and absolutely. */
  | ({
      readonly kind: "wrong-values";
      readonly values: "integers" | "floats";
      readonly significant: boolean;
    } & MaybeUndecided)
  | ({ readonly kind: "wrong-printf" } & MaybeUndecided)
  | { readonly kind: "crash"; readonly stage: Stage; readonly signal: string }
  /** `message` is the log's first error, without its place and names. */
  | { readonly kind: "refusal"; readonly stage: Stage; readonly error: string; readonly message: string }
  | { readonly kind: "hang"; readonly stage: Stage; readonly limit: "time" | "memory" };

/** One launch on one side, compared with the expected output. */
export interface SideResult extends Comparison {
  readonly outcome: Outcome;
  /** Absent if the side did nothing wrong. */
  readonly symptom?: Symptom;
  /** Why the driver need not run the kernel, as a clause. */
  readonly refusalReason?: string;
}

export interface ExternalCheck {
  readonly tool: "Oclgrind" | "clang";
  readonly result: "clean" | "objects" | "no answer";
  readonly message?: string;
}

/** The grounds for calling a kernel well defined. */
export interface Evidence {
  /** The work-groups that the reference ran. */
  readonly coverage?: { readonly groups: number; readonly of: number };
  /** Why the reference could not check all of the kernel, if it could not. */
  readonly unchecked?: string;
  /** Allowed faults, and unspecified values that did no harm. */
  readonly toleratedFaults: readonly Fault[];
  /** Compiler warnings that would weaken a bug report. */
  readonly warnings: readonly Problem[];
  /** From the tools that were run and are installed. */
  readonly externalChecks: readonly ExternalCheck[];
}

export interface Rate {
  readonly failures: number;
  readonly runs: number;
}

/** What a side was seen to do. */
interface Observation {
  readonly wrong: "bad" | "good" | "both";
  /** That of the bad side, unless only the good side is wrong. So are `result` and `rate`. */
  readonly symptom: Symptom;
  readonly result: SideResult;
  readonly rate: Rate;
}

export type Verdict =
  | ({ readonly verdict: "driver-bug" } & Observation)
  /** The reference could not check the kernel, or could not bound the output. `reason` says why, as a clause. */
  | ({ readonly verdict: "undecided"; readonly reason: string } & Observation)
  | { readonly verdict: "kernel-fault"; readonly fault: Fault }
  /** `reason` says, as a clause, why a side did not run, or how the source means something else to each. */
  | { readonly verdict: "legal-difference" | "agree"; readonly rate: Rate; readonly reason?: string };

export type CheckResult = Verdict & {
  /** The verdict in one sentence. */
  readonly summary: string;
  readonly sides: { readonly bad: Side; readonly good: Side };
  /** Both are absent after a kernel's fault. */
  readonly results?: { readonly bad: SideResult; readonly good: SideResult };
  readonly expectation?: Expectation;
  readonly evidence: Evidence;
  /** For a legal difference, with the option `explain`. */
  readonly explanation?: Explanation;
  /** What else the user should know, in sentences. */
  readonly notes: readonly string[];
} & RepairOutcome;

/** A launch whose source has been read as the bad side reads it. */
export interface ParsedLaunch {
  readonly launch: Launch;
  readonly analysis: Analysis;
  /** The text after preprocessing. */
  readonly text: string;
  /** The text of each file read, by its name in Places. */
  readonly files: ReadonlyMap<string, string>;
  readonly checks: LanguageChecks;
}

/** A device's report, and what else a side's outcome depends on. */
export interface SideInfo extends DeviceInfo {
  /** The side's own build options. */
  readonly options?: string;
  /** The size at which the reference runs the case for this side. The driver may choose another for a variant. */
  readonly subGroupSize?: number;
}

/** A side whose device is open. */
export interface OpenSide {
  readonly side: Side;
  readonly device: Device;
  readonly info?: DeviceInfo;
}

export interface CheckRunOptions {
  /** Use processes that have run nothing before. */
  readonly fresh?: boolean;
  /** `fresh` is for the bad side alone. */
  readonly goodMayBeWarm?: boolean;
  /** Run the bad side exactly this often. */
  readonly runs?: number;
  /** A difference is likely, so the error bounds are found while the drivers work. */
  readonly expectsDifference?: boolean;
  /** Run Oclgrind and clang too, or take these results of theirs for the same launch. */
  readonly externalChecks?: boolean | readonly ExternalCheck[];
  readonly signal?: AbortSignal;
}

export interface RunResult {
  /** `fault` and `unchecked` come from the reference only. */
  readonly outcome:
    | Outcome
    | { readonly status: "fault"; readonly fault: Fault }
    | { readonly status: "unchecked"; readonly message: string };
  readonly side: Side;
  /** One for each of the outcome's buffers. */
  readonly layouts: readonly Layout[];
  readonly notes: readonly string[];
}
