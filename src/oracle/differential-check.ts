// One check of one launch: runs the reference and both sides, compares them, and gives the verdict.
import { termsOf } from "../case/source-name.js";
import type { Outcome, Output, Stage } from "../device/device.js";
import { InputError } from "../errors.js";
import type { Problem } from "../ir/analysis.js";
import type { Fault } from "../reference/result.js";
import { firstSignificant, matches, NOT_COMPARED, shows, sideResultOf } from "./classify-symptom.js";
import { areIdentical, compare } from "./compare.js";
import type { Comparison, Expectation } from "./comparison-types.js";
import { type Effort, measureRate } from "./failure-rate.js";
import { layoutsOf, reachableNodes } from "./inspect-kernel.js";
import type { OpenDevice } from "./open-sides.js";
import { FIRST_STEPS, MOST_STEPS, ReferenceRun, WHOLE_LAUNCH } from "./reference-run.js";
import { type EarlyRuns, repeatWhileSame } from "./repeat-while-same.js";
import type { SideModel } from "./side-model.js";
import { describeWatchdog, firstLimits, mayTake } from "./timeouts.js";
import type { CheckOptions, ParsedLaunch, Rate, SideResult, Verdict } from "./verdict-types.js";

/** A launch of up to this many steps for each thread, some seconds' worth, is checked whole even if the sides agree. */
const STEPS_TO_RUN_WHOLE = 8 * FIRST_STEPS;

export const UNMATCHED = "a side goes wrong, but not with a message that matches";

/** The two sides, each with what the source means to it. */
export interface DevicePair {
  readonly bad: OpenDevice;
  readonly good: OpenDevice;
  readonly badModel: SideModel;
  /** The bad side's model itself, unless the good side has other macros, address bits or literals. */
  readonly goodModel: SideModel;
  /** How they differ, as a clause. */
  readonly otherMeaning?: string;
  /** The reference, to replace a good side that is there only for being unoptimized, should it not run the kernel. */
  readonly fallback?: { readonly device: OpenDevice; readonly goodIsNamed: boolean };
  readonly options: CheckOptions;
}

export function withReference(pair: DevicePair, reference: OpenDevice): DevicePair {
  const model = pair.badModel;
  return { bad: pair.bad, good: reference, badModel: model, goodModel: model, options: pair.options };
}

export interface CheckOutcome {
  readonly verdict: Verdict;
  readonly referenceRun: ReferenceRun;
  readonly results?: { readonly bad: SideResult; readonly good: SideResult };
  readonly expectation?: Expectation;
  /** The good side's result, if the reference took its place. */
  readonly replaced?: SideResult;
}

/** Ends a check as soon as any run of the reference finds a fault. */
class KernelFaultFound extends Error {
  readonly outcome: CheckOutcome;
  constructor(fault: Fault, referenceRun: ReferenceRun) {
    super(fault.message);
    this.outcome = { verdict: { verdict: "kernel-fault", fault }, referenceRun };
  }
}

export interface DifferentialCheckOptions {
  readonly effort: Effort;
  readonly fresh?: boolean;
  /** `fresh` is for the bad side alone. */
  readonly goodMayBeWarm?: boolean;
  /** A difference is likely, so the error bounds are found while the drivers work. */
  readonly expectsDifference?: boolean;
  readonly signal?: AbortSignal;
}

export async function checkDifferentially(
  pair: DevicePair,
  parsed: ParsedLaunch,
  options: DifferentialCheckOptions,
): Promise<CheckOutcome> {
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, ...(options.signal ? [options.signal] : [])]);
  const opening = ReferenceRun.openWithEnoughSteps(pair.badModel, parsed, signal);
  if (options.expectsDifference)
    opening.then((run) => (run.partial ? run : run.withAlternatives(signal))).catch(() => {});
  const start = async (device: OpenDevice) => {
    if (device.isReference) return undefined;
    if (device.isGpu && (await opening).result.status === "fault") return undefined;
    const timeout = firstLimits(device.isGpu, pair.options.timeout);
    return device.run(parsed.launch, { timeout, fresh: isFresh(pair, device, options), signal });
  };
  const outcomes = Promise.all([start(pair.bad), start(pair.good)]);
  // After a fault nobody waits for the drivers, which may never end.
  outcomes.catch(() => {});
  try {
    return await new DifferentialCheck(pair, await opening, { ...options, signal }).conclude(outcomes);
  } catch (error) {
    if (error instanceof KernelFaultFound) return error.outcome;
    throw error;
  } finally {
    ended.abort();
  }
}

function isFresh(pair: DevicePair, device: OpenDevice, { fresh, goodMayBeWarm }: DifferentialCheckOptions) {
  return fresh && !(goodMayBeWarm && device === pair.good);
}

class DifferentialCheck {
  private early?: EarlyRuns;
  /** A side's output as the expected one, where the reference has none. */
  private sideExpectation?: Expectation;
  /** The reference's run of what the source means to the good side, if that differs. */
  private goodRun?: ReferenceRun;

  constructor(
    private readonly pair: DevicePair,
    /** The most refined one so far. */
    private referenceRun: ReferenceRun,
    private readonly options: DifferentialCheckOptions,
  ) {}

  private get parsed(): ParsedLaunch {
    return this.referenceRun.parsed;
  }

  private get noun(): string {
    return termsOf(this.parsed.launch.file).kernel;
  }

  async conclude(outcomes: Promise<readonly (Outcome | undefined)[]>): Promise<CheckOutcome> {
    const { pair } = this;
    this.stopAtFault();
    // A reduction wants only the groups that go wrong. For a mere verdict, the reference need not wait for the drivers.
    const whole =
      this.options.expectsDifference || this.options.effort.seconds === 0 ? undefined : this.startWholeRun();
    const repeats = whole && outcomes.then(([bad, good]) => this.repeatEarly(bad, good));
    const [[firstBad, firstGood]] = await Promise.all([outcomes, repeats, whole?.then((run) => this.refine(run))]);
    if (!firstBad || !firstGood) await this.runWholeLaunch();
    const [badOutcome, goodOutcome] = await Promise.all([
      this.retryTimeout(pair.bad, firstBad, firstGood),
      this.retryTimeout(pair.good, firstGood, firstBad),
    ]);
    this.refuseIfNoneRuns(badOutcome, goodOutcome);
    const replaced = this.goodToReplace(badOutcome, goodOutcome);
    if (replaced && pair.fallback) {
      const check = new DifferentialCheck(withReference(pair, pair.fallback.device), this.referenceRun, this.options);
      return { ...(await check.conclude(Promise.resolve([badOutcome, undefined]))), replaced };
    }
    await this.completeExpectation(badOutcome, goodOutcome);
    const evaluateBoth = async () => [
      await this.evaluate(pair.bad, badOutcome),
      await this.evaluate(pair.good, goodOutcome),
    ];
    let [bad, good] = await evaluateBoth();
    // Sides that agree may both be wrong, or hide a fault, in a work-group that has not run.
    const late = whole || bad.symptom || good.symptom ? undefined : this.startWholeRun();
    if (late) {
      this.refine(await late);
      this.sideExpectation = undefined;
      await this.completeExpectation(badOutcome, goodOutcome);
      [bad, good] = await evaluateBoth();
    }
    const isGoodWorse = this.severityOf(good, bad) > this.severityOf(bad, good);
    const [first, other] = isGoodWorse ? [good, bad] : [bad, good];
    const [result, rate] = await this.repeat(isGoodWorse ? pair.good : pair.bad, first, other);
    const isBoth = this.severityOf(other, result) === this.severityOf(result, other);
    const wrong = isBoth ? "both" : isGoodWorse ? "good" : "bad";
    const verdict = this.symptomVerdict(wrong, result, rate) ?? this.noBugVerdict(bad, good, rate);
    if ("symptom" in verdict) this.refine(await this.referenceRun.withAlternatives(this.options.signal));
    const { referenceRun } = this;
    const results = isGoodWorse ? { bad, good: result } : { bad: result, good };
    return { verdict, referenceRun, results, expectation: this.sideExpectation ?? referenceRun.expectation };
  }

  private symptomVerdict(wrong: "bad" | "good" | "both", result: SideResult, rate: Rate): Verdict | undefined {
    const { symptom } = result;
    if (!symptom || rate.failures === 0) return undefined;
    const reason = this.whyUndecided(result);
    const seen = { wrong, symptom, result, rate };
    return reason === undefined ? { verdict: "driver-bug", ...seen } : { verdict: "undecided", reason, ...seen };
  }

  private noBugVerdict(bad: SideResult, good: SideResult, rate: Rate): Verdict {
    const refusalReason = bad.refusalReason ?? good.refusalReason;
    if (!refusalReason && this.areAlike(bad, good)) return { verdict: "agree", rate };
    const { match } = this.pair.options;
    const isUnmatched = [bad, good].some(({ symptom, outcome }) => symptom && !matches(outcome, match));
    const reason = refusalReason ?? (isUnmatched ? UNMATCHED : this.pair.otherMeaning);
    return { verdict: "legal-difference", rate, ...(reason && { reason }) };
  }

  /** The optimized build is what the user cares about, so it is checked even if the unoptimized one is refused. */
  private goodToReplace(bad: Outcome, good: Outcome): SideResult | undefined {
    const { fallback, options } = this.pair;
    if (!fallback || good.status === "ok" || bad.status === "refused" || !this.referenceRun.expectation)
      return undefined;
    const result = sideResultOf(good, undefined, this.parsed, this.pair.good.info);
    const isOnlyDefault = good.status === "refused" && !fallback.goodIsNamed && options.match === undefined;
    const badMayFail =
      bad.status !== "ok" && sideResultOf(bad, undefined, this.parsed, this.pair.bad.info).refusalReason;
    return !badMayFail && (result.refusalReason || isOnlyDefault) ? result : undefined;
  }

  /** Undefined if the symptom is beyond what a correct driver may do. */
  private whyUndecided({ outcome, undecided }: SideResult): string | undefined {
    if (outcome.status === "ok") return undecided;
    if (outcome.watchdogSeconds && mayTake(outcome.watchdogSeconds, this.referenceRun.estimatedSteps))
      return `${describeWatchdog(outcome.watchdogSeconds)}, and it may just be slow`;
    if (outcome.stage === "run" && (!this.referenceRun.expectation || this.referenceRun.partial))
      return this.whyUnchecked;
    // A compiler must not crash or hang on any source.
    if (outcome.stage === "build" && outcome.status !== "refused") return undefined;
    const unknown = unknownIn(this.parsed, outcome.stage);
    return unknown && `the source has what the reference cannot check (${unknown.message})`;
  }

  private get whyUnchecked(): string {
    const found = this.referenceRun.result;
    if (found.status === "unchecked") return `the reference cannot run the ${this.noun} (${found.message})`;
    return "the launch is too long for the reference to reach the work-groups in question";
  }

  /** 2 for a driver bug, 1 for an undecided symptom, 0 for none. */
  private severityOf(result: SideResult, other: SideResult): number {
    if (!result.symptom || !matches(result.outcome, this.pair.options.match)) return 0;
    if (this.whyUndecided(result) === undefined) return 2;
    return this.areClose(result.outcome, other.outcome) ? 0 : 1;
  }

  /** Where the reference has no answer, sides that give the same leave nothing to decide. */
  private areClose(a: Outcome, b: Outcome): boolean {
    if (a.status !== "ok" || b.status !== "ok") return false;
    const { differing, printed } = compare(this.pair.badModel.expectLike(this.parsed, b), a, true);
    return differing === 0 && !printed;
  }

  private areAlike({ outcome: a }: SideResult, { outcome: b }: SideResult): boolean {
    if (a.status !== "ok" || b.status !== "ok") return a.status === b.status;
    const { expectation, partial } = this.referenceRun;
    if (this.pair.good.isReference && expectation && partial) return compare(expectation, a, true).identical;
    return areIdentical(layoutsOf(this.parsed), a, b, expectation?.stored);
  }

  private stopAtFault({ result: found } = this.referenceRun): void {
    if (found.status === "fault") throw new KernelFaultFound(found.fault, this.referenceRun);
  }

  private refine(run: ReferenceRun): void {
    this.referenceRun = run;
    this.stopAtFault();
  }

  /** Undefined if all has run, or would take too long. */
  private startWholeRun(): Promise<ReferenceRun> | undefined {
    const { partial, estimatedSteps = 0 } = this.referenceRun;
    if (!partial || estimatedSteps > STEPS_TO_RUN_WHOLE * this.pair.badModel.threads) return undefined;
    // The estimate may be too low. Hardly a driver gives every bit of so many floats, so the bounds come at once.
    const scope = { ...WHOLE_LAUNCH, maxSteps: Math.max(2 * STEPS_TO_RUN_WHOLE, this.referenceRun.scope.maxSteps) };
    return this.referenceRun.rerun(scope, { skipSamples: true }, this.options.signal);
  }

  private async repeatEarly(bad?: Outcome, good?: Outcome): Promise<void> {
    if (bad?.status !== "ok" || !good || !this.areClose(bad, good)) return;
    this.early = await repeatWhileSame(bad, () => this.run(this.pair.bad, good), this.options.effort);
  }

  /** With no second driver to say where to look, the reference runs as much as it can. */
  private async runWholeLaunch(): Promise<void> {
    if (this.referenceRun.partial)
      this.refine(await this.referenceRun.rerun(WHOLE_LAUNCH, { once: true }, this.options.signal));
  }

  /** The side's outcome, from a second try if the first ran out of time and the launch has turned out to be long. */
  private async retryTimeout(device: OpenDevice, outcome?: Outcome, other?: Outcome): Promise<Outcome> {
    const { result: found, estimatedSteps: work } = this.referenceRun;
    if (!outcome && found.status === "ok") {
      return { status: "ok", buffers: found.buffers, stdout: found.stdout };
    }
    if (!outcome) return this.referenceRefusal(other);
    if (outcome.status !== "timeout" || outcome.limit === "memory" || outcome.watchdogSeconds) return outcome;
    const { timeout } = this.pair.options;
    const longer = firstLimits(device.isGpu, timeout, other, work);
    if (longer[outcome.stage] <= 1.5 * firstLimits(device.isGpu, timeout)[outcome.stage]) return outcome;
    return this.run(device, other);
  }

  /** The outcome of a reference that cannot run the kernel. It will do where the other side's needs no expected output. */
  private referenceRefusal(other?: Outcome): Outcome {
    const found = this.referenceRun.result;
    const why = found.status === "unchecked" ? found.message : "";
    const isInvalid = this.parsed.analysis.problems.some(({ severity }) => severity === "error");
    if (other && other.status !== "ok" && other.stage === "build" && (other.status !== "refused" || isInvalid))
      return { status: "refused", stage: "build", error: "no output", log: why };
    const log = other?.status === "refused" ? `\n${other.log.trim()}` : "";
    throw new InputError(
      `${this.parsed.launch.file}: the reference cannot run this ${this.noun}, so it cannot be a side: ${why}. ` +
        `Name a real device in its place.${log}`,
    );
  }

  private refuseIfNoneRuns(bad: Outcome, good: Outcome): void {
    if (bad.status !== "refused" || good.status !== "refused") return;
    const { refusalReason } = sideResultOf(bad, undefined, this.parsed, this.pair.bad.info);
    const { file } = this.parsed.launch;
    const invalid = this.parsed.analysis.problems.find(({ severity }) => severity === "error")?.at;
    if (
      refusalReason
        ? !invalid && this.parsed.checks.unmetNeed(bad, this.parsed, this.pair.bad.info)
        : bad.stage === "run"
    )
      return;
    const remedy = bad.stage === "build" ? "Fix the source or the build options" : "Change the launch or the device";
    throw new InputError(
      `${invalid ? `${invalid.file}:${invalid.line}` : file}: neither side ${bad.stage}s the ${this.noun}. ` +
        `${this.pair.bad.name} gives ${bad.error}${refusalReason ? `, as ${refusalReason}` : ""}. ${remedy}.\n${bad.log}`.trim(),
    );
  }

  /** Makes the reference cover what the sides differ in. Where it cannot, one side's output is the expected one. */
  private async completeExpectation(bad: Outcome, good: Outcome): Promise<void> {
    const { pair, options } = this;
    // A difference starts the runs under other legal choices, which the reference may not be able to finish.
    for (const outcome of [bad, good])
      if (outcome.status === "ok") this.refine((await this.referenceRun.compare(outcome, true, options.signal)).run);
    const { expectation, partial } = this.referenceRun;
    if (expectation && !partial) return;
    if (expectation && (bad.status !== "ok" || good.status !== "ok")) return this.runWholeLaunch();
    const trusted = [good, bad].find((outcome) => outcome.status === "ok");
    if (!trusted || pair.good.isReference || pair.bad.isReference) return;
    const sideExpectation = pair.badModel.expectLike(this.parsed, trusted);
    const mismatch = bad.status === "ok" ? compare(sideExpectation, bad, true) : undefined;
    const wrong = mismatch && firstSignificant(mismatch.differences);
    if (expectation) {
      if (wrong) this.refine(await this.referenceRun.covering(wrong, MOST_STEPS, options.signal));
      else if (mismatch?.printed) await this.runWholeLaunch();
      const run = this.referenceRun;
      if (run.expectation && (wrong ? run.covers(wrong) : !(mismatch?.printed && run.partial))) return;
    }
    this.sideExpectation =
      wrong || mismatch?.printed
        ? { ...sideExpectation, alternatives: await this.resample(sideExpectation) }
        : sideExpectation;
  }

  /** What the good side does not repeat is no evidence against the bad one. */
  private async resample({ layouts, ...first }: Expectation): Promise<Output[]> {
    const again = await this.run(this.pair.good);
    return again.status === "ok" && !areIdentical(layouts, first, again) ? [again] : [];
  }

  private run(device: OpenDevice, other?: Outcome): Promise<Outcome> {
    const timeout = firstLimits(device.isGpu, this.pair.options.timeout, other, this.referenceRun.estimatedSteps);
    const fresh = isFresh(this.pair, device, this.options);
    return device.run(this.parsed.launch, { timeout, fresh, signal: this.options.signal });
  }

  private async evaluate(device: OpenDevice, outcome: Outcome): Promise<SideResult> {
    if (device.isReference && outcome.status === "refused")
      return { ...NOT_COMPARED, outcome, refusalReason: "the verdict needs no expected output" };
    const isOwn = device === this.pair.good && this.pair.goodModel !== this.pair.badModel;
    const referenceRun = isOwn ? await this.interpretAsGood() : this.referenceRun;
    if (typeof referenceRun === "string") return { ...NOT_COMPARED, outcome, refusalReason: referenceRun };
    const { run, comparison } =
      outcome.status === "ok" && !this.sideExpectation
        ? await referenceRun.compare(outcome, false, this.options.signal)
        : { run: referenceRun, comparison: this.compareWithSide(outcome) };
    if (isOwn) this.goodRun = run;
    else this.referenceRun = run;
    this.stopAtFault(run);
    return sideResultOf(outcome, comparison, run.parsed, device.info);
  }

  private compareWithSide(outcome: Outcome): Comparison | undefined {
    if (!this.sideExpectation || outcome.status !== "ok") return undefined;
    const comparison = compare(this.sideExpectation, outcome);
    const differs = comparison.differing > 0 || comparison.printed;
    return differs ? { ...comparison, undecided: this.whyUnchecked } : comparison;
  }

  /** Gives the error instead, if the source cannot be read as the good side reads it. */
  private async interpretAsGood(): Promise<ReferenceRun | string> {
    const { goodModel } = this.pair;
    const { scope } = this.referenceRun;
    if (this.goodRun?.scope === scope) return this.goodRun;
    try {
      return await ReferenceRun.open(goodModel, goodModel.read(this.parsed.launch), scope, this.options.signal);
    } catch (error) {
      if (error instanceof InputError) return `the source is not valid with its options: ${error.message}`;
      throw error;
    }
  }

  /** Runs the side some more. Gives the first result that went wrong, else the first, and how many went so. */
  private async repeat(device: OpenDevice, first: SideResult, other: SideResult): Promise<[SideResult, Rate]> {
    let found = this.severityOf(first, other) > 0 ? first : undefined;
    const early = this.early?.first === first.outcome ? this.early : undefined;
    const runs = early?.same ?? 1;
    const rate = { failures: found ? runs : 0, runs };
    const effort = early && !early.next ? { ...this.options.effort, seconds: 0 } : this.options.effort;
    // A run may have been slow only because the reference had the cores.
    const waiting = early?.next && early.next.status !== "timeout" ? [early.next] : [];
    const isSlow = first.outcome.status === "timeout" && effort.runs === undefined;
    if (device.isReference || first.refusalReason || isSlow) return [first, rate];
    const fails = async () => {
      const outcome = waiting.pop() ?? (await this.run(device, other.outcome));
      const isUnseen = !found && outcome.status === "ok" && !this.sideExpectation;
      if (isUnseen) await this.completeExpectation(outcome, other.outcome);
      const result = await this.evaluate(device, outcome);
      if (!found && this.severityOf(result, other) > 0) found = result;
      return found?.symptom !== undefined && shows(result, found.symptom, this.pair.options.match);
    };
    const measured = await measureRate(fails, effort, rate);
    return [found ?? first, measured];
  }
}

/** The first construct that the checker does not know, and that may make this stage fail. */
function unknownIn(parsed: ParsedLaunch, stage: Stage): Problem | undefined {
  const unknown = parsed.analysis.problems.filter(({ severity }) => severity === "unknown");
  if (stage === "build" || unknown.length === 0) return unknown.at(0);
  const used = reachableNodes(parsed);
  return unknown.find(({ at }) => used.some((node) => node.at?.line === at?.line && node.at?.file === at?.file));
}
