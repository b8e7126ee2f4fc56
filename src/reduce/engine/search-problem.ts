// All that the search knows of what it reduces.

/** An edit as the search sees it: with estimates, and without its content. */
export interface RatedEdit {
  /** The same edit has the same key in every later candidate. */
  readonly key: string;
  readonly pass: string;
  /** About how much it removes. */
  readonly gain: number;
  /** How likely it is to lose the bug: it succeeds with a chance of e to the minus this. */
  readonly risk: number;
  /** Where it applies. Edits whose spans overlap are never applied together. */
  readonly span: readonly [start: number, end: number];
  /** It replaces the whole candidate. */
  readonly alone?: boolean;
  /** It removes what is in its span, so its failure says that the bug needs something there. */
  readonly deletes?: boolean;
  /** Try it again after any change at all, so that the result is minimal with respect to it. */
  readonly exhaustive?: boolean;
}

export interface ProbeBase<Candidate> {
  readonly candidate: Candidate;
  readonly openTiers: number;
  /** Whether it shows the bug. Its test may not have ended. */
  readonly outcome: Promise<boolean>;
}

export interface SearchProblem<Candidate, Edit extends RatedEdit> {
  /** How many tiers of edits there are. A tier opens when those before it have nothing left to try. */
  readonly tiers: number;
  edits(candidate: Candidate, tier: number): Promise<readonly Edit[]>;
  /** Undefined if the edits give no well-typed candidate. */
  apply(candidate: Candidate, edits: readonly Edit[]): Candidate | undefined;
  /** Equal for candidates that would get the same result. */
  key(candidate: Candidate): string;
  /** The order of candidates: compared from the left, smaller is better. */
  rank(candidate: Candidate): readonly number[];
  /** The size in the units of `gain`. */
  size(candidate: Candidate): number;
  /** The checks that need no driver. Gives the candidate back, with what was learnt of it, if it is valid. */
  validate(candidate: Candidate, edits: readonly Edit[]): Promise<Candidate | undefined>;
  /**
   * The interestingness test. Gives the candidate back if it still shows the bug: a new one if what was learnt of it
   * changes its edits. The signal is aborted when the result can no longer be of use.
   */
  test(candidate: Candidate, edits: readonly Edit[], signal: AbortSignal): Promise<Candidate | undefined>;
  /** Starts a test that leads to more edits in the open tiers, if one is due for this candidate. */
  probe?(base: ProbeBase<Candidate>, signal: AbortSignal): Promise<void> | undefined;
  onBest(candidate: Candidate): void | Promise<void>;
}

export function isBetter<Candidate>(
  problem: { rank(candidate: Candidate): readonly number[] },
  a: Candidate,
  b: Candidate,
): boolean {
  return precedes(problem.rank(a), problem.rank(b));
}

export function precedes(a: readonly number[], b: readonly number[]): boolean {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at >= 0 && a[at] < b[at];
}
