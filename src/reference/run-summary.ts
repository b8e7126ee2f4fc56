// What a run is asked for and what it leaves, as data. The answer is made from these, wherever the work-groups ran.
import { describeSource, ErrorCauses, type SiteSource } from "./bounds/causes.js";
import { boundsOf } from "./bounds/output-bounds.js";
import { clearWritten, OutputWrites } from "./bounds/output-writes.js";
import type { ErrorSource } from "./error-source.js";
import type { FinishedRun, RunPlan } from "./launcher.js";
import { pack, type Ranges } from "./ranges.js";
import type { BufferBounds, Fault, FaultKind } from "./result.js";
import type { Allocation } from "./runtime/allocation.js";
import type { ChoicePolicy, Choices } from "./runtime/choices.js";
import { unsupported } from "./runtime/faults.js";
import type { TaintReason } from "./runtime/values.js";

export interface RunSpec {
  /** How many work-groups to run at most, from the start of their order. */
  readonly groups: number;
  readonly maxSteps: number;
  readonly policy?: Omit<ChoicePolicy, "bounds">;
  /** Makes it a bounds run. With `flip`, narrow open tests go the other way, and only its bytes and text count. */
  readonly bounds?: "find" | "flip";
  /** The run that follows this one, unless its bounds are complete. */
  readonly ifIncomplete?: RunSpec;
  readonly alsoAllow?: readonly FaultKind[];
  /** An earlier run has found no fault in these groups. */
  readonly isRerun?: boolean;
}

export interface OutputSummary {
  /** The input itself, if nothing was written. */
  readonly bytes: Uint8Array;
  readonly ignoreMask?: Uint8Array;
  readonly stored?: Uint8Array;
  readonly bounds?: BufferBounds;
}

export interface RunSummary {
  readonly groups: number;
  readonly steps: number;
  readonly stdout: string;
  readonly ignoreStdout: boolean;
  /** Why the text is not known, and why it or any buffer is not. */
  readonly textReasons: readonly TaintReason[];
  readonly taintReasons: readonly TaintReason[];
  readonly toleratedFaults: readonly Fault[];
  readonly unknown?: string;
  readonly choices: Choices["seen"];
  readonly outputs: readonly OutputSummary[];
  /** The rest is empty but in a bounds run. */
  readonly tests: ErrorCauses["seen"];
  readonly text: OutputWrites["text"];
  readonly sources: readonly ErrorSource[];
  readonly areNarrow: boolean;
  /**
   * A run without bounds would add nothing: all outputs and text have a bound, no value without one has decided
   * anything, and no fault was tolerated. A fault on an inexact value counts as tolerated.
   */
  readonly areComplete: boolean;
}

export interface WholeRun extends RunSummary {
  /** For each output that the kernel may write, what sets a mask to zero where a plain store was the only change. */
  readonly clearWritten: readonly (((mask: Uint8Array) => void) | undefined)[];
}

/** Throws `Faulted` or `Unchecked` if the run does not end well. */
export type Runner = (spec: RunSpec) => WholeRun;

export function planOf({ maxSteps, policy, bounds, alsoAllow, isRerun }: RunSpec, groups: Iterable<number>): RunPlan {
  if (!bounds) return { groups, maxSteps, alsoAllow, policy };
  const state = { causes: new ErrorCauses(bounds === "flip"), writes: new OutputWrites() };
  return { groups, maxSteps, alsoAllow, policy: { bounds: state }, skipsRaces: isRerun };
}

/** With `ranges` for each output, its arrays hold only those bytes. It consumes the shadows. */
export function summarize({ run, outputs }: FinishedRun, spec: RunSpec, ranges?: readonly Ranges[]): RunSummary {
  const { seen, causes, writes } = run.choices;
  const taintReasons = new Set(run.taintReasons);
  const sources = new Map<SiteSource, number>();
  let areNarrow = true;
  let areComplete = !run.hasUsedTaint && !run.ignoreStdout && !run.unknownConstruct && run.toleratedFaults.size === 0;
  const summaryOf = (block: Allocation, index: number): OutputSummary => {
    const own = ranges?.[index];
    const select = (whole: Uint8Array) => (own ? pack(whole, own) : whole);
    const found = writes && spec.bounds === "find" ? boundsOf(block, writes, sources, own) : undefined;
    areNarrow &&= found?.areNarrow ?? true;
    areComplete &&= found?.areComplete ?? true;
    block.shadow = spec.bounds ? undefined : block.shadow && select(block.shadow);
    const ignoreMask = spec.bounds ? undefined : block.takeIgnoreMask(taintReasons);
    return {
      bytes: select(block.bytes),
      ignoreMask,
      stored: found?.stored ?? (block.stored && select(block.stored)),
      bounds: found?.bounds,
    };
  };
  return {
    outputs: outputs.map(summaryOf),
    groups: run.groups.length,
    steps: run.steps,
    stdout: run.stdout,
    ignoreStdout: run.ignoreStdout,
    textReasons: [...run.taintReasons],
    taintReasons: [...taintReasons],
    toleratedFaults: [...run.toleratedFaults.values()],
    unknown: run.unknownConstruct && unsupported(run.unknownConstruct).message,
    choices: seen,
    tests: causes?.seen ?? { open: false, narrow: false },
    text: writes?.text ?? { low: "", high: "" },
    sources: [...sources.keys()].map(describeSource),
    areNarrow,
    areComplete,
  };
}

export function wholeRunOf(finished: FinishedRun, spec: RunSpec): WholeRun {
  const clearers = finished.outputs.map((block) => block.accesses && ((mask: Uint8Array) => clearWritten(block, mask)));
  return { ...summarize(finished, spec), clearWritten: clearers };
}
