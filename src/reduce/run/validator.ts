// The checks that a candidate must pass before a driver sees it: the type checker's and the reference's.
import type { Launch } from "../../case/case.js";
import { checkLaunches } from "../../case/signature.js";
import { InputError } from "../../errors.js";
import type { Frontend } from "../../ir/frontend.js";
import { languageOf } from "../../languages/registry.js";
import { evidenceOf } from "../../oracle/describe-verdict.js";
import { kernelDefinitionOf } from "../../oracle/inspect-kernel.js";
import { FIRST_STEPS, ReferenceRun } from "../../oracle/reference-run.js";
import type { RunScope, SideModel } from "../../oracle/side-model.js";
import type { Evidence, ParsedLaunch, Symptom } from "../../oracle/verdict-types.js";
import type { Rejection, TestCase, WrongByte } from "../evaluation-types.js";
import { couldShow, diagnosticOf, diagnosticsOfRun, VARIES } from "./candidate-warnings.js";
import { keepsLaunch } from "./fixed-launch.js";
import { loopSlices } from "./loop-termination.js";

/** A candidate may take this many times the steps of the best, or of the original, plus the extra steps. */
const MAX_SLOWDOWN = 4;
const EXTRA_STEPS = 10_000;
/** How many work-groups of a large launch are run for each candidate, roughly. */
const SAMPLED_GROUPS = 8;
/** Short work-groups are cheap, so there are as many more as fit in this. */
const SAMPLED_STEPS = 100_000;
/** Up to this many steps, samples take less time than a driver's build. */
const MOST_STEPS_TO_SAMPLE = 3000;
/** The most steps for finding the work-group of a candidate that goes wrong. */
export const COVERING_STEPS = 4 * FIRST_STEPS;

export const MAY_NOT_END = "a loop in it is not known to end, so it cannot go to a GPU";

export interface ValidatedCase {
  readonly launch: Launch;
  /** Absent for text that cannot be preprocessed here. */
  readonly parsed?: ParsedLaunch;
  /** Absent for a bare source. */
  readonly referenceRun?: ReferenceRun;
  /** What it was compared with. A newer best does not make it invalid. */
  readonly baseline: Baseline;
  /** It must run to its end on a CPU before a GPU gets it. */
  readonly mayNotEnd?: boolean;
}

/** The limits that a best candidate sets for those that are made from it. */
export interface Baseline {
  readonly diagnostics: ReadonlySet<string>;
  readonly evidence: Evidence;
  readonly isParsed: boolean;
  readonly hasEntry: boolean;
  readonly geometry: string;
  readonly steps?: number;
  /** What the reference needs to run it, or the part of it that goes wrong. */
  readonly scope: RunScope;
  /** The slices of its loops, which are known to end. Empty if there is no GPU, or the reference ran all of it. */
  readonly loops: ReadonlySet<string>;
}

export interface ValidationRules {
  readonly symptom?: Symptom;
  /** Only the source may change. */
  readonly launchIsFixed?: boolean;
  /** Set if a side is a GPU, which an endless loop may freeze. `after-cpu`: the test can run a candidate elsewhere first. */
  readonly gpuUse?: "direct" | "after-cpu";
}

export function geometryOf({ global, local, offset }: Launch): string {
  return JSON.stringify([global, local, offset]);
}

/** Samples would show that the output varies, which is allowed where that of the best does. */
export function maySkipSamples({ baseline, referenceRun }: ValidatedCase): boolean {
  return baseline.diagnostics.has(VARIES) && (referenceRun?.estimatedSteps ?? 0) > MOST_STEPS_TO_SAMPLE;
}

export function ranEveryConstruct({ expectation }: ReferenceRun): boolean {
  return expectation !== undefined && expectation.unknown === undefined;
}

interface ValidatorOptions extends ValidationRules {
  readonly model: SideModel;
  readonly frontend: Frontend;
  /** That of the original. Absent for a bare source. */
  readonly launch?: Launch;
  readonly allowsVariation?: boolean;
}

export class Validator {
  private constructor(
    readonly options: ValidatorOptions,
    readonly original: Baseline,
  ) {}

  static async open(model: SideModel, original: CheckedParts, rules: ValidationRules, wrong?: WrongByte) {
    const { launch } = original;
    const referenceRun = await original.referenceRun?.withAlternatives();
    const options = { ...rules, model, frontend: languageOf(launch.file), launch: referenceRun && launch };
    return new Validator(options, await baselineOf(options, { ...original, referenceRun }, wrong));
  }

  /** One that does not mind output that varies between correct drivers, as a legal difference does. */
  allowingVariation(): Validator {
    return new Validator({ ...this.options, allowsVariation: true }, this.original);
  }

  countDiagnostics(candidate: ValidatedCase): number {
    return diagnosticsOf(this.options, candidate).length;
  }

  async validate(testCase: TestCase, baseline: Baseline, signal?: AbortSignal): Promise<ValidatedCase | Rejection> {
    const { launch } = testCase;
    if (this.options.launchIsFixed && !keepsLaunch(launch, this.options.launch ?? launch))
      return { kind: "invalid", why: "the launch is fixed" };
    const parsed = this.parse(testCase);
    if (!parsed)
      return baseline.isParsed ? { kind: "ill-typed", why: "it cannot be preprocessed" } : { launch, baseline };
    const invalid = this.checkText(parsed, baseline);
    if (invalid || !this.options.launch) return invalid ?? { launch, parsed, baseline };
    const referenceRun = await ReferenceRun.open(this.options.model, parsed, this.scopeFor(baseline), signal);
    const faulty = this.checkRun(referenceRun, baseline);
    if (faulty) return faulty;
    const mayNotEnd = uncheckedLoops(this.options, referenceRun).some((slice) => !baseline.loops.has(slice));
    if (mayNotEnd && this.options.gpuUse === "direct") return { kind: "invalid", why: MAY_NOT_END };
    return { launch, parsed, referenceRun, baseline, mayNotEnd };
  }

  /** Parses and interprets again, with no checks, a test case that has shown the bug. `baseline` is its own. */
  async reload(testCase: TestCase, baseline = this.original, signal?: AbortSignal): Promise<ValidatedCase> {
    const parsed = this.parse(testCase);
    const scope = { ...baseline.scope, maxSteps: Math.max(baseline.scope.maxSteps, FIRST_STEPS) };
    const referenceRun =
      parsed && this.options.launch ? await ReferenceRun.open(this.options.model, parsed, scope, signal) : undefined;
    return { launch: testCase.launch, parsed, referenceRun, baseline };
  }

  /** The slow half of validation, for a candidate that shows the bug: the reference tries other legal choices too. */
  async finish(candidate: ValidatedCase, wrong?: WrongByte, signal?: AbortSignal): Promise<Baseline | Rejection> {
    const { launch, referenceRun: first, baseline } = candidate;
    const covering = wrong ? await first?.covering(wrong, COVERING_STEPS, signal) : first;
    const referenceRun = await (maySkipSamples(candidate)
      ? covering?.withBounds(signal)
      : covering?.withAlternatives(signal));
    const sameGroups = geometryOf(launch) === baseline.geometry && referenceRun?.scope === baseline.scope;
    const faulty = referenceRun && this.checkRun(referenceRun, baseline);
    return faulty ?? baselineOf(this.options, { ...candidate, referenceRun }, sameGroups ? undefined : wrong, signal);
  }

  async trace(
    testCase: TestCase,
    baseline: Baseline,
    watch?: WrongByte,
    groups?: readonly number[],
    signal?: AbortSignal,
  ) {
    const parsed = this.options.launch && this.parse(testCase);
    if (!parsed) return undefined;
    const scope = { ...this.scopeFor(baseline), ...(groups && { groups: { first: groups, only: true } }) };
    const found = await this.options.model.interpret(parsed, { ...scope, once: true, trace: { watch } }, signal);
    return found.status === "ok" ? found.trace && { trace: found.trace, buffers: found.buffers } : undefined;
  }

  parse({ launch, program }: TestCase): ParsedLaunch | undefined {
    // What could not be parsed at first stays text to the end.
    if (!this.original.isParsed) return undefined;
    try {
      return this.options.model.read(launch, program);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  private maxSteps({ steps = Infinity }: Baseline): number {
    return MAX_SLOWDOWN * Math.min(steps, this.original.steps ?? Infinity) + EXTRA_STEPS;
  }

  private scopeFor(baseline: Baseline): RunScope {
    const { steps, scope, evidence } = baseline;
    const ranInFull = steps !== undefined && evidence.coverage?.groups === evidence.coverage?.of;
    return ranInFull ? { maxSteps: this.maxSteps(baseline) } : scope;
  }

  private checkText({ analysis, launch }: ParsedLaunch, baseline: Baseline): Rejection | undefined {
    const added = analysis.problems.filter((problem) => !baseline.diagnostics.has(diagnosticOf(problem)));
    const error = added.find(({ severity }) => severity === "error");
    if (error) return { kind: "ill-typed", why: `ill typed: ${error.message}` };
    if (added.length > 0) return { kind: "invalid", why: `new warning: ${added[0].message}` };
    try {
      if (this.options.launch && baseline.hasEntry) checkLaunches(launch, analysis);
    } catch (mismatch) {
      if (mismatch instanceof InputError) return { kind: "ill-typed", why: `ill typed: ${mismatch.message}` };
      throw mismatch;
    }
    const { symptom, frontend } = this.options;
    return couldShow(symptom, analysis, frontend) ? undefined : { kind: "invalid", why: "it has no output" };
  }

  private checkRun(referenceRun: ReferenceRun, baseline: Baseline): Rejection | undefined {
    const { result, estimatedSteps: work = 0 } = referenceRun;
    const invalid = (why: string) => ({ kind: "invalid", why }) as const;
    if (result.status === "fault")
      return invalid(`${result.fault.kind} at ${result.fault.file}:${result.fault.line}: ${result.fault.message}`);
    const added = diagnosticsOf(this.options, { referenceRun }).find((one) => !baseline.diagnostics.has(one));
    if (added) return invalid(result.status === "unchecked" ? result.message : `new diagnostic: ${added}`);
    return work > this.maxSteps(baseline) ? invalid("it runs far longer than the best") : undefined;
  }
}

type CheckedParts = Omit<ValidatedCase, "baseline">;

/** A loop may be endless in a construct or a work-group that the reference did not run. */
function uncheckedLoops({ gpuUse, frontend }: ValidatorOptions, run?: ReferenceRun): string[] {
  return gpuUse && run && (run.partial || !ranEveryConstruct(run)) ? loopSlices(run.parsed, frontend) : [];
}

function diagnosticsOf(
  { model, allowsVariation }: ValidatorOptions,
  { parsed, referenceRun }: Partial<CheckedParts>,
): string[] {
  const ofRun = referenceRun ? diagnosticsOfRun(referenceRun, model.options.allow) : [];
  const all = new Set([...(parsed?.analysis.problems.map(diagnosticOf) ?? []), ...ofRun]);
  return [...all].filter((one) => !(allowsVariation && one === VARIES));
}

async function baselineOf(options: ValidatorOptions, parts: CheckedParts, wrong?: WrongByte, signal?: AbortSignal) {
  const { launch, parsed, referenceRun } = parts;
  const warnings = parsed?.analysis.problems.filter(({ severity }) => severity === "warning") ?? [];
  const notRun = { unchecked: "there is no launch to run", toleratedFaults: [], warnings, externalChecks: [] };
  return {
    diagnostics: new Set(diagnosticsOf(options, parts)),
    evidence: referenceRun ? evidenceOf(referenceRun) : notRun,
    isParsed: parsed !== undefined,
    hasEntry: parsed !== undefined && kernelDefinitionOf(parsed) !== undefined,
    geometry: geometryOf(launch),
    steps: referenceRun?.estimatedSteps,
    scope: referenceRun?.expectation
      ? await sampleGroups(options.model, referenceRun, wrong, signal)
      : { maxSteps: FIRST_STEPS },
    loops: new Set(uncheckedLoops(options, referenceRun)),
  };
}

/** Of a large launch, later candidates run the group that goes wrong, the two at the ends, and a few more. */
async function sampleGroups(model: SideModel, run: ReferenceRun, watch?: WrongByte, signal?: AbortSignal) {
  const { result, scope } = run;
  if (!watch || !run.partial || result.status !== "ok") return scope;
  const { steps, coverage } = result;
  const sampled = Math.ceil((SAMPLED_GROUPS * steps) / coverage.groups) + SAMPLED_STEPS;
  // A trace is slow, and the likeliest groups come first.
  for (const maxSteps of new Set([Math.min(sampled, scope.maxSteps), scope.maxSteps])) {
    const found = await model.interpret(run.parsed, { ...scope, maxSteps, once: true, trace: { watch } }, signal);
    const writer = found.status === "ok" ? found.trace?.writer : undefined;
    if (writer) return { maxSteps: sampled, groups: { first: [...new Set([writer.group, coverage.of - 1, 0])] } };
  }
  return scope;
}
