// Runs the search, confirms checkpoints beside it, and rolls back when one of them or the device fails.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../errors.js";
import { countTokens } from "../../ir/tokens.js";
import { firstSignificant } from "../../oracle/classify-symptom.js";
import { isFlaky } from "../../oracle/failure-rate.js";
import type { Evaluator, TestCase, TestResult } from "../evaluation-types.js";
import type { Reduction } from "../reduce-types.js";
import { type ShrinkOptions, shrink } from "../search-test-case.js";
import { countWithoutSamples } from "./candidate-warnings.js";
import type { CachingEvaluator } from "./evaluator.js";
import type { initialTestCases } from "./initial-test-cases.js";
import { DeviceError } from "./interestingness/device-health.js";
import type { FinalCheck } from "./interestingness/interestingness-test.js";
import type { FirstRun } from "./interestingness/setup.js";
import type { ProgressTracker } from "./progress-tracker.js";
import type { TimeLimit } from "./time-limit.js";

/** A checkpoint is due when the kernel has shrunk this many times, after this long, or after this many failed tests. */
const CHECKPOINT = { shrunk: 4, milliseconds: 60_000, failures: 50 };
/** After so many failed tests in a row, a start that was assumed to show the bug is tested. */
const FAILURES_TO_TEST_START = 8;
/** Rollbacks in a row, with no smaller checkpoint between them. */
const MAX_ROLLBACKS = 8;
/** With a flaky bug some good edits are refused by chance, so the search is repeated while it shrinks. */
const FLAKY_ROUNDS = 4;
const MAX_PAUSE_MILLISECONDS = 5000;

const RELAXED =
  "No smaller kernel stayed undecided, so the search went on with any difference between the sides. " +
  "The last verdict is that of the reduced kernel: a legal one does not clear the original.";

interface SupervisorOptions extends Omit<ShrinkOptions, "wrong" | "toleratedFaults" | "onBest" | "onTest"> {
  readonly timeLimit: TimeLimit;
  readonly recoveryTimeout: number;
  /** The user's own launch, which is known to show the bug. */
  readonly original: TestCase;
  /** Its self-contained forms, the best to reduce first. */
  initial(): ReturnType<typeof initialTestCases>;
  /** How the first check saw the symptom. Absent with the user's own test, and for a legal difference. */
  readonly firstRun?: FirstRun;
  whyNotReproduced(): string;
  onChange(): void;
}

export interface SearchEnd {
  readonly finalCheck?: FinalCheck;
  readonly stopped?: Reduction["stopped"];
}

const sizeOf = ({ launch }: TestCase) => countTokens(launch.source);

export class SearchSupervisor {
  /** The last best that was confirmed, or after a device failure the smaller one that could not be. */
  checkpoint?: TestCase;
  /** The last best before the test was relaxed. A later run starts with the strict test, and so from here. */
  lastUndecided?: TestCase;
  /** Every best so far, from the start on. */
  private history: TestCase[] = [];
  /** The first of the history, until it has been tested. */
  private assumed?: TestCase;
  private rollbacks = 0;
  private smallestConfirmed = Infinity;

  constructor(
    private readonly evaluator: CachingEvaluator,
    private readonly progress: ProgressTracker,
    private readonly options: SupervisorOptions,
  ) {}

  get best(): TestCase {
    return this.history[this.history.length - 1];
  }

  /** `saved` are results of earlier runs, to continue from if they still show the bug. */
  async start(saved: readonly TestCase[]): Promise<void> {
    const { firstRun, initial, timeLimit } = this.options;
    if (!firstRun || saved.length > 0) return this.startTested(saved);
    // Printing the original seldom loses the bug, and the first smaller candidate that shows it makes the test needless.
    const [printed] = initial();
    this.evaluator.assume(printed, { differences: firstRun.differences });
    this.evaluator.adopt(printed);
    [this.assumed, this.checkpoint, this.history] = [printed, printed, [printed]];
    this.smallestConfirmed = sizeOf(printed);
    timeLimit.bestTook(firstRun.seconds);
    this.reportBest();
  }

  private async startTested(saved: readonly TestCase[]): Promise<void> {
    const { initial, firstRun, whyNotReproduced } = this.options;
    for (const { note, ...testCase } of initial()) {
      if (!(await this.adoptIfInteresting(testCase, firstRun !== undefined && !note))) continue;
      if (note) this.progress.note(note);
      [this.assumed, this.checkpoint, this.history] = [undefined, testCase, [testCase]];
      this.smallestConfirmed = sizeOf(testCase);
      for (const one of saved.toSorted((a, b) => sizeOf(b) - sizeOf(a))) await this.adoptIfInteresting(one, false);
      return this.reportBest();
    }
    throw new InputError(whyNotReproduced());
  }

  /** `minimal` is the result of a finished search. While it is the best, only the final check is left to do. */
  async run(minimal?: TestCase): Promise<SearchEnd> {
    const { signal, timeLimit } = this.options;
    try {
      for (let failedOnce: TestCase | undefined, skip = this.best === minimal; ; skip = false) {
        const completed = skip || (await this.searchRounds());
        signal?.throwIfAborted();
        if (this.best === this.assumed) {
          await this.startTested([]);
          continue;
        }
        const stopped = timeLimit.searchDeadline.aborted && !skip ? "max-time" : undefined;
        const finalCheck = completed ? await this.finalCheck() : undefined;
        if (finalCheck?.relaxedTest && !stopped) {
          this.lastUndecided = this.best;
          this.evaluator.relax(finalCheck.relaxedTest);
          this.progress.note(RELAXED);
          continue;
        }
        if (finalCheck) return { finalCheck, stopped };
        if (++this.rollbacks > MAX_ROLLBACKS || !(await this.waitForRecovery())) return this.stopAtCheckpoint();
        if (completed && failedOnce === this.best && this.history.length > 1)
          this.evaluator.ban(this.history.splice(-1)[0]);
        if (completed) failedOnce = this.best;
        await this.rollBack();
      }
    } catch (error) {
      if (signal?.aborted) return { stopped: "aborted" };
      throw error;
    }
  }

  /** With `retry`, a failure is first put down to chance, the worker or the device. */
  private async adoptIfInteresting(testCase: TestCase, retry: boolean): Promise<boolean> {
    for (let retries = retry ? 2 : 0; ; retries--) {
      const result = await this.timedTest(testCase, this.options.signal).catch(this.noteDeviceError);
      if (result?.kind === "same-bug") break;
      if (result && (result.kind !== "no-bug" || retries <= 0)) return false;
      if (retries < -MAX_ROLLBACKS || !(await this.waitForRecovery()))
        throw new DeviceError("it no longer shows the bug");
    }
    this.history.push(testCase);
    this.evaluator.adopt(testCase);
    return true;
  }

  private async timedTest(...args: Parameters<Evaluator["test"]>): ReturnType<Evaluator["test"]> {
    const began = performance.now();
    const result = await this.evaluator.test(...args);
    if (result.kind === "same-bug") this.options.timeLimit.bestTook((performance.now() - began) / 1000);
    return result;
  }

  private reportBest(): void {
    this.progress.newBest(this.best.launch.source);
    if (this.best !== this.assumed) this.options.onChange();
  }

  private readonly noteDeviceError = (error: unknown): undefined => {
    if (!(error instanceof DeviceError)) throw error;
    this.progress.note(`The device has failed: ${error.message.replace(/\.$/, "")}.`);
  };

  /** False if it was stopped by a failed checkpoint or device. */
  private async searchRounds(): Promise<boolean> {
    for (let round = 1; !this.options.timeLimit.searchDeadline.aborted; round++) {
      const before = this.best;
      if (!(await this.search())) return false;
      const { rate } = this.evaluator.interestingness.retestPolicy.flags;
      const shrank = round === 1 || sizeOf(this.best) < sizeOf(before);
      if (!isFlaky(rate) || !shrank || round === FLAKY_ROUNDS || this.options.signal?.aborted) break;
      this.evaluator.cache.clear();
    }
    return true;
  }

  private async search(): Promise<boolean> {
    const { evaluator, options, progress } = this;
    const [failure, done] = [new AbortController(), new AbortController()];
    const { searchDeadline } = options.timeLimit;
    const signal = AbortSignal.any([failure.signal, done.signal, searchDeadline, options.signal ?? done.signal]);
    // Every test in flight listens.
    setMaxListeners(0, signal);
    const checkpoints = this.checkpointRunner(failure, signal);
    const supervise = async (test: () => Promise<TestResult>): Promise<TestResult> => {
      checkpoints.startIfDue();
      const result = await test().catch((error) => {
        if (!signal.aborted) failure.abort(this.noteDeviceError(error));
      });
      // A result that comes after a failure is not to be trusted.
      return result && !failure.signal.aborted ? result : { kind: "no-bug" };
    };
    const supervised: Evaluator = {
      validate: (...args) => evaluator.validate(...args),
      adopt: (testCase) => evaluator.adopt(testCase),
      trace: (...args) => evaluator.trace(...args),
      test: (...args) => supervise(() => this.timedTest(...args)),
      probe: (...args) => supervise(() => evaluator.probe(...args)),
    };
    const onBest = (testCase: TestCase) => {
      this.history.push(testCase);
      this.reportBest();
    };
    const events = { onBest, onTest: progress.testStarted, onRejected: progress.rejected };
    const { differences, diagnostics } = evaluator.baselineOf(this.best);
    const known = { wrong: firstSignificant(differences), toleratedFaults: countWithoutSamples(diagnostics) };
    try {
      progress.addPasses((await shrink(this.best, supervised, { ...options, ...events, ...known, signal })).passes);
    } finally {
      done.abort();
      await checkpoints.settled();
    }
    return !failure.signal.aborted;
  }

  /** Confirms one checkpoint at a time, while the search goes on. */
  private checkpointRunner(failure: AbortController, signal: AbortSignal) {
    let pending: Promise<void> | undefined;
    let due = performance.now() + CHECKPOINT.milliseconds;
    const check = async (best: TestCase) => {
      if (!(await (best === this.assumed ? this.testAssumed(best, signal) : this.confirm(best, signal))))
        failure.abort();
      due = performance.now() + CHECKPOINT.milliseconds;
      pending = undefined;
    };
    const startIfDue = () => {
      const { best, checkpoint = best, evaluator } = this;
      const shrunk = best.launch.source.length * CHECKPOINT.shrunk <= checkpoint.launch.source.length;
      const failures = best === this.assumed ? FAILURES_TO_TEST_START : CHECKPOINT.failures;
      if (pending || !(shrunk || evaluator.failuresInARow >= failures || performance.now() > due)) return;
      evaluator.failuresInARow = 0;
      pending = check(best).catch((error) => {
        if (!signal.aborted) throw error;
      });
      pending.catch(() => failure.abort());
    };
    return { startIfDue, settled: () => pending };
  }

  /** Whether the search can go on. */
  private async testAssumed(assumed: TestCase, signal: AbortSignal): Promise<boolean> {
    const result = await this.evaluator.test(assumed, signal).catch(this.noteDeviceError);
    if (result?.kind !== "same-bug") return result !== undefined && this.best !== assumed;
    this.assumed = undefined;
    this.options.onChange();
    return true;
  }

  private async confirm(testCase: TestCase, signal?: AbortSignal): Promise<boolean> {
    if (!(await this.evaluator.confirm(testCase, signal).catch(this.noteDeviceError))) return false;
    this.checkpoint = testCase;
    if (sizeOf(testCase) < this.smallestConfirmed) [this.smallestConfirmed, this.rollbacks] = [sizeOf(testCase), 0];
    return true;
  }

  private async finalCheck(): Promise<FinalCheck | undefined> {
    const { signal } = this.options;
    this.progress.emit({ kind: "final-check" });
    const candidate = await this.evaluator.reload(this.best, signal);
    return this.evaluator.interestingness.finalCheck(candidate, signal).catch(this.noteDeviceError);
  }

  /** Waits until the device shows the original's bug again, and measures how often it does. */
  private async waitForRecovery(): Promise<boolean> {
    const { interestingness: test, cache } = this.evaluator;
    const { original, timeLimit, signal } = this.options;
    const recoveryTimeout = Math.min(this.options.recoveryTimeout, Math.floor(timeLimit.secondsLeft));
    cache.clear();
    const candidate = await this.evaluator.reload(original, signal);
    const end = performance.now() + recoveryTimeout * 1000;
    const isHealthy = async (fresh: boolean) => (await test.isDeviceHealthy?.(fresh, signal)) ?? true;
    const runOriginal = (fresh: boolean) => test.runOnce(candidate, fresh, signal);
    for (let pause = 100, first = true; ; pause = Math.min(2 * pause, MAX_PAUSE_MILLISECONDS), first = false) {
      const recovered = await test.retestPolicy.recalibrate(isHealthy, runOriginal).catch((error) => {
        if (!(error instanceof DeviceError)) throw error;
      });
      if (recovered || performance.now() >= end) return recovered ?? false;
      if (first) this.progress.note(`Waiting up to ${recoveryTimeout} s for the original to show its bug again.`);
      await sleep(Math.min(pause, end - performance.now()), undefined, { signal });
    }
  }

  /** Goes back, in doubling strides, to a best that is confirmed under the present retest policy. */
  private async rollBack(): Promise<void> {
    const { length } = this.history;
    for (let stride = 1; this.history.length > 1 && !(await this.confirm(this.best, this.options.signal)); stride *= 2)
      this.history = this.history.slice(0, Math.max(1, this.history.length - stride));
    this.checkpoint = this.best;
    this.evaluator.adopt(this.best);
    if (this.history.length < length)
      this.progress.note("A candidate failed its retest, so the search went back to an earlier one.");
    this.reportBest();
  }

  /** What was accepted after the last checkpoint may be due to the failing device. */
  private stopAtCheckpoint(): SearchEnd {
    const { best, checkpoint = best } = this;
    this.history.push(checkpoint);
    this.checkpoint = best;
    this.reportBest();
    return { stopped: "device" };
  }
}
