import { RiskModel } from "./risk-model.js";
import type { RatedEdit } from "./search-problem.js";

/** An edit that failed is worth another try once the candidate has shrunk to this part of its size... */
const RETRY_AT = 0.4;
/** ...or to this part, when nothing else is left. */
const LAST_RETRY_AT = 0.8;

/** A failed group that has waited while the candidate shrank to this part is queued again. */
const REQUEUE_AT = 0.6;
/** A batch with this much risk is as likely to fail as to succeed. */
const MAX_BATCH_RISK = Math.LN2;
/** An expected gain is negligible below this part of the size, and this part of a running batch's. */
const NEGLIGIBLE_PART = 0.04;
const NEGLIGIBLE_BESIDE = 0.15;
/** The version of no candidate. */
const EARLIER = -1;

interface FailedEdit {
  readonly size: number;
  readonly version: number;
  /** It is retried after any change: it cost no test, or its pass is exhaustive. */
  readonly eager: boolean;
}

/** Edits to try together. */
export interface Batch<Edit> {
  edits: readonly Edit[];
  /** The failed group that it is a part of. */
  readonly partOf?: Set<string>;
}

/**
 * Decides what to try next, by group testing: it batches edits for the greatest expected gain, and splits a batch
 * that failed until it has found one edit at fault. The other edits are queued again, with no penalty.
 */
export class BatchPlanner<Edit extends RatedEdit> {
  private readonly risks = new RiskModel();
  private version = EARLIER;
  private edits = new Map<string, Edit>();
  private size = Number.POSITIVE_INFINITY;
  private readonly failures = new Map<string, FailedEdit>();
  /** Each holds at least one edit that lost the bug, in a candidate of the given size. */
  private readonly failedGroups = new Map<Set<string>, number>();
  private readonly running = new Set<Batch<Edit>>();

  /** `riskTolerance` is how many times the usual risk a batch may have. The edits are spread over `width` batches. */
  constructor(
    private readonly jitter: (key: string) => number,
    private readonly riskTolerance: number,
    private readonly width: number,
  ) {}

  /** Starts on another candidate. `version` tells it from all others, and `applied` are the keys that led to it. */
  advance(size: number, version: number, applied: ReadonlySet<string>): void {
    this.size = size;
    this.version = version;
    this.risks.applied = applied;
    this.edits = new Map();
    this.forget((failure) => size <= failure.size * RETRY_AT);
    for (const [group, then] of this.failedGroups) if (size <= then * REQUEUE_AT) this.failedGroups.delete(group);
  }

  add(edits: readonly Edit[]): void {
    for (const edit of edits) this.edits.set(edit.key, edit);
  }

  /** Queues old failures again, and says whether there were any. */
  retryFailed(): boolean {
    const hasShrunk = (failure: FailedEdit): boolean => this.size <= failure.size * LAST_RETRY_AT;
    return this.forget((failure) => failure.version !== this.version && (failure.eager || hasShrunk(failure)));
  }

  /** The most promising batch. With `mayOverlap`, it may be at the same places as one that is running. */
  next(mayOverlap: boolean): Batch<Edit> | undefined {
    this.risks.locate(this.edits);
    const running = this.runningEdits();
    const batches = this.parts(new Set(running.map((edit) => edit.key)));
    const [queued, avoid] = [this.queued(), mayOverlap ? [] : running];
    for (const edits of [this.choose(queued, avoid, 0, this.maxRisk()), this.bestAlone(queued)])
      if (edits.length > 0) batches.push({ edits });
    const [best] = batches.sort((a, b) => this.expectedGain(b) - this.expectedGain(a));
    if (!best || this.isNegligible(best)) return undefined;
    this.running.add(best);
    return best;
  }

  get hasQueued(): boolean {
    return this.queued().length > 0;
  }

  /** All edits that have succeeded on other candidates, filled up with further ones to this much risk. */
  union(maxRisk: number): Batch<Edit> | undefined {
    this.risks.locate(this.edits);
    const [queued, claimed] = [this.queued(), this.claims([])];
    const known = queued
      .filter((edit) => this.risks.hasSucceeded(edit))
      .sort((a, b) => b.gain - a.gain)
      .filter((edit) => claim(claimed, edit));
    const room = maxRisk - this.risks.total(known);
    const safe = queued.filter((edit) => !this.risks.hasSucceeded(edit) && this.risks.of(edit) < room);
    const batch = { edits: [...known, ...this.choose(safe, [...known, ...this.runningEdits()], gainOf(known), room)] };
    if (this.expectedGain(batch) <= this.expectedGain({ edits: this.bestAlone(queued) })) return undefined;
    this.running.add(batch);
    return batch;
  }

  /** It succeeds with a chance of e to the minus this. */
  riskOf({ edits, partOf }: Batch<Edit>): number {
    const holdsFault = partOf ? edits.length / (Math.max(partOf.size, edits.length) + 0.5) : 0;
    return this.risks.total(edits) - Math.log1p(-holdsFault);
  }

  /** Adds edits to a batch that has turned out to gain only this much, and gives those that it added. */
  extend(batch: Batch<Edit>, gain: number): readonly Edit[] {
    if (batch.partOf) return [];
    const { edits } = batch;
    const room = this.maxRisk() - this.risks.total(edits);
    const more = this.choose(this.queued(), this.runningEdits(), edits.length > 0 ? Math.max(1, gain) : 0, room);
    batch.edits = [...edits, ...more];
    return more;
  }

  /** The edit cannot be tested on this candidate. */
  reject(edit: Edit, size: number, version: number): void {
    this.failures.set(edit.key, { size, version, eager: true });
    this.risks.forgetSuccess(edit.key);
  }

  /** `applied` are the keys of its edits and of all that led to its base. */
  succeeded(batch: Batch<Edit>, applied: Iterable<string>): void {
    this.end(batch);
    this.risks.learn(batch.edits, true);
    this.risks.markSucceeded(applied);
    for (const edit of batch.edits) batch.partOf?.delete(edit.key);
  }

  failed(batch: Batch<Edit>, size: number, version: number): void {
    const { edits, partOf } = batch;
    this.end(batch);
    if (partOf) this.failedGroups.delete(partOf);
    else this.risks.learn(edits, false);
    for (const edit of edits) this.risks.forgetSuccess(edit.key);
    if (edits.length === 1) this.markFailed(edits[0], size, version);
    else this.failedGroups.set(new Set(edits.map((edit) => edit.key)), size);
  }

  /** Frees a batch's edits for other batches. */
  end(batch: Batch<Edit>): void {
    this.running.delete(batch);
  }

  /** As they are proposed for the present candidate. */
  private runningEdits(): Edit[] {
    return [...this.running].flatMap((batch) => batch.edits.flatMap(({ key }) => this.edits.get(key) ?? []));
  }

  private queued(): Edit[] {
    const taken = new Set(this.runningEdits().map((edit) => edit.key));
    for (const group of this.failedGroups.keys()) for (const key of group) taken.add(key);
    return [...this.edits.values()].filter(({ key }) => !taken.has(key) && !this.failures.has(key));
  }

  /** Where there are jobs enough, small batches are better: their union takes no longer, and fewer fail. */
  private maxRisk(): number {
    const most = MAX_BATCH_RISK * this.riskTolerance;
    if (this.width === 1) return most;
    const likely = [...this.edits.values()].filter((edit) => this.risks.of(edit) < most);
    return Math.min(most, this.risks.total(likely) / this.width);
  }

  private markFailed(edit: Edit, size: number, version: number): void {
    this.failures.set(edit.key, { size, version, eager: edit.exhaustive === true });
    this.risks.markFailed(edit.key);
  }

  private forget(isStale: (failure: FailedEdit) => boolean): boolean {
    const stale = [...this.failures].filter(([, failure]) => isStale(failure));
    for (const [key] of stale) this.failures.delete(key);
    return stale.some(([key]) => this.edits.has(key));
  }

  /** Many jobs can take more batches than one thread can make, so those that gain little wait for the better ones. */
  private isNegligible(batch: Batch<Edit>): boolean {
    if (this.width === 1) return false;
    const gain = this.expectedGain(batch);
    const isPending = ({ edits }: Batch<Edit>) => edits.some(({ key }) => this.edits.has(key));
    const others = [...this.running].filter(isPending).map((other) => this.expectedGain(other));
    return gain < NEGLIGIBLE_PART * this.size && gain < NEGLIGIBLE_BESIDE * Math.max(0, ...others);
  }

  private expectedGain({ edits, partOf }: Batch<Edit>): number {
    // No edit of a failed group is applied until the group is resolved, so the gain of all counts.
    if (partOf) return 0.4 * gainOf(this.members(partOf));
    return gainOf(edits) * Math.exp(-this.risks.total(edits) / this.riskTolerance);
  }

  private members(group: Set<string>): Edit[] {
    return [...group].flatMap((key) => (this.failures.has(key) ? [] : (this.edits.get(key) ?? [])));
  }

  /** The next part of each failed group: its safer half or, with many jobs, one of several that are tested at once. */
  private parts(running: ReadonlySet<string>): Batch<Edit>[] {
    const batches: Batch<Edit>[] = [];
    const ways = Math.max(2, Math.floor(this.width / 2));
    for (const group of this.failedGroups.keys()) {
      const members = this.members(group);
      const free = members.filter(({ key }) => !running.has(key));
      if (free.length < members.length && (this.width === 1 || free.length === 0)) continue;
      if (members.length > 1) {
        batches.push({ edits: this.safestPart(free, members.length / ways / free.length), partOf: group });
        continue;
      }
      this.failedGroups.delete(group);
      // Only if all the others have succeeded is the last one known to be at fault.
      if (group.size === 1 && members.length === 1) this.markFailed(members[0], this.size, EARLIER);
    }
    return batches;
  }

  private safestPart(members: Edit[], share: number): Edit[] {
    // Neighbours tend to succeed or fail together, and later code tends to depend on earlier code.
    const odds = (edit: Edit): number => Math.round(Math.log2(edit.gain / this.risks.of(edit)) / 2);
    members.sort((a, b) => odds(b) - odds(a) || b.span[0] - a.span[0]);
    // The risks have just been shown to be wrong, so the count weighs as much.
    const total = this.risks.total(members);
    let budget = 2 * share;
    const end = members.findIndex((edit) => {
      const weight = this.risks.of(edit) / total + 1 / members.length;
      budget -= weight;
      return budget + weight / 2 < 0;
    });
    return end < 0 ? members : members.slice(0, Math.max(1, end));
  }

  /** Takes edits, most gain for the risk first, for as long as each raises the expected gain. */
  private choose(queued: readonly Edit[], avoid: readonly Edit[], gainSoFar: number, maxRisk: number): Edit[] {
    const rated = queued.map((edit) => {
      const risk = this.risks.of(edit) / this.riskTolerance;
      // Between two edits with like gain for their risk, the larger covers the smaller.
      const priority = (edit.gain ** 1.15 * this.jitter(edit.key)) / Math.expm1(risk);
      return { edit, risk, priority };
    });
    const claimed = this.claims(avoid);
    const chosen: Edit[] = [];
    let [gain, room] = [gainSoFar, maxRisk / this.riskTolerance];
    for (const { edit, risk } of rated.sort((a, b) => b.priority - a.priority)) {
      const raisesGain = gain === 0 || (risk < room && edit.gain > gain * Math.expm1(risk));
      if (!raisesGain || !claim(claimed, edit)) continue;
      room -= risk;
      chosen.push(edit);
      gain += edit.gain;
    }
    return chosen;
  }

  /** The best of the edits that replace the whole candidate. Any small edit that `choose` takes first would shut it out. */
  private bestAlone(queued: readonly Edit[]): Edit[] {
    const batches = queued.filter((edit) => edit.alone).map((edit) => ({ edits: [edit] }));
    return batches.sort((a, b) => this.expectedGain(b) - this.expectedGain(a)).at(0)?.edits ?? [];
  }

  /** For each place in the candidate, whether one of these edits covers it. */
  private claims(edits: readonly Edit[]): Uint8Array {
    const claimed = new Uint8Array([...this.edits.values()].reduce((end, { span }) => Math.max(end, span[1]), 0));
    for (const edit of edits) claimed.fill(1, ...edit.span);
    return claimed;
  }
}

function gainOf(edits: readonly RatedEdit[]): number {
  return edits.reduce((sum, edit) => sum + edit.gain, 0);
}

/** Takes an edit's span, unless some of it is taken already. */
function claim(claimed: Uint8Array, { span }: RatedEdit): boolean {
  if (claimed.subarray(...span).includes(1)) return false;
  claimed.fill(1, ...span);
  return true;
}
