import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { type Batch, BatchPlanner } from "./batch-planner.js";
import { type BatchBase, BatchValidator, type ValidBatch } from "./batch-validator.js";
import { PassCounterTable } from "./pass-counters.js";
import { isBetter, type RatedEdit, type SearchProblem } from "./search-problem.js";
import { Step } from "./step.js";
import { TaskGroup } from "./task-group.js";

/** How often a batch is filled up again after validation has removed edits from it. */
const FILL_ROUNDS = 3;
/** From this many jobs on, some are spent on tests that only save waiting. */
const MANY_JOBS = 4;
/** The search goes on from a batch with less risk than this as soon as its test starts... */
const SAFE_RISK = 0.25;
/** ...unless the head would then have more risk than this, or wait for more tests than this. */
const MAX_HEAD_RISK = 0.5;
const MAX_HEAD_DEPTH = 3;
/** The most risk of a head that is taken because jobs would else be idle. */
const MAX_IDLE_RISK = 1.5;
/** With many jobs, a batch still goes to its test unless the head has shrunk to this part of the batch's base. */
const STALE_AT = 0.85;
/** A test is aborted when the best has shrunk to this part of its candidate. A head this far ahead is not probed. */
const ABORT_AT = 0.45;

const OBSOLETE = new Error("The result of this test is no longer needed.");

export interface SearchOptions {
  readonly jobs: number;
  readonly seed: number;
  /** A success costs far more than a failure, as where it is a crash or a hang, so batches should be larger. */
  readonly costlySuccess?: boolean;
  readonly signal?: AbortSignal;
}

/** Reduces to a fixed point, or until the signal is aborted. */
export async function search<Candidate, Edit extends RatedEdit>(
  start: Candidate,
  problem: SearchProblem<Candidate, Edit>,
  options: SearchOptions,
  counters = new PassCounterTable(),
): Promise<Candidate> {
  const run = new Search(start, problem, options, counters);
  await run.toFixedPoint();
  return run.best.candidate;
}

async function unlessObsolete<Result>({ signal }: AbortController, result: Promise<Result>) {
  try {
    return await result;
  } catch (error) {
    if (!signal.aborted && error !== OBSOLETE) throw error;
    return "obsolete" as const;
  }
}

class Search<Candidate, Edit extends RatedEdit> {
  best: Step<Candidate>;
  /** What new batches are applied to: the best, or a smaller candidate whose test has not ended. */
  private head: Step<Candidate>;
  private readonly planner: BatchPlanner<Edit>;
  private readonly validator: BatchValidator<Candidate, Edit>;
  private readonly tasks: TaskGroup;
  private readonly testing = new Map<Step<Candidate>, AbortController>();
  /** Tested candidates, and whether each showed the bug. */
  private readonly results = new Map<string, Promise<Candidate | undefined>>();
  private validating = 0;
  private probing?: readonly [Step<Candidate>, AbortController];
  /** How many of the head's tiers the planner has. It is replaced when they must be proposed anew. */
  private loaded = { tiers: 0 };

  constructor(
    start: Candidate,
    private readonly problem: SearchProblem<Candidate, Edit>,
    private readonly options: SearchOptions,
    private readonly counters: PassCounterTable,
  ) {
    const { seed, jobs, costlySuccess } = options;
    const random = xoroshiro128plus(seed);
    const jitter = () => 1 + uniformFloat64(random) / 20;
    this.planner = new BatchPlanner(jitter, costlySuccess ? 4 : 1, jobs >= MANY_JOBS ? jobs : 1);
    this.validator = new BatchValidator(problem, counters);
    this.tasks = new TaskGroup(jobs);
    this.best = this.head = new Step(start);
    this.best.pass(start);
    this.moveHead(this.best);
  }

  async toFixedPoint(): Promise<void> {
    const { tasks } = this;
    while (!this.isStopped) {
      // A task may end while the next is chosen, and leave more to do.
      const [wasIdle, change] = [tasks.isIdle, tasks.nextChange()];
      const foundWork = tasks.hasFreeJob && (await this.findWork().catch(tasks.fail));
      // Results that have come in meanwhile go first.
      if (foundWork) await new Promise((resolve) => setImmediate(resolve));
      else if (wasIdle) break;
      else await change;
    }
    await tasks.settled();
    if (tasks.error && !this.options.signal?.aborted) throw tasks.error.cause;
  }

  private get isStopped(): boolean {
    return this.tasks.error !== undefined || this.options.signal?.aborted === true;
  }

  /** Gives a free job the most useful work, or else makes more edits available. False if it can do neither. */
  private async findWork(): Promise<boolean> {
    // What a probe finds makes most edits needless, and making them would only delay it.
    if (this.probing) return false;
    await this.loadEdits();
    if (this.startProbe()) return true;
    const { planner, head, options } = this;
    const safeRisk = head.depth < MAX_HEAD_DEPTH ? Math.min(SAFE_RISK, MAX_HEAD_RISK - head.totalRisk) : 0;
    const union = options.jobs >= MANY_JOBS ? planner.union(safeRisk) : undefined;
    const batch = union ?? planner.next(false) ?? (this.tasks.isIdle ? undefined : planner.next(true));
    if (batch) {
      // After an edit that goes alone, a job is better spent on the next than on a guess that this one succeeds.
      const isSafe = union || (options.jobs > 1 && !batch.edits[0].alone && planner.riskOf(batch) < safeRisk);
      const started = this.start(batch, union ? 1 : FILL_ROUNDS);
      const step = isSafe && (await started);
      if (step && !step.isLost && this.head === head && this.isBetter(step, head)) this.moveHead(step);
      return true;
    }
    if (this.validating > 0) return false;
    const likeliest = this.likeliestStep();
    if (likeliest) this.moveHead(likeliest);
    else if (planner.hasQueued) return false;
    else if (head.openTiers < this.problem.tiers) head.openTiers++;
    else return head === this.best && planner.retryFailed();
    return true;
  }

  /**
   * The most promising candidate that is being tested. Many jobs are better spent on further tiers than on a guess
   * that one which replaces all succeeds.
   */
  private likeliestStep(): Step<Candidate> | undefined {
    const worth = (step: Step<Candidate>): number =>
      Math.exp(-step.totalRisk) * Math.sqrt(1 + Math.max(0, this.sizeOf(this.head) - this.sizeOf(step)));
    return [...this.testing.keys()]
      .filter((step) => step.totalRisk < MAX_IDLE_RISK && this.isBetter(step, this.head))
      .filter(
        (step) => !step.replacesAll || this.head.openTiers === this.problem.tiers || this.options.jobs < MANY_JOBS,
      )
      .sort((a, b) => worth(b) - worth(a))[0];
  }

  private moveHead(head: Step<Candidate>): void {
    head.openTiers = Math.max(head.openTiers, head.parent?.openTiers ?? 0);
    this.head = head;
    this.loaded = { tiers: 0 };
    this.planner.advance(this.sizeOf(head), head.id, head.applied);
  }

  /** Goes back from a head that has failed, or that the best has overtaken. */
  private correctHead(): void {
    let head: Step<Candidate> | undefined = this.head;
    while (head?.isLost) head = head.parent;
    if (!head || !this.isBetter(head, this.best)) head = this.best;
    if (head !== this.head) this.moveHead(head);
  }

  private async loadEdits(): Promise<void> {
    while (this.loaded.tiers < this.head.openTiers) {
      const { loaded } = this;
      const edits = await this.problem.edits(this.head.candidate, loaded.tiers++);
      if (loaded === this.loaded) this.planner.add(edits);
    }
  }

  private startProbe(): boolean {
    const [{ head, best }, controller] = [this, new AbortController()];
    // A head that has lost most of the best may well have lost the bug.
    const step = this.sizeOf(head) < ABORT_AT * this.sizeOf(best) ? best : head;
    const probe = this.problem.probe?.(step, controller.signal);
    if (!probe) return false;
    this.probing = [step, controller];
    this.tasks.start(async () => {
      await unlessObsolete(controller, probe);
      this.probing = undefined;
      this.loaded = { tiers: 0 };
    });
    return true;
  }

  /** Validates and tests a batch in the background. Gives its step as soon as the test has started. */
  private start(batch: Batch<Edit>, fillRounds: number): Promise<Step<Candidate> | undefined> {
    return new Promise((onStarted) => {
      this.tasks.start(async (release) => {
        const [base, began] = [this.head, performance.now()];
        let step: Step<Candidate> | undefined;
        try {
          this.validating++;
          const candidate = await this.validate(batch, base, fillRounds).finally(() => this.validating--);
          step = candidate && new Step(candidate, base, batch.edits, this.planner.riskOf(batch));
          onStarted(step);
          if (step) await this.test(batch, base, step, release);
        } finally {
          onStarted(undefined);
          if (step?.state === "testing") step.fail();
          this.planner.end(batch);
          this.counters.share(batch.edits, "seconds", (performance.now() - began) / 1000);
        }
      });
    });
  }

  /** Leaves in the batch the edits that give the candidate. */
  private async validate(batch: Batch<Edit>, step: Step<Candidate>, rounds: number): Promise<Candidate | undefined> {
    const size = this.sizeOf(step);
    const base: BatchBase<Candidate, Edit> = {
      candidate: step.candidate,
      isStale: () => this.isStale(step),
      onInvalid: (edit) => this.planner.reject(edit, size, step.id),
    };
    let valid: ValidBatch<Candidate, Edit> = { candidate: base.candidate, edits: [] };
    for (let more = batch.edits, round = 1; more.length > 0; round++) {
      valid = await this.validator.add(base, valid, more);
      batch.edits = valid.edits;
      if (round === rounds || step !== this.head) break;
      more = this.planner.extend(batch, size - this.problem.size(valid.candidate));
    }
    return valid.edits.length === 0 || base.isStale() ? undefined : valid.candidate;
  }

  /** Useful edits are proposed again for the new head, where they gain more and cost less. */
  private isStale(base: Step<Candidate>): boolean {
    if (this.isStopped || base.isLost) return true;
    if (base === this.head) return false;
    return this.options.jobs < MANY_JOBS || this.sizeOf(this.head) < STALE_AT * this.sizeOf(base);
  }

  private async test(batch: Batch<Edit>, base: Step<Candidate>, step: Step<Candidate>, release: () => void) {
    const [key, controller] = [this.problem.key(step.candidate), new AbortController()];
    if (!this.results.has(key)) this.counters.count(batch.edits, "driverTests");
    const result = this.results.get(key) ?? this.problem.test(step.candidate, batch.edits, controller.signal);
    this.results.set(key, result);
    this.tasks.notify();
    this.testing.set(step, controller);
    const tested = await unlessObsolete(controller, result).finally(() => this.testing.delete(step));
    if (tested === "obsolete") this.results.delete(key);
    else if (tested) return this.accept(batch, step, tested);
    step.fail();
    this.correctHead();
    this.abortObsolete();
    if (tested === "obsolete") return;
    // The edits are at fault only if their base shows the bug.
    if (base.state === "testing") release();
    if (await base.outcome) this.planner.failed(batch, this.sizeOf(base), base.id);
  }

  /** The one place that accepts a candidate. The edits of a success that is not the best join a later batch. */
  private async accept(batch: Batch<Edit>, step: Step<Candidate>, tested: Candidate): Promise<void> {
    if (step === this.head && tested !== step.candidate) this.loaded = { tiers: 0 };
    step.pass(tested);
    this.planner.succeeded(batch, step.applied);
    this.counters.count(batch.edits, "successes");
    if (!this.isBetter(step, this.best)) return;
    this.counters.share(batch.edits, "tokensRemoved", this.sizeOf(this.best) - this.sizeOf(step));
    this.best = step;
    this.correctHead();
    this.abortObsolete();
    await this.problem.onBest(tested);
  }

  private abortObsolete(): void {
    for (const [step, controller] of [...this.testing, ...(this.probing ? [this.probing] : [])])
      if (step.isLost || this.sizeOf(this.best) < ABORT_AT * this.sizeOf(step)) controller.abort(OBSOLETE);
  }

  private sizeOf({ candidate }: Step<Candidate>): number {
    return this.problem.size(candidate);
  }

  private isBetter(a: Step<Candidate>, b: Step<Candidate>): boolean {
    return isBetter(this.problem, a.candidate, b.candidate);
  }
}
