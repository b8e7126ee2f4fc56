// Writes a check's summary, evidence and notes.
import { plural } from "../case/message-text.js";
import { termsOf } from "../case/source-name.js";
import type { Outcome } from "../device/device.js";
import type { Fault } from "../reference/result.js";
import { firstError } from "./build-log.js";
import { describeSymptom, isRight } from "./classify-symptom.js";
import type { Expectation } from "./comparison-types.js";
import { type CheckOutcome, type DevicePair, UNMATCHED } from "./differential-check.js";
import { isFlaky } from "./failure-rate.js";
import { OTHER_VALUES } from "./language-checks.js";
import type { OpenDevice } from "./open-sides.js";
import type { ReferenceRun } from "./reference-run.js";
import { describeWatchdog } from "./timeouts.js";
import type { Evidence, ExternalCheck, SideResult } from "./verdict-types.js";

export function evidenceOf(run: ReferenceRun, expectation?: Expectation, external: ExternalCheck[] = []): Evidence {
  const found = run.result;
  const warnings = run.parsed.analysis.problems.filter(({ severity }) => severity === "warning");
  const evidence = { toleratedFaults: [], warnings, externalChecks: external };
  if (found.status === "fault") return evidence;
  if (found.status === "unchecked") return { unchecked: found.message, ...evidence };
  const { coverage, toleratedFaults } = found;
  const unchecked = expectation?.from === "good side" ? "the reference did not reach what differs" : found.unknown;
  return { coverage, ...(unchecked && { unchecked }), ...evidence, toleratedFaults };
}

export function describeFault({ file, line, message }: Fault): string {
  return `The ${termsOf(file).kernel} is at fault: ${file}:${line}: ${message}`;
}

export function summarize(outcome: CheckOutcome, evidence: Evidence, { bad, good }: DevicePair): string {
  const { verdict, results, referenceRun } = outcome;
  const { kernel } = termsOf(referenceRun.parsed.launch.file);
  switch (verdict.verdict) {
    case "kernel-fault":
      return describeFault(verdict.fault);
    case "agree":
      if (results?.bad.outcome.status !== "ok") return "Both sides fail, but not with a message that matches.";
      return `${bad.name} and ${good.name} agree.`;
    case "legal-difference":
      if (results?.bad.refusalReason || results?.good.refusalReason)
        return describeNotRun(results, { bad, good }, evidence, kernel);
      if (verdict.reason === UNMATCHED) return `${bad.name} and ${good.name} differ: ${UNMATCHED}.`;
      if (verdict.reason)
        return `${bad.name} and ${good.name} differ, as the source means something else to each: ${verdict.reason}.`;
      return `${bad.name} and ${good.name} differ, but ${evidence.unchecked ? "not beyond the tolerance" : "only as a correct driver may"}.`;
    case "driver-bug":
    case "undecided": {
      const { wrong, symptom, rate } = verdict;
      const often = isFlaky(rate) ? ` in ${rate.failures} of ${rate.runs} runs` : "";
      const seen = `${(wrong === "good" ? good : bad).name} ${describeSymptom(symptom, kernel)}${often}`;
      if (verdict.verdict === "driver-bug")
        return `A driver bug: ${seen}${wrong === "both" ? `, and ${good.name} is wrong too` : ""}.`;
      const named = evidence.externalChecks.find(
        ({ result, message }) => result === "objects" && message !== OTHER_VALUES,
      );
      const fault = named ? ` ${named.tool} finds a fault in the kernel: ${named.message}` : "";
      return `Undecided: ${seen}${wrong === "both" ? `, as does ${good.name}` : ""}, but ${verdict.reason}.${fault}`;
    }
  }
}

function describeNotRun(
  results: Record<"bad" | "good", SideResult>,
  sides: Pick<DevicePair, "bad" | "good">,
  { unchecked }: Evidence,
  kernel: string,
): string {
  const [absent, other] = results.bad.refusalReason ? (["bad", "good"] as const) : (["good", "bad"] as const);
  const { refusalReason, outcome } = results[absent];
  const what = outcome.status === "ok" ? "gave no result that counts" : `did not run the ${kernel}`;
  const isChecked = isRight(results[other]) && !unchecked && !sides[other].isReference;
  const rest = results[other].refusalReason
    ? `Nor did ${sides[other].name}.`
    : isChecked && `${sides[other].name} agrees with the reference.`;
  return `${sides[absent].name} ${what}, and need not: ${refusalReason}.${rest ? ` ${rest}` : ""}`;
}

/** What the driver said or did, in a few words. */
function describeFailure(outcome: Outcome): string {
  if (outcome.status === "refused") return `${outcome.error}${outcome.log && `: ${firstError(outcome.log).trim()}`}`;
  if (outcome.status === "crash") return `${outcome.signal} in the ${outcome.stage}`;
  return outcome.status === "ok"
    ? "another output"
    : `no end to the ${outcome.stage} within its ${outcome.limit} limit`;
}

export function describeReplacement({ name }: OpenDevice, { refusalReason, outcome }: SideResult): string {
  const why = refusalReason
    ? `: ${refusalReason}.`
    : ` (${describeFailure(outcome)}). That may be a driver bug of its own: to see, name it as the good side.`;
  return `The reference is the good side, since ${name} did not run the kernel${why}`;
}

/** What falls short of "well defined, in every work-group". */
export function caveatsOf(evidence: Evidence, { kernel, group }: ReturnType<typeof termsOf>): string[] {
  const { coverage, unchecked, toleratedFaults, warnings, externalChecks } = evidence;
  const partial = coverage && coverage.groups < coverage.of;
  return [
    ...(unchecked ? [`The ${kernel} is ${coverage ? "partly " : ""}unchecked: ${unchecked}.`] : []),
    ...(partial ? [`The reference checked ${coverage.groups} of ${plural(coverage.of, group)}.`] : []),
    ...toleratedFaults.map(({ file, line, kind, message }) => `${file}:${line}: ${kind} remains: ${message}`),
    ...warnings.map(({ at, code, message }) => `${at ? `${at.file}:${at.line}: ` : ""}warning: ${message} [${code}]`),
    ...externalChecks.flatMap(({ tool, result, message }) =>
      result === "objects" ? [`${tool} objects to the kernel: ${message}`] : [],
    ),
  ];
}

export function notesOf(
  { referenceRun, results, verdict }: CheckOutcome,
  evidence: Evidence,
  pair: DevicePair,
): string[] {
  const found = referenceRun.result;
  const terms = termsOf(referenceRun.parsed.launch.file);
  const { kernel } = terms;
  const notesOn = (device: OpenDevice, result?: SideResult) => {
    // The caveats say why.
    if (result?.refusalReason && device.isReference && result.outcome.status === "refused") return [];
    if (result?.refusalReason) {
      const isSaid = "reason" in verdict && verdict.reason === result.refusalReason;
      const refusalReason = isSaid ? [] : [`${device.name} need not run the ${kernel}: ${result.refusalReason}.`];
      return [...refusalReason, `${device.name} gave ${describeFailure(result.outcome).replace(/[.:]?$/, ".")}`];
    }
    const watchdog = result?.outcome.status === "timeout" && result.outcome.watchdogSeconds;
    if (watchdog) return [`The failure of ${device.name} counts as a hang: ${describeWatchdog(watchdog)}.`];
    if (!result?.symptom || "symptom" in verdict) return [];
    if (result.undecided) return [`Some outputs were compared only with the other side: ${result.undecided}.`];
    const why = pair.options.match === undefined ? "" : ", but its message does not match the pattern";
    return [`${device.name} ${describeSymptom(result.symptom, kernel)}${why}.`];
  };
  const { otherMeaning } = pair;
  const lacksValues = verdict.verdict === "undecided" && pair.good.isReference && "unknown" in found;
  const isSaid = verdict.verdict === "agree" || ("reason" in verdict && verdict.reason === otherMeaning);
  return [
    ...(otherMeaning && !isSaid ? [`Each side is compared with what the source means to it: ${otherMeaning}.`] : []),
    ...new Set([...notesOn(pair.bad, results?.bad), ...notesOn(pair.good, results?.good)]),
    ...(found.status === "ok" ? found.notes : []),
    ...(lacksValues ? ["The reference has no values for those outputs. To compare them, name a real good side."] : []),
    ...caveatsOf(evidence, terms),
  ];
}
