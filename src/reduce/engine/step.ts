import type { RatedEdit } from "./search-problem.js";

/** A candidate that is being tested or has been, and how the search came to it. */
export class Step<Candidate> {
  private static count = 0;
  readonly id = ++Step.count;
  /** The keys of all edits since the start. */
  readonly applied: ReadonlySet<string>;
  /** Whether it shows the bug. */
  readonly outcome: Promise<boolean>;
  /** How many tiers of edits are tried on it. */
  openTiers: number;
  /** Its edit has replaced the whole candidate. */
  readonly replacesAll: boolean;
  state: "testing" | "passed" | "failed" = "testing";
  private resolve!: (passed: boolean) => void;

  /** `risk` is that of its edits alone. */
  constructor(
    public candidate: Candidate,
    public parent?: Step<Candidate>,
    edits: readonly RatedEdit[] = [],
    private readonly risk = 0,
  ) {
    this.applied = new Set([...(parent?.applied ?? []), ...edits.map((edit) => edit.key)]);
    this.replacesAll = edits.some(({ alone }) => alone);
    this.openTiers = parent?.openTiers ?? 1;
    this.outcome = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  /** It shows the bug with a chance of e to the minus this. */
  get totalRisk(): number {
    if (this.state === "testing") return this.risk + (this.parent?.totalRisk ?? 0);
    return this.state === "passed" ? 0 : Number.POSITIVE_INFINITY;
  }

  /** It has failed, or it is still being tested and a step before it has. */
  get isLost(): boolean {
    return this.totalRisk === Number.POSITIVE_INFINITY;
  }

  /** How many tests have yet to end for it and the steps before it. */
  get depth(): number {
    return this.state === "testing" ? 1 + (this.parent?.depth ?? 0) : 0;
  }

  pass(tested: Candidate): void {
    this.candidate = tested;
    this.state = "passed";
    // Or else the best would keep every earlier tree alive.
    this.parent = undefined;
    this.resolve(true);
  }

  fail(): void {
    this.state = "failed";
    this.resolve(false);
  }
}
