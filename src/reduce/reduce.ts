import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { type Case, withNewViews } from "../case/case.js";
import { termsOf } from "../case/source-name.js";
import { InputError } from "../errors.js";
import { countTokens } from "../ir/tokens.js";
import { languageOf } from "../languages/registry.js";
import { caveatsOf } from "../oracle/describe-verdict.js";
import { isFlaky } from "../oracle/failure-rate.js";
import { type Resources, withResources } from "../oracle/resources.js";
import { checkNumbers } from "../oracle/validate-options.js";
import { digest, digestLaunch } from "./digest.js";
import type { BareSource, ReduceOptions, ReduceResult, Reduction } from "./reduce-types.js";
import { CachingEvaluator } from "./run/evaluator.js";
import { initialTestCases } from "./run/initial-test-cases.js";
import { DeviceError } from "./run/interestingness/device-health.js";
import {
  type ReductionTarget,
  type SetupContext,
  setUpDevices,
  setUpUserTest,
  type TestSetup,
} from "./run/interestingness/setup.js";
import { authorNote } from "./run/no-driver-bug-note.js";
import { ProgressTracker } from "./run/progress-tracker.js";
import { ResultCache } from "./run/result-cache.js";
import { survivingLines } from "./run/result-case.js";
import { ResultFolder } from "./run/result-folder.js";
import { RetestPolicy } from "./run/retest-policy.js";
import { FORMAT_VERSION, type RunFingerprint, type SavedState } from "./run/saved-state.js";
import { type SearchEnd, SearchSupervisor } from "./run/search-supervisor.js";
import { StateWriter } from "./run/state-writer.js";
import { TimeLimit } from "./run/time-limit.js";

const DEFAULT_RECOVERY_SECONDS = 120;
/**
 * Each crash costs a worker, and a GPU's driver starts only a few in a second. The tests of more jobs would queue for
 * those, and be out of date when they ran. That pays only where builds take longer still.
 */
const GPU_CRASH = { jobs: 2, belowSeconds: 10 };

/** What one call of `reduce` works with. */
interface ReductionContext {
  readonly options: ReduceOptions;
  readonly progress: ProgressTracker;
  readonly folder?: ResultFolder;
  readonly timeLimit: TimeLimit;
  readonly fingerprint: RunFingerprint;
  readonly cache: ResultCache;
  readonly saved?: SavedState;
  /** The saved run is known to have had the same test and options. */
  readonly isSameRun: boolean;
}

/**
 * Makes a case as small as it can be while it stays well defined and shows the same bug. Once there is a result, an
 * abort gives the best so far; before that, it rejects.
 */
export function reduce(
  input: Case | BareSource,
  options: ReduceOptions = {},
  given?: Resources,
): Promise<ReduceResult> {
  return withResources(undefined, options, given, async (resources) => {
    const timeLimit = new TimeLimit(options.maxTime, false, resources.createdAt);
    return (await reduceWith(input, options, { resources, timeLimit })).result;
  });
}

/** `isDeterministic`: every run has shown the bug, in whichever process, so the workers are fit for a report. */
export async function reduceWith(
  input: Case | BareSource,
  options: ReduceOptions,
  shared: Omit<SetupContext, "progress">,
): Promise<{ result: ReduceResult; isDeterministic?: boolean }> {
  const { test, output, maxTime, recoveryTimeout, seed } = options;
  const { resources, timeLimit } = shared;
  checkNumbers({ maxTime, recoveryTimeout }, 0);
  checkNumbers({ seed }, 0, true);
  const hasLaunch = "args" in input;
  if (!hasLaunch && test === undefined) {
    throw new InputError(
      `${input.file}: a source with no launch needs a test of your own. Give one, or load it as a case.`,
    );
  }
  const c: Case = hasLaunch ? withNewViews(input) : { options: "", ...input, kernel: "", global: [1], args: [] };
  const progress = new ProgressTracker(options);
  const folder = output === undefined ? undefined : await ResultFolder.claim(output, c, hasLaunch);
  try {
    const setup = await (test === undefined
      ? setUpDevices(c, options, { ...shared, progress })
      : setUpUserTest(c, hasLaunch, test, options, resources.reference));
    const fingerprint = fingerprintOf(c, options, setup);
    const saved = folder?.load(fingerprint.input);
    const cache = new ResultCache(folder?.cachePath);
    const changed = saved && whatChanged(saved, fingerprint, options);
    if (saved) progress.resume(saved, cache.savedCost);
    if (changed) progress.note(`The ${changed} not as in the earlier run, so its result is tested anew.`);
    else if (saved)
      progress.emit({
        kind: "note",
        message: saved.finished ? "Retesting the earlier result." : "Resuming the earlier run.",
      });
    const policy = new RetestPolicy(progress.note, changed ? undefined : saved?.retestFlags);
    const { repeat } = policy.flags;
    const target = await setup.findTarget(policy);
    if ("verdict" in target) return { result: { status: target.verdict, check: target } };
    const isSameRun = saved !== undefined && !changed && setup.isIdentifiable;
    if (!isSameRun || saved.finished || repeat !== policy.flags.repeat) cache.clear();
    if (isSameRun) await folder?.keepReportIfUnchanged();
    const context = { options, progress, folder, timeLimit, fingerprint, cache, saved, isSameRun };
    const result = await reduceTarget(target, context);
    return { result, isDeterministic: !policy.flags.fresh && !policy.flags.repeat && !isFlaky(result.rate) };
  } finally {
    await folder?.close();
  }
}

function fingerprintOf(c: Case, options: ReduceOptions, { parsed, fingerprint }: TestSetup): RunFingerprint {
  const { allow = [], tolerance, unboundedUlps, match, timeout, rename = false, seed = 0 } = options;
  const headers = [...(parsed?.files ?? [])].filter(([name]) => name !== c.file).map(([, text]) => text);
  return {
    input: digest(JSON.stringify([digestLaunch(c), headers])),
    options: digest(JSON.stringify([allow.toSorted(), tolerance, unboundedUlps, `${match}`, timeout, rename, seed])),
    testFingerprint: fingerprint,
  };
}

function whatChanged(saved: RunFingerprint, now: RunFingerprint, { test }: ReduceOptions): string | undefined {
  if (saved.testFingerprint !== now.testFingerprint) return test ? "test is" : "drivers are";
  return saved.options === now.options ? undefined : "options are";
}

function searchJobs({ symptom, interestingness, firstRun }: ReductionTarget, jobs: number): number {
  const isGpuCrash = symptom?.kind === "crash" && interestingness.gpuUse !== undefined;
  return isGpuCrash && (firstRun?.seconds ?? 0) < GPU_CRASH.belowSeconds ? Math.min(jobs, GPU_CRASH.jobs) : jobs;
}

async function reduceTarget(target: ReductionTarget, context: ReductionContext): Promise<Reduction> {
  const { launch, parsed, validator, interestingness, symptom } = target;
  const { options, progress, folder, timeLimit, fingerprint, cache, saved, isSameRun } = context;
  const { jobs = availableParallelism(), seed = 0, rename = false, signal } = options;
  const { recoveryTimeout = DEFAULT_RECOVERY_SECONDS, casePath, allow, tolerance, unboundedUlps, timeout } = options;
  const pattern = options.match === undefined ? undefined : new RegExp(options.match);
  const match = pattern && { source: pattern.source, flags: pattern.flags };
  const language = languageOf(launch.file);
  progress.countDriverRuns = () => interestingness.driverRuns;
  const writer = new StateWriter(folder, progress.note, signal);
  const evaluator = new CachingEvaluator(validator, interestingness, cache, progress);
  const supervisor: SearchSupervisor = new SearchSupervisor(evaluator, progress, {
    dialect: validator.options.model.dialectOf(launch),
    costlySuccess: symptom?.kind === "crash" || symptom?.kind === "hang",
    original: { launch, program: parsed?.analysis.program },
    initial: () => initialTestCases(launch, language, parsed),
    firstRun: target.firstRun,
    whyNotReproduced: target.whyNotReproduced,
    onChange: () => writer.schedule(currentState),
    language,
    jobs: searchJobs(target, jobs),
    seed,
    rename,
    signal,
    timeLimit,
    recoveryTimeout,
  });

  function currentState({ finalCheck, stopped }: SearchEnd = {}): SavedState {
    const { best, lastUndecided } = supervisor;
    const { flags } = interestingness.retestPolicy;
    const finished = finalCheck !== undefined && !stopped;
    const checkpoint = lastUndecided ?? (finished ? undefined : supervisor.checkpoint);
    const source = {
      casePath: casePath && resolve(casePath),
      folder: launch.folder,
      lines: survivingLines(best.program),
    };
    const rate = finalCheck?.rate ?? flags.rate;
    return {
      version: FORMAT_VERSION,
      ...fingerprint,
      ...progress.cost,
      renamed: rename,
      finished,
      best: evaluator.asResult(best),
      checkpoint: checkpoint && checkpoint !== best ? evaluator.asResult(checkpoint) : undefined,
      retestFlags: flags,
      passes: progress.passes,
      origin: { ...source, history: progress.history, rate, allow, tolerance, unboundedUlps, timeout, match },
    };
  }

  function resultOf({ best, seconds, driverRuns, passes, origin }: SavedState, end: SearchEnd): Reduction {
    const { finalCheck, stopped } = end;
    const { faults, repairs, ...firstVerdict } = target.firstCheck ?? {};
    const baseline = evaluator.baselineOf(supervisor.best);
    const evidence = finalCheck?.evidence ?? baseline.evidence;
    return {
      status: "reduced",
      ...(finalCheck?.verdict ?? firstVerdict),
      ...(repairs && { faults, repairs }),
      case: best.launch,
      program: best.program,
      origin,
      seconds,
      driverRuns,
      passes,
      evidence,
      stopped,
      tokensBefore: countTokens(parsed?.text ?? launch.source),
      tokensAfter: countTokens(best.launch.source),
      history: origin.history,
      symptom: finalCheck ? finalCheck.symptom : symptom,
      differences: (finalCheck ?? baseline).differences,
      rate: origin.rate,
      confirmed: finalCheck !== undefined,
      notes: [...progress.notes, ...caveatsOf(evidence, termsOf(launch.file))],
    };
  }

  // The author's names cannot be got back from a result that has lost them.
  const resumable = saved && (rename || !saved.renamed) ? [saved.best, saved.checkpoint ?? []].flat() : [];
  try {
    await supervisor.start(resumable);
    const end = await supervisor.run(isSameRun && saved?.finished ? saved.best : undefined);
    const state = currentState(end);
    const result = resultOf(state, end);
    writer.schedule(() => state, state.finished ? authorNote(result) : undefined);
    await writer.flush(recoveryTimeout);
    if (state.finished) cache.clear();
    return result;
  } catch (error) {
    // The folder stays locked while it is being written.
    await writer.flush(0).catch(() => {});
    if (!(error instanceof DeviceError)) throw error;
    throw new InputError(`${launch.file}: the device has failed (${error.message}). Reset it, and run this again.`);
  }
}
