import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { type Case, withNewViews } from "../case/case.js";
import { describeBytes } from "../case/limits.js";
import { caseFiles } from "../case/save.js";
import { isShader } from "../case/source-name.js";
import { InputError } from "../errors.js";
import type { Frontend } from "../ir/frontend.js";
import type { Place } from "../ir/tree.js";
import { languageOf } from "../languages/registry.js";
import { USUAL_EFFORT } from "../oracle/failure-rate.js";
import { type Resources, withResources } from "../oracle/resources.js";
import type { Origin } from "../oracle/result-folder-files.js";
import { openSession, type SessionCheck } from "../oracle/session.js";
import { checkNumbers } from "../oracle/validate-options.js";
import type { CheckOptions, CheckResult, Evidence, Rate, Symptom } from "../oracle/verdict-types.js";
import { checkWithRepairs, optionsFor } from "../repair/check-with-repairs.js";
import { homeFolder } from "../user-folders.js";
import { BugContext, inTime, NO_TIME } from "./bug-context.js";
import type { ReportFacts } from "./facts.js";
import { openReportFolder } from "./folder.js";
import type { Verification } from "./language-reports.js";
import { unneededVariables } from "./needed-variables.js";
import { type OriginalResult, originOf, tryOriginal } from "./original.js";
import { outputsOf } from "./outputs.js";
import type { SizeSample } from "./plot.js";
import { redactor } from "./privacy.js";
import { noPatchFound } from "./sections/triggers.js";
import { reproducerSpecOf, standaloneOf } from "./standalone.js";
import type { FaultyLayer } from "./survey.js";
import { findTriggers, type Trigger } from "./triggers/triggers.js";
import { VariantRunner } from "./triggers/variant-runner.js";
import { findWorkaround } from "./triggers/workaround.js";

/** `original`, `survivingLines`, `history` and the options of the check default to those saved in a result folder. */
export interface ReportOptions extends CheckOptions {
  readonly output: string;
  /** The case that this one was reduced from. The workaround is for its files. */
  readonly original?: Case;
  /** The lines of the original that the case still has something of. */
  readonly survivingLines?: readonly Place[];
  readonly history?: readonly SizeSample[];
  /** Seconds after which the search for triggers, and then that for a workaround, try nothing new. */
  readonly searchTime?: number;
  readonly onProgress?: (event: ReportProgress) => void;
}

/** A step has ended. Several run at once, so their order varies. */
export interface ReportProgress {
  readonly step: "check" | "rate" | "devices" | "repro" | "triggers" | "workaround";
  readonly seconds: number;
}

export interface Report {
  readonly status: "reported";
  readonly title: string;
  /** The names of the files written. */
  readonly files: readonly string[];
  readonly symptom: Symptom;
  readonly rate: Rate;
  /** The result of running a reproducer: `repro.c`, or for a shader `repro.mjs` or, on a browser, `repro.html`. */
  readonly repro: Verification & { readonly file: string };
  /** For a shader. */
  readonly layer?: FaultyLayer;
  readonly triggers: readonly Trigger[];
  /** What workaround.patch does, and the folder to apply it in, from the original case's. */
  readonly patch?: { readonly change: string; readonly places: readonly Place[]; readonly folder: string };
  /** The build options and local sizes with which the original is right. */
  readonly settings: readonly Pick<Trigger, "change" | "setting">[];
  /** What the user should know before sending the report, in sentences. */
  readonly notes: readonly string[];
  readonly seconds: number;
}

export type ReportResult =
  | Report
  /** There is no driver bug to report, and no file is written. */
  | { readonly status: Exclude<CheckResult["verdict"], "driver-bug">; readonly check: CheckResult };

const MOST_DATA_BYTES = 32 * 2 ** 20;
const SEARCH_SECONDS = 60;
const KNOWN_HANG_SECONDS = 10;

/** What a report gets from the reduction that it follows. */
export interface AfterReduction {
  /** Ends every step but the check. */
  readonly deadline: AbortSignal;
  /** Present if the bug has just shown in every run, both in a fresh process and in the warm ones. */
  readonly deterministic?: Pick<Evidence, "externalChecks"> & { readonly originalCheck?: SessionCheck };
}

/** Writes all that a vendor asks for about a case that reproduces, and looks for a workaround. */
export function report(c: Case, options: ReportOptions, given?: Resources, after?: AfterReduction) {
  return withResources(c, options, given, (resources) => reportWith(resources, c, options, after));
}

async function reportWith(
  resources: Resources,
  c: Case,
  given: ReportOptions,
  { deadline = new AbortController().signal, deterministic }: Partial<AfterReduction> = {},
): Promise<ReportResult> {
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  checkNumbers({ searchTime: given.searchTime }, 0);
  checkSize(c);
  const origin = await originOf(c, given.output);
  const options = withDefaults(given, origin);
  const writeReport = await openReportFolder(options.output, c);
  const step: StepReporter = async (name, work) => {
    const result = await work;
    options.onProgress?.({ step: name, seconds: seconds() });
    return result;
  };
  if (!deadline.aborted && !isShader(c.file)) resources.installedDevices().catch(() => {});
  const { check, session, repair } = await step("check", checkCase(resources, c, options, deterministic));
  if (check.verdict !== "driver-bug") return { status: check.verdict, check };
  const language = languageOf(c.file);
  const signal = AbortSignal.any([...(options.signal ? [options.signal] : []), deadline]);
  const limits = { limit: pLimit(options.jobs), signal, deadline };
  let context = new BugContext(session, check, await language.reports(), limits);
  // For the run that confirms a workaround.
  if (!deadline.aborted) context.wrong.device.reserve?.(1);
  // The rate says how often each later test must be repeated.
  if (options.runs === undefined) context = await step("rate", inTime(context.withMeasuredRate(), limits, context));
  const gathered = await gatherFacts(context, language, options, step, deterministic?.originalCheck);
  options.signal?.throwIfAborted();
  const facts = { repair, surviving: options.survivingLines, ...gathered };
  const files = await writeReport(outputsOf(facts, options.history), caseFiles(withOwnVariables(facts)));
  return { ...summaryOf(facts), files, seconds: seconds() };
}

/** The case beside the report stays with the user, and must run here. */
function withOwnVariables({ standalone, context }: ReportFacts): Case {
  const { bad, good } = standalone;
  return {
    ...standalone,
    bad: { ...bad, env: context.wrong.side.env },
    good: { ...good, env: context.other.side.env },
  };
}

/** If the bug shows once the kernel is repaired, the check is that of the repaired kernel. */
async function checkCase(
  resources: Resources,
  c: Case,
  options: ResolvedOptions,
  deterministic?: AfterReduction["deterministic"],
) {
  // A reduction has waited longer for this hang already.
  const timeout =
    options.timeout ?? (c.expect === "hang" && options.history.length > 0 ? KNOWN_HANG_SECONDS : undefined);
  const session = await openSession(withNewViews(c), { ...options, timeout }, resources);
  if (deterministic) {
    const known = { externalChecks: deterministic.externalChecks, expectsDifference: true };
    const checked = await session.check(session.parsed, known, { ...USUAL_EFFORT, runsToConfirm: 1 });
    return { ...checked, repair: undefined };
  }
  session.reserveFreshCheck(USUAL_EFFORT.runsToConfirm);
  const runOptions = { fresh: true, externalChecks: true, expectsDifference: true };
  const checked = await checkWithRepairs(session, runOptions);
  const { verdict, faults, repaired } = checked.check;
  if (verdict !== "driver-bug" || !repaired) return { ...checked, repair: undefined };
  // A stray store of the faulty kernel may have damaged the workers.
  await resources.closeDrivers();
  const reopened = await openSession(repaired.case, optionsFor(repaired, { ...options, timeout }), resources);
  return { ...(await reopened.check(reopened.parsed, runOptions)), repair: { faults, repaired } };
}

type StepReporter = <Result>(name: ReportProgress["step"], work: Promise<Result>) => Promise<Result>;
type ResolvedOptions = ReturnType<typeof withDefaults>;

function checkSize({ file, args }: Case): void {
  const bytes = args.reduce((sum, argument) => sum + ("data" in argument ? argument.data.length : 0), 0);
  if (bytes <= MOST_DATA_BYTES) return;
  throw new InputError(
    `${file}: the arguments hold ${describeBytes(bytes)}, and a report takes up to ${describeBytes(MOST_DATA_BYTES)}, ` +
      "since the reproducer must hold them. Reduce the case first.",
  );
}

function withDefaults(options: ReportOptions, origin?: Origin) {
  return {
    ...options,
    jobs: options.jobs ?? availableParallelism(),
    searchTime: options.searchTime ?? SEARCH_SECONDS,
    casePath: origin?.casePath,
    survivingLines: options.survivingLines ?? origin?.lines ?? [],
    history: options.history ?? origin?.history ?? [],
    allow: options.allow ?? origin?.allow,
    tolerance: options.tolerance ?? origin?.tolerance,
    unboundedUlps: options.unboundedUlps ?? origin?.unboundedUlps,
    match: options.match ?? (origin?.match && new RegExp(origin.match.source, origin.match.flags)),
    timeout: options.timeout ?? origin?.timeout,
  };
}

async function gatherFacts(
  context: BugContext,
  frontend: Frontend,
  options: ResolvedOptions,
  step: StepReporter,
  checked?: SessionCheck,
) {
  const { wrong, other, reports, limits } = context;
  const redact = redactor([wrong.side, other.side]);
  const runner = new VariantRunner(context, options.searchTime);
  const searching = step("triggers", findTriggers(runner));
  const from = options.original ? withNewViews(options.original) : options.casePath;
  const isReduced = from !== undefined || options.history.length > 0;
  const hints = { triggers: searching, surviving: options.survivingLines, seconds: options.searchTime, checked };
  const findOnOriginal = async (): Promise<OriginalResult> => {
    if (from)
      return inTime(tryOriginal(from, context, hints, options), limits, { skipReason: "There was no time for it." });
    if (isReduced) return { skipReason: "The reduction did not record where it is." };
    return { workaround: await findWorkaround(runner, await searching, []) };
  };
  const writeReproducers = async () => {
    const unneeded = await unneededVariables(context);
    const standalone = standaloneOf(context, frontend, redact, unneeded);
    const spec = reproducerSpecOf(context, standalone, redact, unneeded.wrong);
    const reproducers = reports.reproducers(spec);
    const verifying = reports.verify(reproducers, context, standalone);
    const repro = await inTime(verifying, limits, { status: "not run", reason: NO_TIME } as const);
    return { standalone, spec, reproducers, repro };
  };
  const work = [
    step("devices", reports.survey(context, redact)),
    step("repro", writeReproducers()),
    searching,
    step("workaround", findOnOriginal()),
  ] as const;
  // Nothing may still be running when a failure closes the devices.
  await Promise.allSettled(work);
  const [survey, written, triggers, original] = await Promise.all(work);
  return { ...original, ...written, context, survey, triggers, isReduced, redact };
}

function summaryOf(facts: ReportFacts): Omit<Report, "files" | "seconds"> {
  const { spec, context, repro, triggers, workaround, standalone, isReduced, skipReason } = facts;
  const { name, isBuilt } = context.reports.verified(context.wrong);
  const { kernel } = context.terms;
  const { patch, settings = [] } = workaround ?? {};
  const notes = [
    skipReason && `No workaround was tried on the original case. ${skipReason}`,
    workaround && !patch && noPatchFound(workaround),
    patch &&
      triggers.every(({ change, effect }) => change !== patch.change || effect !== "vanishes") &&
      `What fixes the original does not fix the reduced ${kernel}, so the two may show different bugs.`,
    facts.repair?.repaired?.patch &&
      `repair.patch holds what was changed in the original${patch ? ". Apply it before workaround.patch" : ""}.`,
    "reason" in repro && `${name} was ${repro.status}: ${repro.reason}.`,
    repro.status === "does not show the bug" &&
      `${name} does not show the bug when it is ${isBuilt ? "built and " : ""}run.`,
    !isReduced && "The case was not reduced here, so report.md and repro.zip hold all of its source.",
    standalone.source.includes(homeFolder()) &&
      homeFolder().length > 1 &&
      `The ${kernel}'s own code names your home folder.`,
  ];
  return {
    status: "reported",
    title: spec.title,
    symptom: context.bug.symptom,
    rate: context.rate,
    repro: { file: name, ...repro },
    layer: facts.survey.layer,
    ...{ triggers, settings },
    patch: patch && { change: patch.change, places: patch.places, folder: patch.folder },
    notes: notes.flatMap((note) => note || []),
  };
}
