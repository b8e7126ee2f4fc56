// Runs a part of a launch: some work-groups in a row, on the launch's inputs, as if there were no others.
import { describeSource } from "../bounds/causes.js";
import type { ErrorSource } from "../error-source.js";
import type { GroupOrder } from "../group-order.js";
import type { FinishedRun, Launcher } from "../launcher.js";
import { eachRange, type Ranges, unionOf } from "../ranges.js";
import type { ReferenceResult } from "../result.js";
import { planOf, type RunSpec, type RunSummary, summarize } from "../run-summary.js";
import type { Allocation } from "../runtime/allocation.js";
import { BlockedLoop, Faulted, isExhaustion, Unchecked } from "../runtime/faults.js";
import { OutputMemory } from "./output-memory.js";
import type { Span } from "./partition.js";
import { type ContendedPart, SharedContention } from "./shared-contention.js";

/** What a part did to one output. */
export interface Footprint {
  /** Those of the part's summary: what was written, or only tainted. */
  readonly changed: Ranges;
  readonly written: Ranges;
  /** What no other part may change, and what none may read either. A lane claims its whole vector. */
  readonly reads: Ranges;
  readonly writes: Ranges;
  /** In a bounds run, why a work-item might have written elsewhere. */
  readonly wildWrite?: ErrorSource;
}

export interface Part extends Span {
  /** The steps that were spent before its last group started. */
  readonly lastStart: number;
  /** Undefined for an output that the kernel cannot write. */
  readonly footprints: readonly (Footprint | undefined)[];
  /**
   * `dependent`: other groups may depend on it, or it on them, in a way that its footprints do not show.
   * `contended`: it has found a contended site that was not known.
   */
  readonly ending:
    | { readonly status: "ok"; readonly summary: RunSummary }
    | { readonly status: "dependent" }
    | { readonly status: "contended" }
    | Exclude<ReferenceResult, { status: "ok" }>;
}

export class PartRunner {
  private readonly contention: SharedContention;
  private readonly memories: OutputMemory[] = [];

  constructor(
    private readonly launcher: Launcher,
    private readonly order: GroupOrder,
  ) {
    this.contention = new SharedContention(launcher.contention);
    launcher.tiers.assumeLong();
  }

  /** The parts to come start with the contended sites that these find. */
  assumeContention(parts: readonly ContendedPart[]): void {
    this.contention.update(parts, ({ spec, span, budget }) => this.runOnce(spec, span, budget));
  }

  /** No group starts once `budget` steps are spent. */
  run(spec: RunSpec, span: Span, budget = Infinity): Part {
    const part = this.runOnce(spec, span, budget);
    const isContended = this.contention.restore() && part.ending.status !== "dependent";
    return isContended ? { ...part, ending: { status: "contended" } } : part;
  }

  private runOnce(spec: RunSpec, { start, end }: Span, budget: number): Part {
    let [started, lastStart] = [undefined as StartedPart | undefined, 0];
    function* withinBudget(groups: Iterable<number>): Generator<number> {
      for (const group of groups) {
        const steps = started?.run.steps ?? 0;
        if (steps >= budget) return;
        lastStart = steps;
        yield group;
      }
    }
    const onStart = (run: FinishedRun): void => {
      started = this.prepare(run);
    };
    const stop = stopOf(() =>
      this.launcher.launch(() => ({ ...planOf(spec, withinBudget(this.order.slice(start, end))), onStart })),
    );
    if (!started || stop?.status === "dependent" || isDependent(started, stop !== undefined))
      return { start, end, lastStart, footprints: [], ending: { status: "dependent" } };
    const footprints = footprintsOf(started);
    const changed = footprints.map((footprint) => footprint?.changed ?? []);
    const { outputs } = started;
    // An open branch changes bytes with no access.
    for (const [index, { lazyCopy }] of outputs.entries())
      eachRange(changed[index], (from, to) => lazyCopy?.prepare(from, to - from));
    const shadows = outputs.map(({ shadow }) => shadow);
    const ending = stop ?? { status: "ok", summary: summarize(started, spec, changed) };
    if (!stop)
      for (const [index, block] of outputs.entries())
        this.memories[index].restore(block, shadows[index], changed[index]);
    return { start, end, lastStart, footprints, ending };
  }

  private prepare({ run, outputs }: FinishedRun): StartedPart {
    outputs.forEach((block, index) => {
      block.causeRanges = [];
      this.memories[index] ??= new OutputMemory();
      this.memories[index].lendTo(block, run);
    });
    return { run, outputs, areWritable: outputs.map((block) => block.accesses !== undefined) };
  }
}

interface StartedPart extends FinishedRun {
  /** For each output, whether the kernel may write it. */
  readonly areWritable: readonly boolean[];
}

function stopOf(launch: () => void): Exclude<Part["ending"], { status: "ok" | "contended" }> | undefined {
  try {
    return void launch();
  } catch (error) {
    if (error instanceof BlockedLoop || isExhaustion(error)) return { status: "dependent" };
    if (error instanceof Faulted) return { status: "fault", fault: error.fault };
    if (error instanceof Unchecked) return { status: "unchecked", cause: error.why, message: error.message };
    throw error;
  }
}

function isDependent({ run, outputs, areWritable }: StartedPart, hasStopped: boolean): boolean {
  const isUntracked = (block: Allocation, index: number): boolean =>
    !areWritable[index] && Boolean(block.accesses || block.causeRanges?.length);
  // A release or an acquire in any earlier group can make a race none.
  const mayBeOrdered =
    (hasStopped || run.toleratedFaults.has("data-race")) && run.groups.some((group) => group.branchedOnAtomic);
  return (
    mayBeOrdered ||
    run.shared.some((block) => block.space !== "local" && !block.output) ||
    outputs.some((block, index) => block.wholeTaint || block.accesses?.hasAtomics || isUntracked(block, index))
  );
}

function footprintsOf({ run, outputs }: FinishedRun): (Footprint | undefined)[] {
  return outputs.map((block) => {
    if (!block.accesses) return undefined;
    const { widestVector: unit } = block.accesses;
    const widened = (ranges: Uint32Array) =>
      unit === 1 ? ranges : ranges.map((byte, at) => unit * (at % 2 ? Math.ceil : Math.floor)(byte / unit));
    const written = Uint32Array.from(block.accesses.rangesOf("write"));
    const changed = unionOf(written, block.causeRanges ?? []);
    const reads = widened(Uint32Array.from(block.accesses.rangesOf("read")));
    const source = run.choices.writes?.wildWriteOf(block)?.source;
    return { changed, written, reads, writes: widened(changed), wildWrite: source && describeSource(source) };
  });
}
