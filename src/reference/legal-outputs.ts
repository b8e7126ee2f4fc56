// What else a correct driver may give: error bounds from one run, and samples from more where those are wide.
import type { Output } from "../device/device.js";
import type { BufferBounds, DefinedResult, FaultKind } from "./result.js";
import type { Runner, RunSpec, RunSummary, WholeRun } from "./run-summary.js";
import { otherPolicies } from "./runtime/choices.js";
import { Faulted, Unchecked, where } from "./runtime/faults.js";
import type { TaintReason } from "./runtime/values.js";

/** Other rounding may cause these. What they reach is then not compared. */
const ROUNDING_FAULTS: readonly FaultKind[] = ["division-by-zero", "conversion-range", "builtin-domain"];
/** How much longer than the first run another may take. */
const MOST_GROWTH = 4;
/** Runs with random choices. A long run makes so many choices that few are needed to show the spread. */
const DRAWS = { short: 6, long: 4 };
const SHORT_RUN = 2000;

export type LegalOutputs = Pick<DefinedResult, "alternatives"> &
  Partial<Pick<DefinedResult, "bounds" | "stored" | "stdoutUnbounded" | "hasUntriedChoices">>;

/** What is not compared, and why. */
export interface Ignored {
  readonly masks: (Uint8Array | undefined)[];
  readonly reasons: Set<TaintReason>;
  stdout: boolean;
}

/** What is tainted in any sample is added to `ignored`. `known` is a bounds run that has been made already, and may be `first`. */
export function legalOutputsOf(
  runner: Runner,
  first: WholeRun,
  ignored: Ignored,
  skipSamples = false,
  known?: RunSummary,
): LegalOutputs {
  const { choices, steps, stdout } = first;
  const policies = otherPolicies(choices, steps < SHORT_RUN ? DRAWS.short : DRAWS.long);
  if (policies.length === 0 && known !== first) return { alternatives: [] };
  const outputOf = (run: RunSummary): Output => ({
    buffers: run.outputs.map(({ bytes }, index) => deduplicated(bytes, first.outputs[index].bytes)),
    stdout: run.stdout,
  });
  const samples = (): Output[] =>
    policies.map((policy) => outputOf(ignoreAlso(rerun(runner, first, { policy }), ignored)));
  const bounded = known?.groups === first.groups ? known : boundsRun(runner, first, "find");
  if (!bounded) {
    const buffers = first.outputs.map(({ bytes }, index) => first.clearWritten[index] && withNoBound(bytes));
    return {
      bounds: { buffers, sources: [] },
      alternatives: samples(),
      stdoutUnbounded: stdout !== "" && !ignored.stdout,
    };
  }
  const stdoutUnbounded = bounded.ignoreStdout && !ignored.stdout;
  const isWide = bounded.tests.open || choices.failure || stdoutUnbounded || !bounded.areNarrow;
  const bounds = { buffers: bounded.outputs.map((output) => output.bounds), sources: bounded.sources };
  const found = { bounds, stored: bounded.outputs.map(({ stored }) => stored), stdoutUnbounded };
  if (isWide && skipSamples) return { ...found, alternatives: [], hasUntriedChoices: true };
  const flipped = bounded.tests.narrow ? boundsRun(runner, first, "flip") : undefined;
  const texts = Object.values(bounded.text).filter((text) => text !== stdout);
  return {
    ...found,
    alternatives: [
      ...(isWide ? samples() : []),
      ...(flipped ? [outputOf(flipped)] : []),
      ...texts.map((text) => ({ ...outputOf(first), stdout: text })),
    ],
  };
}

function rerun(runner: Runner, { groups, steps }: RunSummary, how: Pick<RunSpec, "policy" | "bounds">): RunSummary {
  try {
    const run = runner({
      ...how,
      groups,
      maxSteps: MOST_GROWTH * steps + 10_000,
      alsoAllow: ROUNDING_FAULTS,
      isRerun: true,
    });
    if (run.groups === groups) return run;
    throw new Unchecked("steps", "under other legal rounding, the kernel runs far longer");
  } catch (error) {
    if (!(error instanceof Faulted)) throw error;
    throw new Unchecked("unsupported", `${where(error.fault)}: only under other legal rounding, ${error.message}`);
  }
}

/** Undefined if a barrier depends on an open test, or if a flipped test leads to a fault. */
function boundsRun(runner: Runner, first: RunSummary, bounds: RunSpec["bounds"]): RunSummary | undefined {
  try {
    return rerun(runner, first, { bounds });
  } catch (error) {
    if (error instanceof Unchecked) return undefined;
    throw error;
  }
}

function withNoBound(bytes: Uint8Array): BufferBounds {
  const [low, high] = [new Uint8Array(bytes), new Uint8Array(bytes)];
  return { low, high, unbounded: new Uint8Array(bytes.length).fill(1), source: new Uint16Array(bytes.length) };
}

function ignoreAlso(sample: RunSummary, ignored: Ignored): RunSummary {
  sample.outputs.forEach(({ ignoreMask }, index) => {
    ignored.masks[index] = union(ignored.masks[index], ignoreMask);
  });
  ignored.stdout ||= sample.ignoreStdout;
  for (const reason of sample.taintReasons) ignored.reasons.add(reason === "allowed" ? "rounding" : reason);
  return sample;
}

/** Changes the first mask. */
export function union(mask: Uint8Array | undefined, other: Uint8Array | undefined): Uint8Array | undefined {
  if (!mask || !other) return mask ?? other;
  for (let at = 0; at < mask.length; at++) mask[at] |= other[at];
  return mask;
}

function deduplicated(bytes: Uint8Array, usual: Uint8Array): Uint8Array {
  return bytes === usual || Buffer.compare(bytes, usual) === 0 ? usual : bytes;
}
