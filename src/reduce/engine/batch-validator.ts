import type { PassCounterTable } from "./pass-counters.js";
import { isBetter, type RatedEdit, type SearchProblem } from "./search-problem.js";

/** Once a batch has shrunk its base to this part, more than a few edits are not sorted out: they cost less next time. */
const [ENOUGH_AT, FEW_EDITS] = [0.7, 16];

/** A valid candidate, and the edits that made it from an earlier one. */
export interface ValidBatch<Candidate, Edit> {
  readonly candidate: Candidate;
  readonly edits: readonly Edit[];
}

export interface BatchBase<Candidate, Edit> {
  readonly candidate: Candidate;
  /** The search has gone on, and the batch is no longer wanted. */
  isStale(): boolean;
  /** The edit gives nothing valid and smaller. */
  onInvalid(edit: Edit): void;
}

/** Takes out of a batch the edits that make it invalid, so that a test is not wasted on them. */
export class BatchValidator<Candidate, Edit extends RatedEdit> {
  private readonly rejected = new Set<string>();

  constructor(
    private readonly problem: SearchProblem<Candidate, Edit>,
    private readonly counters: PassCounterTable,
  ) {}

  /** Adds to `valid` as many of the edits as pass validation. With `isInvalid`, they are known not to pass together. */
  async add(
    base: BatchBase<Candidate, Edit>,
    valid: ValidBatch<Candidate, Edit>,
    more: readonly Edit[],
    isInvalid = false,
  ): Promise<ValidBatch<Candidate, Edit>> {
    if (base.isStale()) return valid;
    const edits = [...valid.edits, ...more];
    if (!isInvalid) {
      this.counters.count(more, "tests");
      const candidate = await this.validate(base.candidate, edits, valid.candidate);
      if (candidate) return { candidate, edits };
    }
    if (more.length === 1) {
      base.onInvalid(more[0]);
      return valid;
    }
    const middle = Math.ceil(more.length / 2);
    const half = await this.add(base, valid, more.slice(0, middle));
    const { problem } = this;
    if (more.length > FEW_EDITS && problem.size(half.candidate) < ENOUGH_AT * problem.size(base.candidate)) return half;
    return this.add(base, half, more.slice(middle), half.edits.length === valid.edits.length + middle);
  }

  private async validate(base: Candidate, edits: Edit[], toBeat: Candidate): Promise<Candidate | undefined> {
    const { problem } = this;
    const candidate = problem.apply(base, edits);
    if (!candidate || !isBetter(problem, candidate, toBeat)) return undefined;
    const key = problem.key(candidate);
    if (this.rejected.has(key)) return undefined;
    const validated = await problem.validate(candidate, edits);
    if (!validated) this.rejected.add(key);
    return validated && isBetter(problem, validated, toBeat) ? validated : undefined;
  }
}
