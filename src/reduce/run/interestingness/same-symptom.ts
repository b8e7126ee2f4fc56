import pLimit from "p-limit";
import { dataBytes } from "../../../case/case.js";
import { isShader } from "../../../case/source-name.js";
import type { Outcome, Output, Stage } from "../../../device/device.js";
import { firstSignificant, isRight, NOT_COMPARED, shows, sideResultOf } from "../../../oracle/classify-symptom.js";
import { compare } from "../../../oracle/compare.js";
import type { Comparison } from "../../../oracle/comparison-types.js";
import { isFlaky, ONE_RUN } from "../../../oracle/failure-rate.js";
import type { ComparedRun, ReferenceRun } from "../../../oracle/reference-run.js";
import type { Session } from "../../../oracle/session.js";
import { hangLimit, hangLimitAfter, type Limits, limitsAfter } from "../../../oracle/timeouts.js";
import type { CheckResult, ExternalCheck, ParsedLaunch, SideResult, Symptom } from "../../../oracle/verdict-types.js";
import { finalVerdictOf } from "../derive-verdict.js";
import type { RetestPolicy } from "../retest-policy.js";
import { COVERING_STEPS, geometryOf, maySkipSamples, ranEveryConstruct, type ValidatedCase } from "../validator.js";
import { asDeviceError, DeviceError, runsTrivialKernel } from "./device-health.js";
import {
  type FinalCheck,
  type InterestingnessTest,
  type Reproduction,
  referenceRunOf,
  type Uninteresting,
} from "./interestingness-test.js";
import { SidesDifferTest } from "./sides-differ.js";

/** After so many wrong runs in a row, the device must run a trivial kernel. */
const MAX_WRONG_RUNS = 6;
/** Warm runs in the final check of a bug that is not known to be flaky. */
const FINAL_RUNS = 3;
/** With more data they run one at a time, since each holds its output. */
const MOST_PARALLEL_BYTES = 16 * 2 ** 20;
/** A checkpoint must hang this many times longer than a candidate. */
const HANG_MARGIN = 3;
const RECENT_RUNS = 4;
const MAX_HANG_SECONDS = 30;

/** A driver bug, or an undecided difference. */
export type CheckWithSymptom = Extract<CheckResult, { symptom: unknown }>;

/** What the runs of one test of one candidate share. */
interface TestRuns {
  /** The most refined one so far. */
  referenceRun: ReferenceRun;
  readonly signal?: AbortSignal;
  /** The work-group that goes wrong may be one that the reference has not run. */
  readonly wrongGroupUnknown?: boolean;
  readonly hangMargin?: number;
  readonly skipsSamples?: boolean;
  readonly quickBuild?: boolean;
  good?: Promise<Outcome>;
  /** The latest that showed the symptom, or else the latest. */
  bad?: SideResult;
}

/** A candidate is interesting if the bad side shows the original's symptom. The reference gives the expected output. */
export class SameSymptomTest implements InterestingnessTest {
  readonly sides: InterestingnessTest["sides"];
  readonly gpuUse: InterestingnessTest["gpuUse"];
  private readonly symptom: Symptom;
  private readonly limits: Limits;
  private readonly firstHangSeconds: number;
  /** Whether there is a real good side that gets the original right. */
  private readonly hasGood: boolean;
  private readonly beganUndecided: boolean;
  private readonly originalIsChecked: boolean;
  private readonly usesSimulator: boolean;
  private wrongRuns = 0;
  /** The bad side's latest runs that did not hang. */
  private ended: readonly Outcome[] = [];

  /** The session's bad side must be the one that shows the symptom. */
  constructor(
    private readonly session: Session,
    first: CheckWithSymptom,
    readonly retestPolicy: RetestPolicy,
  ) {
    const { bad, good, options } = session.pair;
    const { kind } = first.symptom;
    const { unchecked, externalChecks } = first.evidence;
    const other = first.wrong === "good" ? first.results?.bad : first.results?.good;
    this.symptom = first.symptom;
    this.limits = limitsAfter(first, options.timeout);
    this.firstHangSeconds = Math.min(options.timeout ?? Infinity, hangLimit(first));
    this.beganUndecided = first.verdict === "undecided";
    this.hasGood = !good.isReference && other !== undefined && this.mayBeRight(other);
    this.originalIsChecked = unchecked === undefined;
    this.usesSimulator = externalChecks.some(({ tool, result }) => tool === "Oclgrind" && result === "clean");
    // Older versions, which read only OpenCL's cases, know no "refusal".
    const isNamed = kind === "crash" || kind === "hang" || (kind === "refusal" && isShader(session.case.file));
    this.sides = { bad: bad.side, good: good.side, expect: isNamed ? kind : undefined };
    const hasCpu = this.usesSimulator || (this.hasGood && !good.isGpu);
    if (bad.isGpu || good.isGpu) this.gpuUse = hasCpu ? "after-cpu" : "direct";
    retestPolicy.setRate(first.rate);
  }

  get driverRuns(): number {
    return this.session.driverRuns;
  }

  async test(candidate: ValidatedCase, signal?: AbortSignal): Promise<Reproduction | Uninteresting> {
    const referenceRun = referenceRunOf(candidate);
    const wrongGroupUnknown = geometryOf(candidate.launch) !== candidate.baseline.geometry;
    // A build's own symptom may come from any part of it.
    const quickBuild = this.retestPolicy.allowsQuickBuilds && this.stage !== "build";
    const skipsSamples = maySkipSamples(candidate);
    const runs: TestRuns = { referenceRun, signal, wrongGroupUnknown, skipsSamples, quickBuild };
    if (candidate.mayNotEnd || !ranEveryConstruct(referenceRun)) {
      if (
        this.usesSimulator &&
        (await this.session.checkWithSimulator(referenceRun.parsed, undefined, signal))?.result !== "clean"
      )
        return { why: "Oclgrind does not pass it" };
      if (this.hasGood && (await this.runGood(runs)).status !== "ok") return { why: "the good side does not run it" };
    }
    if (!(await this.retestPolicy.reproduces((fresh) => this.runBad(runs, fresh)))) return { why: this.whyNot(runs) };
    const { checkGoodSide, checkCompiler } = this.retestPolicy.flags;
    if (checkCompiler && (await this.compilerWarns(referenceRun.parsed, signal)))
      return { why: "clang warns about it" };
    const { differences = [], undecided, outcome } = runs.bad ?? {};
    // What the reference leaves undecided is a difference only if the good side gives something else.
    if ((checkGoodSide || undecided) && !(await this.goodSideConfirms(runs)))
      return { why: "the good side is wrong too, or too close to the bad side" };
    if (outcome?.status !== "ok") return { differences };
    const outputs = referenceRun.expectation && { expected: referenceRun.expectation, actual: outcome };
    return { differences, outputs, ...(this.beganUndecided && !undecided && { decided: true }) };
  }

  async confirm(candidate: ValidatedCase, signal?: AbortSignal): Promise<boolean> {
    const referenceRun = referenceRunOf(candidate);
    const runs: TestRuns = { referenceRun, signal, wrongGroupUnknown: true, hangMargin: HANG_MARGIN };
    if (this.retestPolicy.flags.checkCompiler && (await this.compilerWarns(referenceRun.parsed, signal))) return false;
    if (this.hasGood) this.runGood(runs).catch(() => {});
    const reproduces = () => this.retestPolicy.reproduces((fresh) => this.runBad(runs, fresh));
    // The sequential test wrongly refuses one in twenty, which is too often to roll back for.
    if (!(await reproduces()) && !(isFlaky(this.retestPolicy.flags.rate) && (await reproduces())))
      return this.recordMiss(runs.bad, "warm") ?? false;
    return (await this.goodSideConfirms(runs)) || (this.requireGoodSide() ?? false);
  }

  async finalCheck(candidate: ValidatedCase, signal?: AbortSignal): Promise<FinalCheck | undefined> {
    const { session } = this;
    const referenceRun = await referenceRunOf(candidate).withAlternatives(signal);
    const parsed = referenceRun.parsed;
    const { rate, repeat, fresh } = this.retestPolicy.flags;
    const effort = repeat ? { runsToConfirm: 10, seconds: 300 } : ONE_RUN;
    // It is the bug that might need a used worker. A right answer does not come from one.
    const options = { fresh: true, goodMayBeWarm: !fresh, externalChecks: false, signal };
    const [deterministic, { check }, externalChecks] = await Promise.all([
      this.isDeterministic({ referenceRun, signal }),
      session.check(parsed, options, effort).catch(asDeviceError(signal)),
      session.externalChecks(referenceRun, referenceRun.expectation, signal),
    ]);
    if (!deterministic) return undefined;
    const found = { evidence: { ...check.evidence, externalChecks }, verdict: finalVerdictOf(check) };
    const isNoBug = check.verdict === "kernel-fault" || check.verdict === "legal-difference";
    if (this.beganUndecided && isNoBug) return { ...found, differences: [], rate };
    if (check.verdict === "kernel-fault" || !check.results) return undefined;
    const { bad, good } = check.results;
    const isRare = repeat && 3 * check.rate.failures * rate.runs < rate.failures * check.rate.runs;
    const isBug = check.verdict === "driver-bug" || (this.beganUndecided && check.verdict === "undecided");
    if (!isBug || !this.hasSymptom(bad) || isRare) return this.recordMiss(bad, "fresh");
    // Another device's success says nothing of this one's health.
    if (!this.hasGood || session.good.device !== session.bad.device) await this.assertHealthy(signal);
    if (this.hasGood && !(this.mayBeRight(good) && this.sidesDifferEnough(parsed, bad, good.outcome)))
      return this.requireGoodSide();
    if (await this.hasNewWarning(externalChecks, signal)) return undefined;
    const symptom = bad.symptom?.kind === this.symptom.kind ? bad.symptom : this.symptom;
    const { from, ignoreMask = [] } = check.expectation ?? {};
    const allOutputsKnown = from === "reference" && !ignoreMask.some((mask) => mask?.some(Boolean));
    const onlyBoundsTooWide = check.verdict === "undecided" && bad.outcome.status === "ok" && allOutputsKnown;
    // Where only the width of the bounds leaves it undecided, a smaller kernel may be provably legal.
    const relaxedTest = onlyBoundsTooWide
      ? new SidesDifferTest(session, this.retestPolicy, { limits: this.limits, worstAllowed: "wrong" })
      : undefined;
    return { ...found, symptom, differences: bad.differences, rate: check.rate, relaxedTest };
  }

  runOnce(candidate: ValidatedCase, fresh: boolean, signal?: AbortSignal): Promise<boolean> {
    this.wrongRuns = 0;
    return this.runBad({ referenceRun: referenceRunOf(candidate), signal, wrongGroupUnknown: true }, fresh);
  }

  isDeviceHealthy(fresh: boolean, signal?: AbortSignal): Promise<boolean> {
    return runsTrivialKernel(this.session, { timeout: this.limits, fresh, signal });
  }

  /** A flaky bug may have shown at every check so far, and then the search has refused good edits by chance. */
  private async isDeterministic(runs: TestRuns): Promise<boolean> {
    const { repeat, fresh = false } = this.retestPolicy.flags;
    if (repeat || this.symptom.kind === "hang") return true;
    const isLarge = dataBytes(runs.referenceRun.parsed.launch) > MOST_PARALLEL_BYTES;
    const shown = await pLimit(isLarge ? 1 : FINAL_RUNS).map(Array(FINAL_RUNS).keys(), () => this.runBad(runs, fresh));
    return shown.every(Boolean) || (this.recordMiss(runs.bad, "warm") ?? false);
  }

  private get stage(): Stage | undefined {
    return "stage" in this.symptom ? this.symptom.stage : undefined;
  }

  private get mustBeSignificant(): boolean {
    return this.symptom.kind === "wrong-values" && this.symptom.significant;
  }

  private get hangSeconds(): number {
    // The original was larger than the candidates are now, and its worker was cold.
    const lately = this.ended.length === RECENT_RUNS ? hangLimitAfter(this.ended) : Infinity;
    return this.retestPolicy.flags.hangSeconds ?? Math.min(this.firstHangSeconds, lately);
  }

  private mayBeRight(result: SideResult): boolean {
    return isRight(result) || (this.beganUndecided && result.undecided !== undefined);
  }

  private hasSymptom(result?: SideResult): boolean {
    return result !== undefined && shows(result, this.symptom, this.session.pair.options.match);
  }

  private whyNot({ bad }: TestRuns): string {
    if (this.hasSymptom(bad)) return "the bug shows too rarely";
    return bad?.symptom ? `the symptom is not the original's (${bad.symptom.kind})` : "the bug is gone";
  }

  private runGood(runs: TestRuns): Promise<Outcome> {
    const { referenceRun, signal, quickBuild } = runs;
    const options = { timeout: this.limits, signal, quickBuild };
    runs.good ??= this.session.good.run(referenceRun.parsed.launch, options).catch(asDeviceError(signal));
    return runs.good;
  }

  /** Whether this run shows the symptom. */
  private async runBad(runs: TestRuns, fresh: boolean): Promise<boolean> {
    const { symptom, session, stage } = this;
    const { referenceRun, signal, quickBuild, hangMargin = 1 } = runs;
    const hangs = symptom.kind === "hang" && symptom.limit === "time";
    const timeout = { ...this.limits, ...(hangs && { [symptom.stage]: hangMargin * this.hangSeconds }) };
    const options = { timeout, fresh, signal, quickBuild, buildOnly: stage === "build" };
    const outcome = await session.bad.run(referenceRun.parsed.launch, options).catch(asDeviceError(signal));
    if (hangs && outcome.status === "ok") this.ended = [...this.ended, { ...outcome, buffers: [] }].slice(-RECENT_RUNS);
    const comparison = outcome.status === "ok" && !stage ? await this.compareOutput(runs, outcome) : undefined;
    const result = sideResultOf(outcome, comparison, referenceRun.parsed, session.bad.info);
    this.wrongRuns = isRight(result) ? 0 : this.wrongRuns + 1;
    if (this.wrongRuns >= MAX_WRONG_RUNS) await this.assertHealthy(signal);
    if (this.hasSymptom(result) || !this.hasSymptom(runs.bad)) runs.bad = result;
    return this.hasSymptom(result);
  }

  private async assertHealthy(signal?: AbortSignal): Promise<void> {
    this.wrongRuns = 0;
    if (await this.isDeviceHealthy(this.retestPolicy.flags.fresh ?? false, signal)) return;
    throw new DeviceError(`${this.session.bad.name} fails even a trivial kernel`);
  }

  /** With the reference's output where it has one, else with the good side's. */
  private async compareOutput(runs: TestRuns, output: Output): Promise<Comparison | undefined> {
    const { signal } = runs;
    const compareWith = (run: ReferenceRun) => this.compareWithReference(run, output, runs);
    const { run: referenceRun, comparison: own } = await compareWith(runs.referenceRun);
    const ranWrongGroup = this.originalIsChecked && !runs.wrongGroupUnknown;
    if (own && (!referenceRun.partial || own.differing > 0 || ranWrongGroup)) return own;
    const good = this.hasGood && referenceRun.result.status !== "fault" ? await this.runGood(runs) : undefined;
    if (good?.status !== "ok") return own;
    const withGood = compare(this.session.pair.badModel.expectLike(referenceRun.parsed, good), output, true);
    const wrong = firstSignificant(withGood.differences);
    if (own && wrong) runs.referenceRun = await runs.referenceRun.covering(wrong, COVERING_STEPS, signal);
    if (own && wrong && runs.referenceRun.covers(wrong)) return (await compareWith(runs.referenceRun)).comparison;
    return this.originalIsChecked ? own : { ...withGood, undecided: "the reference has not run what differs" };
  }

  /** It leaves out the reference's runs that could not make the output show the symptom. */
  private async compareWithReference(run: ReferenceRun, output: Output, runs: TestRuns): Promise<ComparedRun> {
    const { signal, skipsSamples } = runs;
    if (this.mustBeSignificant && !this.beganUndecided && run.expectation) {
      const { differences, printed } = compare(run.expectation, output, true);
      if (!printed && !differences.some(({ significant }) => significant)) return { run, comparison: NOT_COMPARED };
    }
    if (!skipsSamples) return run.compare(output, true, signal);
    const compared = await run.compareByBounds(output, signal);
    const needsSamples = this.beganUndecided && compared.comparison?.undecided !== undefined;
    return needsSamples ? compared.run.compare(output, true, signal) : compared;
  }

  private recordMiss(result: SideResult | undefined, where: "warm" | "fresh"): undefined {
    const seconds = this.symptom.kind === "hang" ? (result?.outcome.seconds?.[this.symptom.stage] ?? 0) : 0;
    if (seconds < this.hangSeconds / 4) return void this.retestPolicy.recordMiss(where);
    const hangSeconds = Math.min(MAX_HANG_SECONDS, Math.ceil(2 * Math.max(seconds, this.hangSeconds)));
    this.retestPolicy.tighten({ hangSeconds }, `A candidate was only slow, so a hang must now last ${hangSeconds} s.`);
  }

  private async goodSideConfirms(runs: TestRuns): Promise<boolean> {
    if (!this.hasGood) return true;
    const { referenceRun, signal, bad } = runs;
    const outcome = await this.runGood(runs);
    if (outcome.status !== "ok") return false;
    const { comparison } = await referenceRun.compare(outcome, true, signal);
    const isWrong = comparison && (comparison.differing > 0 || comparison.printed);
    if (isWrong && !(this.beganUndecided && comparison.undecided)) return false;
    return bad !== undefined && this.sidesDifferEnough(referenceRun.parsed, bad, outcome);
  }

  /** Whoever gets the result compares the two sides, not one side with the reference. */
  private sidesDifferEnough(parsed: ParsedLaunch, { outcome, undecided }: SideResult, good: Outcome): boolean {
    const { mustBeSignificant } = this;
    if (!mustBeSignificant && !undecided) return true;
    if (outcome.status !== "ok" || good.status !== "ok") return false;
    const { differences, printed } = compare(this.session.pair.badModel.expectLike(parsed, good), outcome, true);
    if (mustBeSignificant) return differences.some(({ significant }) => significant);
    return differences.length > 0 || printed !== undefined;
  }

  private requireGoodSide(): undefined {
    const why = `${this.session.good.name} gets a candidate wrong too, so it now runs each.`;
    this.retestPolicy.tighten({ checkGoodSide: true }, why);
  }

  private async hasNewWarning(checks: readonly ExternalCheck[], signal?: AbortSignal): Promise<boolean> {
    const warning = checks.find(({ tool, result }) => tool === "clang" && result === "objects");
    if (!warning || (await this.compilerWarns(this.session.parsed, signal))) return false;
    const why = `clang warns about a candidate (${warning.message}), so it now checks each.`;
    this.retestPolicy.tighten({ checkCompiler: true }, why);
    return true;
  }

  private async compilerWarns(parsed: ParsedLaunch, signal?: AbortSignal): Promise<boolean> {
    return (await this.session.checkWithCompiler(parsed, signal))?.result === "objects";
  }
}
