// Looks for a workaround in the case that a reduced one came from.
import type { Case } from "../case/case.js";
import { loadCase } from "../case/load.js";
import { InputError } from "../errors.js";
import type { Place } from "../ir/tree.js";
import { isFlaky, USUAL_EFFORT } from "../oracle/failure-rate.js";
import type { RepairOutcome } from "../oracle/repair-result.js";
import { type Origin, readOrigin } from "../oracle/result-folder-files.js";
import { openSession, type SessionCheck } from "../oracle/session.js";
import type { CheckOptions } from "../oracle/verdict-types.js";
import { checkWithRepairs } from "../repair/check-with-repairs.js";
import { BugContext, choiceOf } from "./bug-context.js";
import { holdsCase } from "./folder.js";
import type { Trigger } from "./triggers/triggers.js";
import { VariantRunner } from "./triggers/variant-runner.js";
import { findWorkaround, type Workaround } from "./triggers/workaround.js";

export interface OriginalResult {
  /** The text of each of the original's files. */
  readonly files?: ReadonlyMap<string, string>;
  readonly workaround?: Workaround;
  /** Present if the bug shows only once the original is repaired. The rest is then of the repaired one. */
  readonly repair?: RepairOutcome;
  readonly skipReason?: string;
}

/** The origin.json of the reduction that gave this case, if it lies in a result folder. */
export async function originOf(c: Case, output: string): Promise<Origin | undefined> {
  for (const folder of [c.folder, output]) {
    const origin = folder && (await holdsCase(folder, c)) && (await readOrigin(folder));
    if (origin) return origin;
  }
  return undefined;
}

export interface WorkaroundHints {
  /** It is awaited only once the original is ready. */
  readonly triggers: Promise<readonly Trigger[]>;
  readonly surviving: readonly Place[];
  readonly seconds: number;
  /** The reduction's check of the original, whose devices are still open. */
  readonly checked?: SessionCheck;
}

/** Tries the original, or the case file at that path, on the devices of the reduced case. */
export async function tryOriginal(
  original: Case | string,
  reduced: BugContext,
  hints: WorkaroundHints,
  options: CheckOptions,
): Promise<OriginalResult> {
  try {
    const known = hints.checked && (await deterministicContextOf(hints.checked, reduced));
    if (known) return await workaroundIn(known, hints);
    const { kernel } = reduced.session.case;
    const c =
      typeof original === "string"
        ? await loadCase(original, /\.(cl|wgsl)$/i.test(original) ? { kernel } : {})
        : original;
    const sides = { device: undefined, bad: choiceOf(reduced.wrong), good: choiceOf(reduced.other) };
    const { limits, fresh, repeats } = reduced;
    limits.signal.throwIfAborted();
    const opened = await openSession(c, { ...options, ...sides, signal: limits.signal }, reduced.session.resources);
    const { files } = opened.parsed;
    // A flaky bug needs as many runs to show as it needs to be called gone.
    const runOptions = { fresh, expectsDifference: true, runs: repeats > 1 ? repeats : undefined };
    const { check, session } = await limits.limit(() => checkWithRepairs(opened, runOptions));
    if (check.verdict !== "driver-bug") return { files, skipReason: check.summary };
    if (check.repaired) {
      const { faults, repaired } = check;
      return { ...(await tryOriginal(repaired.case, reduced, hints, options)), repair: { faults, repaired } };
    }
    return await workaroundIn(new BugContext(session, check, reduced.reports, limits, check.rate, fresh), hints);
  } catch (error) {
    if (error instanceof InputError) return { skipReason: error.message };
    throw error;
  }
}

/** Undefined unless the bug shows in as many runs as a check would make. */
async function deterministicContextOf(
  { session, check }: SessionCheck,
  { reports, limits, fresh, repeats }: BugContext,
) {
  if (check.verdict !== "driver-bug" || isFlaky(check.rate) || fresh || repeats > 1) return undefined;
  const context = new BugContext(session, check, reports, limits);
  const more = check.symptom.kind === "hang" ? 0 : USUAL_EFFORT.runsToConfirm - check.rate.runs;
  const results = await Promise.all(Array.from({ length: more }, () => context.runSide(session.parsed)));
  return results.every((result) => context.showsBug(result)) ? context : undefined;
}

async function workaroundIn(context: BugContext, hints: WorkaroundHints): Promise<OriginalResult> {
  const triggers = await hints.triggers;
  const runner = new VariantRunner(context, hints.seconds);
  return { files: context.session.parsed.files, workaround: await findWorkaround(runner, triggers, hints.surviving) };
}
