import type { Outcome } from "../../../device/device.js";
import { compareExactly } from "../../../explain/sides.js";
import type { Explanation } from "../../../oracle/legal-difference-types.js";
import type { OpenDevice } from "../../../oracle/open-sides.js";
import { openSession, type Session } from "../../../oracle/session.js";
import type { Limits } from "../../../oracle/timeouts.js";
import type { CheckResult } from "../../../oracle/verdict-types.js";
import { checkWithRepairs } from "../../../repair/check-with-repairs.js";
import { finalVerdictOf } from "../derive-verdict.js";
import { resultCase } from "../result-case.js";
import type { RetestPolicy } from "../retest-policy.js";
import { MAY_NOT_END, type ValidatedCase } from "../validator.js";
import { asDeviceError, runsTrivialKernel } from "./device-health.js";
import {
  type FinalCheck,
  type InterestingnessTest,
  type Reproduction,
  referenceRunOf,
  type Uninteresting,
} from "./interestingness-test.js";

interface SidesDifferOptions {
  readonly limits: Limits;
  /** The worst difference from the reference that a candidate may have. */
  readonly worstAllowed: "legal" | "undecided" | "wrong";
  readonly explanation?: Explanation;
}

/** A candidate is interesting if the sides differ in any bit. The good side's values are the `expected` ones. */
export class SidesDifferTest implements InterestingnessTest {
  readonly sides: InterestingnessTest["sides"];
  readonly gpuUse: InterestingnessTest["gpuUse"];

  constructor(
    private readonly session: Session,
    readonly retestPolicy: RetestPolicy,
    private readonly options: SidesDifferOptions,
  ) {
    this.sides = { bad: session.bad.side, good: session.good.side };
    this.gpuUse = session.bad.isGpu || session.good.isGpu ? "direct" : undefined;
  }

  get driverRuns(): number {
    return this.session.driverRuns;
  }

  async test(candidate: ValidatedCase, signal?: AbortSignal): Promise<Reproduction | Uninteresting> {
    if (candidate.mayNotEnd) return { why: MAY_NOT_END };
    const results: (Reproduction | Uninteresting)[] = [];
    const differs = await this.retestPolicy.reproduces(async (fresh) => {
      results.push(await this.compareSides(candidate, fresh, signal));
      return !("why" in results[results.length - 1]);
    });
    return results.find((result) => differs !== "why" in result) ?? { why: "the sides differ too rarely" };
  }

  confirm(candidate: ValidatedCase, signal?: AbortSignal): Promise<boolean> {
    return this.retestPolicy.confirm((fresh) => this.runOnce(candidate, fresh, signal));
  }

  async finalCheck(candidate: ValidatedCase, signal?: AbortSignal): Promise<FinalCheck | undefined> {
    const { session } = this;
    const parsed = referenceRunOf(candidate).parsed;
    const { check: first } = await session
      .check(parsed, { fresh: true, externalChecks: true, signal })
      .catch(asDeviceError(signal));
    const check = (first.verdict === "undecided" && (await this.legalAfterRepairs(candidate, signal))) || first;
    const [bad, good] = [check.results?.bad.outcome, check.results?.good.outcome];
    if (check.verdict === "agree") return void this.retestPolicy.recordMiss("fresh");
    const bothRan = bad?.status === "ok" && good?.status === "ok";
    const differences = bothRan ? compareExactly(session, parsed, bad, good, check.expectation).differences : [];
    return {
      ...("symptom" in check
        ? { symptom: check.symptom, differences: check.result.differences, rate: check.rate }
        : { differences, rate: this.retestPolicy.flags.rate }),
      evidence: check.evidence,
      verdict: finalVerdictOf(check, this.options.explanation),
    };
  }

  async runOnce(candidate: ValidatedCase, fresh: boolean, signal?: AbortSignal): Promise<boolean> {
    return !("why" in (await this.compareSides(candidate, fresh, signal)));
  }

  isDeviceHealthy(fresh: boolean, signal?: AbortSignal): Promise<boolean> {
    return runsTrivialKernel(this.session, { timeout: this.options.limits, fresh, signal });
  }

  /** The repairs replace functions that have no error bound by precise ones, which needs a session of its own. */
  private async legalAfterRepairs(candidate: ValidatedCase, signal?: AbortSignal): Promise<CheckResult | undefined> {
    const c = resultCase(candidate.launch, candidate.parsed, this.sides);
    const resources = this.session.resources.withNewProcesses();
    try {
      const session = await openSession(c, this.session.pair.options, resources);
      const { check } = await checkWithRepairs(session, { signal }).catch(asDeviceError(signal));
      return check.verdict === "legal-difference" ? check : undefined;
    } finally {
      await resources.close();
    }
  }

  private async compareSides(candidate: ValidatedCase, fresh: boolean, signal?: AbortSignal) {
    const { session } = this;
    const { limits, worstAllowed } = this.options;
    const referenceRun = referenceRunOf(candidate);
    const { parsed, expectation } = referenceRun;
    const run = async (side: OpenDevice): Promise<Outcome> =>
      side.isReference && expectation
        ? { status: "ok", buffers: expectation.buffers, stdout: expectation.stdout }
        : side.run(parsed.launch, { timeout: limits, fresh, signal }).catch(asDeviceError(signal));
    const [bad, good] = await Promise.all([run(session.bad), run(session.good)]);
    if (bad.status !== "ok" || good.status !== "ok") return { why: "a side does not run it" };
    const { identical, differences } = compareExactly(session, parsed, bad, good, expectation);
    if (identical) return { why: "the sides agree" };
    const compared = await Promise.all([bad, good].map((output) => referenceRun.compare(output, true, signal)));
    const beyond = compared
      .map(({ comparison }) => comparison)
      .filter((one) => one && (one.differing > 0 || one.printed));
    const isWrong = beyond.some((one) => !one?.undecided);
    const isTooFar = isWrong ? worstAllowed !== "wrong" : beyond.length > 0 && worstAllowed === "legal";
    return isTooFar ? { why: "the difference may not be legal" } : { differences, decided: isWrong || undefined };
  }
}
