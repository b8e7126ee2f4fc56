// Checks the original, and chooses the interestingness test for it: on two devices, or the user's own.
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { Case, Launch } from "../../../case/case.js";
import { InputError } from "../../../errors.js";
import { EXPLAIN_SECONDS, explain } from "../../../explain/explain.js";
import { compareExactly, legalOutputsOf } from "../../../explain/sides.js";
import { languageOf } from "../../../languages/registry.js";
import { choose } from "../../../oracle/choose-sides.js";
import { firstSignificant } from "../../../oracle/classify-symptom.js";
import type { Difference } from "../../../oracle/comparison-types.js";
import { describeFault, evidenceOf } from "../../../oracle/describe-verdict.js";
import { ReferenceRun } from "../../../oracle/reference-run.js";
import type { Resources } from "../../../oracle/resources.js";
import { openSession, readChecked, type Session, type SessionCheck } from "../../../oracle/session.js";
import { SideModel } from "../../../oracle/side-model.js";
import { limitsAfter } from "../../../oracle/timeouts.js";
import type { CheckResult, ParsedLaunch, Symptom } from "../../../oracle/verdict-types.js";
import type { Reference } from "../../../reference/reference.js";
import { checkWithRepairs, optionsFor } from "../../../repair/check-with-repairs.js";
import { faultNotes, repairNotes } from "../../../repair/notes.js";
import { digest } from "../../digest.js";
import type { Predicate, ReduceOptions, Reduction } from "../../reduce-types.js";
import { type FinalVerdict, finalVerdictOf } from "../derive-verdict.js";
import { initialTestCases } from "../initial-test-cases.js";
import type { ProgressTracker } from "../progress-tracker.js";
import type { RetestPolicy } from "../retest-policy.js";
import type { TimeLimit } from "../time-limit.js";
import { Validator } from "../validator.js";
import type { InterestingnessTest } from "./interestingness-test.js";
import { type CheckWithSymptom, SameSymptomTest } from "./same-symptom.js";
import { SidesDifferTest } from "./sides-differ.js";
import { PredicateTest } from "./user-predicate.js";
import { UserScript } from "./user-script.js";

/** Before it says that there is no bug, a reduction tries for longer than a check does. */
const SECONDS_TO_FIND = 15;

const HOW_TO_REDUCE = "To reduce the difference all the same, give --legal-difference.";

export interface FirstRun {
  readonly differences: readonly Difference[];
  readonly seconds: number;
}

/** A bug to reduce. It holds none of the first check's outputs, which may be large. */
export interface ReductionTarget {
  /** The user's launch, with the repairs and the work-group size of the first check. */
  readonly launch: Launch;
  readonly parsed?: ParsedLaunch;
  readonly validator: Validator;
  readonly interestingness: InterestingnessTest;
  /** Both are absent with the user's own test, and for a legal difference. */
  readonly symptom?: Symptom;
  readonly firstRun?: FirstRun;
  /** The part of the result that the first check gives. */
  readonly firstCheck?: FinalVerdict & Pick<Reduction, "faults" | "repairs">;
  /** The error message for when no initial test case shows the bug. */
  whyNotReproduced(): string;
}

export interface TestSetup {
  /** The input as given. Absent for a bare source that cannot be preprocessed here. */
  readonly parsed?: ParsedLaunch;
  /** A digest of the drivers' names and versions, or of the text of the user's test. */
  readonly fingerprint: string;
  /** Whether an equal fingerprint means the same test. The user's code may depend on anything, so not with that. */
  readonly isIdentifiable: boolean;
  /** Makes the first check, and returns it if there is nothing to reduce. */
  findTarget(policy: RetestPolicy): Promise<ReductionTarget | NothingToReduce>;
}

type NothingToReduce = Exclude<CheckResult, { verdict: "driver-bug" }>;

export interface SetupContext {
  readonly resources: Resources;
  readonly progress: ProgressTracker;
  readonly timeLimit: TimeLimit;
  /** Gets the check of the user's case, unless that had to be repaired. */
  onFirstCheck?(checked: SessionCheck): void;
}

export async function setUpDevices(c: Case, options: ReduceOptions, context: SetupContext): Promise<TestSetup> {
  const { resources, progress, timeLimit } = context;
  const session = await openSession(c, options, resources);
  const drivers = [session.bad, session.good].map(({ side, info }) => {
    return [side, info?.platform, info?.device, info?.version, info?.driverVersion];
  });
  async function findTarget(policy: RetestPolicy, opened = session, changes?: Pick<Reduction, "faults" | "repairs">) {
    opened.bad.device.warm?.().catch(() => {});
    // The main thread has nothing else to do while the drivers start.
    void languageOf(c.file).passes();
    // One run shows most bugs.
    const effort = { runsToConfirm: 1, seconds: Math.min(SECONDS_TO_FIND, timeLimit.secondsLeft) };
    const checked = await checkWithRepairs(opened, { expectsDifference: true }, effort);
    const { verdict, faults = [], repaired } = checked.check;
    if (!repaired && !changes) context.onFirstCheck?.(checked);
    if (verdict !== "driver-bug" || !repaired) return targetOf(checked, policy, options, context, changes);
    // The bug shows in a repaired kernel, so that one is reduced.
    for (const note of [...faultNotes(faults), ...repairNotes(repaired.repairs)]) progress.note(note);
    // A stray store of the faulty kernel may have damaged the workers.
    await resources.closeDrivers();
    const reopened = await openSession(repaired.case, optionsFor(repaired, options), resources);
    const repairs = [...(changes?.repairs ?? []), ...repaired.repairs];
    return findTarget(policy, reopened, { faults: [...(changes?.faults ?? []), ...faults], repairs });
  }
  return {
    parsed: session.parsed,
    fingerprint: digest(JSON.stringify(drivers)),
    isIdentifiable: ![options.device, options.bad, options.good].some((choice) => choice && choose(choice, c).own),
    findTarget,
  };
}

async function targetOf(
  { check, referenceRun, session }: SessionCheck,
  policy: RetestPolicy,
  options: ReduceOptions,
  { progress, timeLimit }: SetupContext,
  changes?: Pick<Reduction, "faults" | "repairs">,
): Promise<ReductionTarget | NothingToReduce> {
  progress.emit({ kind: "checked", check });
  const parsed = referenceRun.parsed;
  const { launch } = parsed;
  const symptom = "symptom" in check ? check.symptom : undefined;
  const target = async (model: SideModel, test: InterestingnessTest, verdict: FinalVerdict, wrong?: Difference) => ({
    launch,
    parsed,
    validator: await Validator.open(model, { launch, parsed, referenceRun }, { symptom, gpuUse: test.gpuUse }, wrong),
    interestingness: test,
    symptom,
    firstCheck: { ...verdict, ...changes },
    whyNotReproduced: needsHeaders.bind(undefined, launch.file),
  });
  if ("symptom" in check) {
    const assigned = await assignSides(session, check, progress);
    assigned.reserveFreshCheck(1, 0);
    const test = new SameSymptomTest(assigned, check, policy);
    const { differences, outcome } = check.result;
    const firstRun = { differences, seconds: (outcome.seconds?.build ?? 0) + (outcome.seconds?.run ?? 0) };
    const found = await target(assigned.pair.badModel, test, finalVerdictOf(check), firstSignificant(differences));
    return { ...found, firstRun };
  }
  const outputs = legalOutputsOf(check);
  if (!outputs) return check;
  const explainTime = Math.min(options.explainTime ?? EXPLAIN_SECONDS, timeLimit.secondsLeft / 2);
  const explanation = await explain(session, check, { ...options, explainTime });
  if (!options.legalDifference) return { ...check, explanation, notes: [...check.notes, HOW_TO_REDUCE] };
  // A function with no bound may be far from the reference, and yet have been shown to be the only cause.
  const worstAllowed = (check.results?.bad.undecided ?? check.results?.good.undecided) ? "undecided" : "legal";
  const limits = limitsAfter(check, options.timeout);
  session.reserveFreshCheck();
  const test = new SidesDifferTest(session, policy, { limits, worstAllowed, explanation });
  const { differences } = compareExactly(session, parsed, outputs.bad, outputs.good, check.expectation);
  return target(session.pair.badModel, test, finalVerdictOf(check, explanation), firstSignificant(differences));
}

/** Not a closure of `targetOf`, which would keep the first check's outputs alive. */
function needsHeaders(file: string): string {
  return (
    `${file}: the bug shows in the source as it is, but not once its headers are pasted in. ` +
    "Paste the headers that it does not need into it, and reduce that with a test of your own."
  );
}

/** Makes the bad side the one that shows the symptom, and the good side one that can be trusted. */
async function assignSides(checked: Session, check: CheckWithSymptom, progress: ProgressTracker): Promise<Session> {
  const session = check.wrong === "good" ? checked.withSidesSwapped() : checked;
  const isBug = check.verdict === "driver-bug";
  const other = check.wrong === "good" ? check.results?.bad : check.results?.good;
  if (check.wrong === "good")
    progress.note(`It is ${session.bad.name} that ${isBug ? "is wrong" : "deviates"}, so the sides change places.`);
  // If both only deviate from the reference, what is to be reduced is how they differ from each other.
  const isWrongToo = check.wrong === "both" && (isBug || other?.outcome.status !== "ok");
  const { otherMeaning } = session.pair;
  if (!(isWrongToo || other?.refusalReason || otherMeaning) || check.expectation?.from !== "reference") return session;
  const why = otherMeaning ? "reads the source otherwise" : "does not get the kernel right either";
  progress.note(`${session.good.name} ${why}, so the reference is the good side.`);
  return session.withReferenceAsGood();
}

/** No device is opened: the test may well run on another machine. */
export async function setUpUserTest(
  c: Case,
  hasLaunch: boolean,
  given: string | Predicate,
  { allow, tolerance, unboundedUlps, timeout, signal }: ReduceOptions,
  reference: Reference,
): Promise<TestSetup> {
  const name = basename(c.file);
  const test = typeof given === "string" ? await UserScript.open(given, { name, withCase: hasLaunch, timeout }) : given;
  const isScript = test instanceof UserScript;
  const fingerprint = digest(isScript ? await readFile(test.path) : test.toString());
  const sides = { options: c.bad?.options, otherOptions: c.good?.options };
  const model = await SideModel.open(reference, languageOf(c.file), { allow, tolerance, unboundedUlps, ...sides });
  const whyNotReproduced = () =>
    isScript
      ? `${given}: the test does not accept the untouched kernel. It must exit with 0 in an empty folder that holds ` +
        `only a copy of ${name}, so give every other path in it in full. ${test.lastOutput}`
      : `${c.file}: the test does not accept the untouched kernel. It must return true for it.`;
  let parsed: ParsedLaunch | undefined;
  try {
    parsed = hasLaunch ? readChecked(model, c) : model.read(c);
  } catch (error) {
    // The test may know of headers and macros that we do not.
    if (hasLaunch || !(error instanceof InputError)) throw error;
  }
  async function findTarget(policy: RetestPolicy): Promise<ReductionTarget | NothingToReduce> {
    const first = hasLaunch && parsed ? await ReferenceRun.openWithEnoughSteps(model, parsed, signal) : undefined;
    const referenceRun = await first?.withAlternatives(signal);
    if (referenceRun?.result.status === "fault") {
      const { fault } = referenceRun.result;
      const { bad = { device: "reference" }, good = bad } = c;
      const [summary, evidence] = [describeFault(fault), evidenceOf(referenceRun)];
      return { verdict: "kernel-fault", fault, summary, sides: { bad, good }, evidence, notes: [] };
    }
    const launch = parsed?.launch ?? c;
    const launchIsFixed = hasLaunch && isScript && (await ignoresCaseFile(test, launch, parsed, signal));
    const validator = await Validator.open(model, { launch, parsed, referenceRun }, { launchIsFixed });
    const interestingness = new PredicateTest(isScript ? test.accepts.bind(test) : test, c, policy);
    return { launch, parsed, validator, interestingness, whyNotReproduced };
  }
  return { parsed, fingerprint, isIdentifiable: false, findTarget };
}

/** A script that needs no case.json would accept any launch in it, and the result's would not show the bug. */
async function ignoresCaseFile(script: UserScript, c: Launch, parsed?: ParsedLaunch, signal?: AbortSignal) {
  for (const { launch } of initialTestCases(c, languageOf(c.file), parsed))
    if (await script.accepts(launch, signal, false)) return true;
  return false;
}
