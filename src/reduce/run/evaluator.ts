import { firstSignificant } from "../../oracle/classify-symptom.js";
import { digestLaunch } from "../digest.js";
import type { Evaluator, Rejection, TestCase, TestResult, TracedRun, WrongByte } from "../evaluation-types.js";
import { UNSET, VARIES } from "./candidate-warnings.js";
import type { InterestingnessTest, Reproduction, Uninteresting } from "./interestingness/interestingness-test.js";
import type { ProgressTracker } from "./progress-tracker.js";
import type { ResultCache } from "./result-cache.js";
import { resultCase } from "./result-case.js";
import type { Baseline, ValidatedCase, Validator } from "./validator.js";

/** Validates each candidate, then looks in the cache, and only then runs the interestingness test. */
export class CachingEvaluator implements Evaluator {
  /** How many candidates in a row have failed the interestingness test. */
  failuresInARow = 0;
  private best: Baseline & Partial<Reproduction>;
  private readonly validated = new WeakMap<TestCase, ValidatedCase>();
  private readonly banned = new Set<string>();
  /** For each candidate that showed the bug, by its digest. */
  private readonly baselines = new Map<string, Baseline & Reproduction>();

  constructor(
    private validator: Validator,
    public interestingness: InterestingnessTest,
    readonly cache: ResultCache,
    private readonly progress: ProgressTracker,
  ) {
    this.best = validator.original;
  }

  async validate(testCase: TestCase, signal?: AbortSignal, passes?: readonly string[]): Promise<number | undefined> {
    const candidate = await this.validator.validate(testCase, this.best, signal);
    if ("why" in candidate) return void this.progress.rejected(passes, candidate.why);
    this.validated.set(testCase, candidate);
    return this.validator.countDiagnostics(candidate);
  }

  async test(testCase: TestCase, signal?: AbortSignal, passes?: readonly string[]): Promise<TestResult> {
    const candidate: ValidatedCase | Rejection =
      this.validated.get(testCase) ?? (await this.validator.validate(testCase, this.best, signal));
    // A reference run holds whole buffers, and the search may keep the test case for long.
    this.validated.delete(testCase);
    const reject = ({ why }: Uninteresting, result: TestResult = { kind: "no-bug" }) => {
      this.progress.rejected(passes, why);
      return result;
    };
    if ("why" in candidate) return reject(candidate, candidate);
    const key = digestLaunch(testCase.launch);
    if (this.banned.has(key)) return reject({ why: "it has failed the final check twice" });
    const found = await this.testOrLookUp(key, candidate, signal);
    if ("why" in found) return reject(found);
    if (this.best.decided && !found.decided) return reject({ why: "its difference is undecided, unlike the best's" });
    const wrong = wrongByteOf(found);
    const baseline = await this.validator.finish(candidate, wrong, signal);
    if ("why" in baseline) return reject(baseline);
    this.baselines.set(key, { ...withoutOutputs(found), ...baseline });
    return { kind: "same-bug", wrong };
  }

  async probe(testCase: TestCase, signal?: AbortSignal): Promise<TestResult> {
    const baseline = { ...this.best, diagnostics: new Set([...this.best.diagnostics, UNSET, VARIES]) };
    const candidate = await this.validator.validate(testCase, baseline, signal);
    const found =
      "why" in candidate ? candidate : await this.testOrLookUp(digestLaunch(testCase.launch), candidate, signal);
    if (!("why" in found)) return { kind: "same-bug", wrong: wrongByteOf(found), outputs: found.outputs };
    this.progress.rejected(["probe"], found.why);
    return { kind: "no-bug" };
  }

  /** For the original in another form, which is taken to show the bug as the original does. */
  assume(testCase: TestCase, reproduction: Reproduction): void {
    this.baselines.set(digestLaunch(testCase.launch), { ...reproduction, ...this.validator.original });
  }

  adopt(testCase: TestCase): void {
    this.best = this.baselineOf(testCase);
  }

  async confirm(testCase: TestCase, signal?: AbortSignal): Promise<boolean> {
    const candidate = await this.reload(testCase, signal);
    return candidate.referenceRun?.result.status !== "fault" && this.interestingness.confirm(candidate, signal);
  }

  trace(
    testCase: TestCase,
    watch?: WrongByte,
    groups?: readonly number[],
    signal?: AbortSignal,
  ): Promise<TracedRun | undefined> {
    return this.validator.trace(testCase, this.best, watch, groups, signal);
  }

  /** Continues with a test that takes any difference between the sides. */
  relax(test: InterestingnessTest): void {
    this.interestingness = test;
    this.validator = this.validator.allowingVariation();
    this.cache.clear();
  }

  /** For a candidate that passes every test but the final check. */
  ban(testCase: TestCase): void {
    this.banned.add(digestLaunch(testCase.launch));
  }

  /** Only for a test case that has shown the bug in `test`. */
  baselineOf(testCase: TestCase): Baseline & Reproduction {
    const baseline = this.baselines.get(digestLaunch(testCase.launch));
    if (!baseline) throw new Error("The search took a candidate that it had not tested.");
    return baseline;
  }

  /** The same test case, with the sides and the argument types that its case file gets. */
  asResult(testCase: TestCase): TestCase {
    const { differences } = this.baselineOf(testCase);
    const launch = resultCase(testCase.launch, this.validator.parse(testCase), this.interestingness.sides, differences);
    return { launch, program: testCase.program };
  }

  /** For a test case that has shown the bug in `test`, or for the original. */
  reload(testCase: TestCase, signal?: AbortSignal): Promise<ValidatedCase> {
    return this.validator.reload(testCase, this.baselines.get(digestLaunch(testCase.launch)), signal);
  }

  private async testOrLookUp(key: string, candidate: ValidatedCase, signal?: AbortSignal) {
    const cached = this.cache.get(key);
    if (cached) return "why" in cached ? { why: `${cached.why} (cached)` } : cached;
    const result = await this.interestingness.test(candidate, signal);
    signal?.throwIfAborted();
    this.failuresInARow = "why" in result ? this.failuresInARow + 1 : 0;
    this.cache.add({ key, result: "why" in result ? result : withoutOutputs(result), ...this.progress.cost });
    return result;
  }
}

function wrongByteOf({ differences }: Reproduction): WrongByte | undefined {
  const first = firstSignificant(differences);
  return first && { argument: first.argument, byte: first.byte };
}

function withoutOutputs({ outputs, ...rest }: Reproduction): Reproduction {
  return rest;
}
