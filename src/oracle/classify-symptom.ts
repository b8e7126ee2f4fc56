// Names what a side did wrong, and decides whether it is still the same bug.
import { isDeepStrictEqual } from "node:util";
import type { Outcome, Stage } from "../device/device.js";
import { SCALARS } from "../ir/types.js";
import { normalizedError } from "./build-log.js";
import type { Comparison, Difference } from "./comparison-types.js";
import { describeWatchdog } from "./timeouts.js";
import type { ParsedLaunch, SideInfo, SideResult, Symptom } from "./verdict-types.js";

export const NOT_COMPARED: Comparison = { differences: [], differing: 0, identical: false };
const DURING: Record<Stage, string> = { build: "while building", run: "while running" };

/** `comparison` is that of the outcome's output, if there was anything to compare it with. */
export function sideResultOf(
  outcome: Outcome,
  comparison: Comparison | undefined,
  parsed: ParsedLaunch,
  info?: SideInfo,
): SideResult {
  const result: SideResult = { ...(comparison ?? NOT_COMPARED), outcome };
  if (!symptomOf(result)) return result;
  const refusalReason = parsed.checks.allowedFailure(outcome, parsed, info) ?? otherSubGroups(outcome, parsed, info);
  if (refusalReason) return { ...NOT_COMPARED, outcome, refusalReason };
  // A driver may build what it does not report, and then promises nothing about the result.
  const unreported = outcome.status === "ok" && info && parsed.checks.missingFeature(parsed, info);
  // A driver may report success for a launch that a reset has cut short.
  const watchdog = outcome.status === "ok" && outcome.watchdogSeconds && describeWatchdog(outcome.watchdogSeconds);
  const undecided = unreported || watchdog;
  const qualified = undecided ? { ...result, undecided } : result;
  return { ...qualified, symptom: symptomOf(qualified, parsed.checks.refusalMessage) };
}

function otherSubGroups({ status, kernel }: Outcome, parsed: ParsedLaunch, info?: SideInfo): string | undefined {
  const [assumed, size] = [info?.subGroupSize, kernel?.subGroupSize];
  if (status === "refused" || !assumed || !size || assumed === size || !parsed.checks.usesSubGroups(parsed))
    return undefined;
  return `its sub-group size is ${size} here, and the expected output is for ${assumed}`;
}

function symptomOf(
  { outcome, differences, printed, undecided }: SideResult,
  messageOf = normalizedError,
): Symptom | undefined {
  switch (outcome.status) {
    case "crash":
      return { kind: "crash", stage: outcome.stage, signal: outcome.signal };
    case "timeout":
      return { kind: "hang", stage: outcome.stage, limit: outcome.limit };
    case "refused":
      return { kind: "refusal", stage: outcome.stage, error: outcome.error, message: messageOf(outcome.log) };
    case "ok": {
      const first = differences.find((difference) => difference.significant);
      const undecidedFlag = undecided !== undefined && ({ undecided: true } as const);
      if (printed && !first) return { kind: "wrong-printf", ...undecidedFlag };
      if (differences.length === 0) return undefined;
      const values = first && SCALARS[first.type].class !== "float" ? "integers" : "floats";
      return { kind: "wrong-values", values, significant: first !== undefined, ...undecidedFlag };
    }
  }
}

/**
 * Wrong integers and wrong floats count as one bug, since a reduction may move the wrong value to another buffer. A
 * decided difference shows an undecided symptom, but not the other way round.
 */
export function shows(result: SideResult, symptom: Symptom, match?: RegExp | string): boolean {
  if (!matches(result.outcome, match)) return false;
  if (result.undecided !== undefined && !("undecided" in symptom)) return false;
  if (symptom.kind === "wrong-values")
    return result.differences.some(({ significant }) => significant || !symptom.significant);
  if (symptom.kind === "wrong-printf") return result.printed !== undefined;
  return isDeepStrictEqual(result.symptom, symptom);
}

export function matches(outcome: Outcome, match?: RegExp | string): boolean {
  if (match === undefined) return true;
  if (outcome.status === "refused") return `${outcome.error}\n${outcome.log}`.search(match) >= 0;
  return outcome.status === "crash" && `${outcome.signal}\n${outcome.log}`.search(match) >= 0;
}

/** The difference to follow: the first significant one, else the first. */
export function firstSignificant(differences: readonly Difference[]): Difference | undefined {
  return differences.find(({ significant }) => significant) ?? differences.at(0);
}

export function isRight({ outcome, symptom, refusalReason }: SideResult): boolean {
  return outcome.status === "ok" && !symptom && !refusalReason;
}

/** What the side does, to follow its name in a sentence. */
export function describeSymptom(symptom: Symptom, kernel = "kernel"): string {
  switch (symptom.kind) {
    case "wrong-values":
      return `computes ${symptom.undecided ? "other" : "wrong"} ${symptom.values}`;
    case "wrong-printf":
      return `prints ${symptom.undecided ? "other" : "wrong"} text`;
    case "crash":
      return `crashes with ${symptom.signal} ${DURING[symptom.stage]} the ${kernel}`;
    case "refusal":
      return `refuses to ${symptom.stage} a valid ${kernel} with ${symptom.error}`;
    case "hang":
      return `${symptom.limit === "time" ? "hangs" : "runs past its memory limit"} ${DURING[symptom.stage]} the ${kernel}`;
  }
}

export function bothRefused(results?: Record<"bad" | "good", SideResult>): boolean {
  return results?.bad.outcome.status === "refused" && results.good.outcome.status === "refused";
}
