import type { Launch } from "../case/case.js";
import type { Outcome } from "../device/device.js";
import type { Dialect } from "../ir/analysis.js";
import type { Expectation } from "./comparison-types.js";
import type { OpenDevice } from "./open-sides.js";
import type { CheckOptions, ExternalCheck, ParsedLaunch, SideInfo } from "./verdict-types.js";

/** What a language allows its drivers, and its tools. A reason is a clause, and undefined where there is none. */
export interface LanguageChecks {
  /** The build option that makes the default good side. If it is empty, that side is the reference. */
  readonly unoptimizedOption: string;
  /** The build option that demands more accuracy, and so binds only the side that has it. */
  readonly strictOption: string;
  /** A launch that no working device gets wrong. It leaves this value in its one buffer, an `int`. */
  trivialLaunch(value: number): Launch;
  /** What tells one refusal from another in a log, where that is more than its first error. */
  refusalMessage?(log: string): string;
  keepsSignedZeros(options: string): boolean;
  /** How the text that a launch printed may be compared. */
  printedTextMode(parsed: ParsedLaunch, stdout: string): Expectation["text"];
  usesSubGroups(parsed: ParsedLaunch): boolean;
  /** `possible`: the kernel can observe the size. `certain`: it may not run at another. */
  groupSizeDependence(parsed: ParsedLaunch): "none" | "possible" | "certain";
  /**
   * The driver's values of the macros that the source depends on. Undefined if there are none. `next` is asked for the
   * same names meanwhile, to have them in its cache.
   */
  predefinedMacros(
    device: OpenDevice,
    launch: Launch,
    next?: OpenDevice,
  ): Promise<ReadonlyMap<string, string> | undefined>;
  /** Why the same text means something else in the other dialect. */
  dialectDifference(parsed: ParsedLaunch, other: Dialect): string | undefined;
  /** A feature that the kernel uses and the device does not report. */
  missingFeature(parsed: ParsedLaunch, info: SideInfo): string | undefined;
  /** What the launch needs beyond what the device reports, if that accounts for the outcome. */
  unmetNeed(outcome: Outcome, parsed: ParsedLaunch, info?: SideInfo): string | undefined;
  /** Why a correct driver may give this outcome: an unmet need, or a kernel that it need not accept. */
  allowedFailure(outcome: Outcome, parsed: ParsedLaunch, info?: SideInfo): string | undefined;
  /** Undefined where the compiler is not installed. */
  checkWithCompiler(parsed: ParsedLaunch, signal?: AbortSignal): Promise<ExternalCheck | undefined>;
  createSimulator(options: Pick<CheckOptions, "oclgrind" | "jobs">): Simulator;
}

/** A simulator that detects undefined behaviour. */
export interface Simulator {
  /** Starts it now, so that its first check need not wait. */
  warm(): void;
  /** Undefined where it is not installed or not wanted. It objects too if its output is not the expected one. */
  check(parsed: ParsedLaunch, expectation?: Expectation, signal?: AbortSignal): Promise<ExternalCheck | undefined>;
  close(): Promise<void>;
}

/** The one message of a simulator that names no fault. */
export const OTHER_VALUES = "it computes other values";
