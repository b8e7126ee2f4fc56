import { join, resolve, sep } from "node:path";
import { findCases } from "../case/find-cases.js";
import { loadCase } from "../case/load.js";
import { InputError } from "../errors.js";
import { checkNumbers, checkOptions } from "../oracle/validate-options.js";
import { reduce } from "../reduce/reduce.js";
import { canonicalText } from "./canonical-text.js";
import { type CheckedCase, checkAll } from "./check-all.js";
import { describeError } from "./describe-error.js";
import { inOutputFolder } from "./output-folder.js";
import { saveVerdicts } from "./past-verdicts.js";
import { reduceAndReport } from "./reduce-and-report.js";
import type { Triage, TriagedCase, TriageOptions } from "./result.js";

/** Checks every case under a folder, reduces each driver bug and undecided case, and groups the results that are alike. */
export async function triage(folder: string, options: TriageOptions): Promise<Triage> {
  checkTriageOptions(options);
  const results = resolve(options.output) + sep;
  const isResult = (path: string) => resolve(path).startsWith(results) && !(resolve(folder) + sep).startsWith(results);
  const paths = (await findCases(folder)).filter((path) => !isResult(path));
  if (paths.length === 0) {
    throw new InputError(
      `${folder}: there is no case in this folder. Name one with case files, .cl, .wgsl or .sim files.`,
    );
  }
  return inOutputFolder(options.output, async () => reduceAll(await checkAll(folder, paths, options), options));
}

export function checkTriageOptions(options: TriageOptions): void {
  checkOptions(options);
  checkNumbers({ maxTime: options.maxTime, recoveryTimeout: options.recoveryTimeout }, 0);
  checkNumbers({ seed: options.seed }, 0, true);
}

/** The output folder must be locked. */
export async function reduceAll(checked: readonly CheckedCase[], options: TriageOptions): Promise<Triage> {
  const reduced = new Map<string, TriagedCase>();
  const cases: TriagedCase[] = [];
  for (const { entry, bug } of checked) {
    const duplicate = bug === undefined ? undefined : reduced.get(bug);
    if (duplicate) {
      cases.push({ ...entry, folder: duplicate.folder, reduction: duplicate.reduction, sameAs: duplicate.name });
    } else if (bug === undefined || options.signal?.aborted) {
      cases.push(entry);
    } else {
      const done = await reduceCase(entry, options);
      if (done.reduction) reduced.set(bug, done);
      cases.push(done);
    }
  }
  await saveVerdicts(options.output, cases);
  return { cases, groups: groupsOf(cases), aborted: options.signal?.aborted ?? false };
}

/** The case is read again, since the data of all the cases may not fit in memory at once. */
async function reduceCase(entry: TriagedCase, options: TriageOptions): Promise<TriagedCase> {
  const folder = join(options.output, entry.name);
  const unreduced = (why: string) => ({ ...entry, notes: [...entry.notes, `It was not reduced. ${why}`] });
  options.onProgress?.({ kind: "reducing", case: entry });
  try {
    const work = options.report === false ? reduce : reduceAndReport;
    const result = await work(await loadCase(entry.path), { ...options, output: folder, casePath: entry.path });
    if (result.status === "reduced") return { ...entry, folder, reduction: result };
    return unreduced(`The bug did not show again: ${result.check.summary}`);
  } catch (error) {
    if (options.signal?.aborted) return entry;
    const { message, isDefect } = describeError(error);
    return { ...unreduced(message), ...(isDefect && { defect: true }) };
  }
}

function groupsOf(cases: readonly TriagedCase[]): string[][] {
  const groups = new Map<string, string[]>();
  for (const { name, verdict, reduction } of cases) {
    if (!reduction) continue;
    const key = `${reduction.verdict ?? verdict} ${reduction.symptom?.kind} ${canonicalText(reduction.case.source, reduction.program)}`;
    groups.set(key, [...(groups.get(key) ?? []), name]);
  }
  return [...groups.values()];
}
