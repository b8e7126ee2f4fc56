import type { Output } from "../device/device.js";
import { MASK, type ReferenceResult } from "../reference/result.js";
import { compare } from "./compare.js";
import type { Comparison, Difference, Expectation } from "./comparison-types.js";
import { guessGroups } from "./guess-writing-groups.js";
import { isPartial, type RunScope, type SideModel } from "./side-model.js";
import type { ParsedLaunch } from "./verdict-types.js";

/** Steps for a first look at a launch, and the most that we wait for on one thread. */
export const FIRST_STEPS = 4_000_000;
export const MOST_STEPS = 256_000_000;
/** All that we are willing to wait for, on all cores. */
export const WHOLE_LAUNCH: RunScope = { maxSteps: MOST_STEPS, stepsArePerThread: true };
const GROWTH = 4;

type Position = Pick<Difference, "argument" | "byte">;
export type ComparedRun = { readonly run: ReferenceRun; readonly comparison?: Comparison };

/** The reference's result for one launch. It never changes: a refinement is another run, which is made once. */
export class ReferenceRun {
  /** Absent unless the reference ran the launch to its end. */
  readonly expectation?: Expectation;
  private readonly refined: { bounds?: Promise<ReferenceRun>; samples?: Promise<ReferenceRun> } = {};
  private readonly coverings: Record<string, Promise<ReferenceRun>> = {};

  private constructor(
    private readonly model: SideModel,
    readonly parsed: ParsedLaunch,
    readonly result: ReferenceResult,
    readonly scope: RunScope,
  ) {
    this.expectation = result.status === "ok" ? model.expect(parsed, result) : undefined;
  }

  static async open(
    model: SideModel,
    parsed: ParsedLaunch,
    scope: RunScope,
    signal?: AbortSignal,
  ): Promise<ReferenceRun> {
    return new ReferenceRun(model, parsed, await model.interpret(parsed, { ...scope, once: true }, signal), scope);
  }

  /** For a launch of unknown length: more steps are spent until at least one work-group has ended. */
  static async openWithEnoughSteps(
    model: SideModel,
    parsed: ParsedLaunch,
    signal?: AbortSignal,
  ): Promise<ReferenceRun> {
    const open = (scope: RunScope) => ReferenceRun.open(model, parsed, scope, signal);
    const short = await open({ maxSteps: FIRST_STEPS });
    if (short.result.status !== "unchecked" || short.result.cause !== "steps") return short;
    const oneGroup = await open({ maxSteps: MOST_STEPS, groups: { first: [0], only: true } });
    if (oneGroup.result.status !== "ok" || !oneGroup.partial) return oneGroup;
    // The other groups get as many steps as the first one took, a few times over.
    return open({ maxSteps: Math.min(MOST_STEPS, GROWTH * oneGroup.result.steps) });
  }

  get partial(): boolean {
    return this.result.status === "ok" && isPartial(this.result);
  }

  /** The steps of the whole launch, estimated if only part of it ran. */
  get estimatedSteps(): number | undefined {
    if (this.result.status !== "ok") return undefined;
    const { steps, coverage } = this.result;
    return (steps * coverage.of) / Math.max(1, coverage.groups);
  }

  /** With the error bounds, and samples of other legal outputs. These runs may yet show a fault. */
  async withAlternatives(signal?: AbortSignal): Promise<ReferenceRun> {
    if (this.result.status !== "ok" || !this.result.hasUntriedChoices) return this;
    this.refined.samples ??= this.rerun(this.scope, {}, signal);
    return this.refined.samples;
  }

  /** With the error bounds. Samples take several runs more, so where those are needed it leaves them out. */
  async withBounds(signal?: AbortSignal): Promise<ReferenceRun> {
    if (this.result.status !== "ok" || !this.result.hasUntriedChoices || this.expectation?.bounds) return this;
    this.refined.bounds ??= this.refined.samples ?? this.rerun(this.scope, { skipSamples: true }, signal);
    return this.refined.bounds;
  }

  /** The launch anew, in any scope. */
  async rerun(scope: RunScope, depth: Pick<RunScope, "once" | "skipSamples">, signal?: AbortSignal) {
    const { model, parsed, estimatedSteps: expectedSteps } = this;
    const result = await model.interpret(parsed, { ...scope, ...depth, expectedSteps }, signal);
    return new ReferenceRun(model, parsed, result, scope);
  }

  /** `run` is refined as far as this output needs. No `comparison` if it has nothing to compare with. */
  async compare(output: Output, quick: boolean, signal?: AbortSignal): Promise<ComparedRun> {
    const { result, expectation } = this;
    if (result.status !== "ok" || !expectation) return { run: this };
    const isFinal = !result.hasUntriedChoices;
    const comparison = compare(expectation, output, isFinal || (expectation.bounds && !quick) ? quick : "first");
    const isLegal = comparison.differing === 0 && !comparison.printed;
    if (isFinal || comparison.identical || (isLegal && (quick || expectation.bounds))) return { run: this, comparison };
    // Most outputs are legal by their bounds alone.
    const needsSamples = expectation.bounds || result.steps <= FIRST_STEPS / 2;
    const refined = await (needsSamples ? this.withAlternatives(signal) : this.withBounds(signal));
    return refined.compare(output, quick, signal);
  }

  /** A quick `compare` that takes no samples, so more stays undecided. It is not for a verdict. */
  async compareByBounds(output: Output, signal?: AbortSignal): Promise<ComparedRun> {
    const first = this.expectation && compare(this.expectation, output, "first");
    if (!first?.differing) return this.compare(output, true, signal);
    const run = await this.withBounds(signal);
    return { run, comparison: run.expectation && compare(run.expectation, output, true) };
  }

  /** A run of other and ever more work-groups, up to `mostSteps`, until one of them has written this scalar. */
  covering(wrong: Position, mostSteps: number, signal?: AbortSignal): Promise<ReferenceRun> {
    const key = `${wrong.argument} ${wrong.byte} ${mostSteps}`;
    this.coverings[key] ??= this.searchGroups(wrong, mostSteps, signal);
    return this.coverings[key];
  }

  covers({ argument, byte }: Position): boolean {
    if (!this.partial || !this.expectation) return true;
    const buffer = this.expectation.layouts.findIndex((layout) => layout.argument === argument);
    return !((this.expectation.ignoreMask[buffer]?.[byte] ?? 0) & MASK.anything);
  }

  private async searchGroups(wrong: Position, mostSteps: number, signal?: AbortSignal): Promise<ReferenceRun> {
    let run: ReferenceRun = this;
    for (let maxSteps = this.scope.maxSteps, reach = 1; maxSteps <= mostSteps; maxSteps *= GROWTH, reach *= 16) {
      const layout = run.expectation?.layouts.find(({ argument }) => argument === wrong.argument);
      if (run.result.status !== "ok" || !layout || run.covers(wrong)) break;
      const first = guessGroups(this.parsed.launch, run.result.coverage.of, layout, wrong, reach);
      run = await ReferenceRun.open(this.model, this.parsed, { maxSteps, groups: { first } }, signal);
    }
    return run;
  }
}
