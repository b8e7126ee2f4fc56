// Runs the search on one test case, with the passes of its language.
import { isDeepStrictEqual } from "node:util";
import { passName } from "../deprecated.js";
import type { Dialect } from "../ir/analysis.js";
import { isLoop } from "../ir/walk.js";
import type { Language } from "../languages/language.js";
import type { Trace } from "../reference/result.js";
import { digestLaunch } from "./digest.js";
import { applyEdits } from "./edits/apply-edits.js";
import { type Candidate, candidateOf, rankOf } from "./edits/candidate.js";
import type { Edit } from "./edits/edit.js";
import { PassContext, type PassTools } from "./edits/pass-context.js";
import { ratedEdits } from "./edits/rate-edits.js";
import { renumbered } from "./edits/rewrite-tree.js";
import { linesOf } from "./edits/text-lines.js";
import { type PassCounters, PassCounterTable } from "./engine/pass-counters.js";
import { type SearchOptions, search } from "./engine/search.js";
import { type ProbeBase, precedes, type RatedEdit, type SearchProblem } from "./engine/search-problem.js";
import type { Evaluator, TestCase, WrongByte } from "./evaluation-types.js";
import type { LanguagePasses } from "./language-passes.js";
import { resultsAsArguments } from "./passes/discard-results.js";
import { renaming } from "./passes/rename-identifiers.js";
import { replaceWithObserved } from "./passes/replace-with-constants.js";
import { unrolled } from "./passes/simplify-control-flow.js";
import { WrongValueProbe } from "./wrong-value-probe.js";

const MAX_TOKENS_TO_GROW = 200;

export interface ShrinkOptions extends SearchOptions {
  readonly language: Language;
  readonly dialect: Dialect;
  readonly rename?: boolean;
  /** The first wrong byte of the start, if the caller knows it. */
  readonly wrong?: WrongByte;
  /** What `Evaluator.validate` would give for the start. */
  readonly toleratedFaults?: number;
  onBest?(testCase: TestCase): void | Promise<void>;
  onTest?(pass: string): void;
  /** For the candidates that the search rejects by itself. */
  onRejected?(passes: readonly string[], reason: string): void;
}

/** Makes a test case as small as the passes can. When the signal is aborted, it gives the best so far. */
export async function shrink(
  start: TestCase,
  evaluator: Evaluator,
  options: ShrinkOptions,
): Promise<{ best: TestCase; passes: (PassCounters & { name: string })[] }> {
  const { signal, wrong, toleratedFaults = 0 } = options;
  const tree = renumbered(start.program ?? linesOf(start.launch.source));
  const testCase = { launch: start.launch, program: start.program && tree };
  const first = { ...candidateOf(testCase, tree), wrong, toleratedFaults };
  const problem = new KernelProblem(evaluator, options, await options.language.passes(), first);
  const counters = new PassCounterTable();
  const searchFrom = (from: Candidate) => search<Candidate, Edit & RatedEdit>(from, problem, options, counters);
  try {
    await searchFrom(problem.best);
    // At a fixed point, the search starts again from a larger kernel, for as long as that ends in a smaller one.
    for (let before: Candidate | undefined; before !== problem.best && !signal?.aborted; ) {
      before = problem.best;
      const larger = await problem.grow();
      if (larger) await problem.onBest(await searchFrom(larger));
    }
    if (options.rename) await problem.rename();
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  const passes = counters.list().map((each) => ({ ...each, name: passName(each.title) }));
  return { best: problem.best.testCase, passes };
}

type KernelEdit = Edit & Pick<RatedEdit, "pass">;

const passesOf = (edits: readonly KernelEdit[]): string[] => [...new Set(edits.map((edit) => edit.pass))];

/** Joins the passes and the evaluator to the search. */
class KernelProblem implements SearchProblem<Candidate, Edit & RatedEdit> {
  private readonly schedule: LanguagePasses["schedule"];
  private readonly tools: PassTools;
  private readonly wrongValues: WrongValueProbe;
  private probeSignal?: AbortSignal;
  private readonly contexts = new WeakMap<Candidate, PassContext>();
  private readonly traces = new WeakMap<Candidate, Promise<Trace | undefined>>();
  /** The NaNs and infinities of the first candidate that the reference could run. */
  private nonFinite?: ReadonlySet<number>;
  readonly tiers: number;
  readonly rank = rankOf;
  readonly key = ({ testCase }: Candidate): string => digestLaunch(testCase.launch);
  readonly size = ({ tokens }: Candidate): number => tokens;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly options: ShrinkOptions,
    { schedule, textSchedule, syntax }: LanguagePasses,
    public best: Candidate,
  ) {
    const { language, dialect, signal } = options;
    this.schedule = best.testCase.program ? schedule : textSchedule;
    this.tiers = this.schedule.length;
    const interpret: PassTools["interpret"] = (testCase, groups) =>
      evaluator.trace(testCase, undefined, groups, signal);
    this.tools = { language, dialect, syntax, interpret };
    this.wrongValues = new WrongValueProbe((testCase) => evaluator.probe(testCase, this.probeSignal));
  }

  async edits(candidate: Candidate, tier: number): Promise<(Edit & RatedEdit)[]> {
    const context = await this.contextOf(candidate);
    this.nonFinite ??= context.trace?.nonFinite;
    const passes = this.schedule[tier];
    const firstWrong = passes.some((pass) => pass.needsProbe) ? this.wrongValues.firstWrongValue(context) : undefined;
    const edits = (await Promise.all(passes.map((pass) => ratedEdits(pass, context, firstWrong)))).flat();
    return edits.map((edit) =>
      edit.pass === replaceWithObserved.title
        ? { ...edit, risk: edit.risk * this.wrongValues.riskFactorOf(edit.on) }
        : edit,
    );
  }

  probe({ candidate, openTiers, outcome }: ProbeBase<Candidate>, obsolete: AbortSignal): Promise<void> | undefined {
    const isWanted = this.schedule.slice(0, openTiers).some((passes) => passes.some((pass) => pass.needsProbe));
    const context = this.contexts.get(candidate);
    if (!isWanted || !context || !this.wrongValues.isDue(context)) return undefined;
    this.probeSignal = this.either(obsolete);
    return this.wrongValues.run(context, outcome);
  }

  apply(candidate: Candidate, edits: readonly KernelEdit[]): Candidate | undefined {
    const context = this.contexts.get(candidate);
    const result = context && applyEdits(context, edits);
    return result && "why" in result ? this.reject(edits, result.why) : result;
  }

  async validate(candidate: Candidate, edits: readonly KernelEdit[]): Promise<Candidate | undefined> {
    const toleratedFaults = await this.evaluator.validate(candidate.testCase, this.options.signal, passesOf(edits));
    return toleratedFaults === undefined ? undefined : { ...candidate, toleratedFaults };
  }

  async test(
    candidate: Candidate,
    edits: readonly KernelEdit[],
    obsolete?: AbortSignal,
  ): Promise<Candidate | undefined> {
    const signal = this.either(obsolete);
    this.options.onTest?.(passName(edits[0].pass));
    const result = await this.evaluator.test(candidate.testCase, signal, passesOf(edits));
    if (result.kind !== "same-bug") return undefined;
    const tested = isDeepStrictEqual(candidate.wrong, result.wrong) ? candidate : { ...candidate, wrong: result.wrong };
    // Drivers have bugs of their own with NaN and infinity, and the search must not slip from the user's to those.
    const { nonFinite = [] } = (await this.traceOf(tested)) ?? {};
    const hasNew = [...nonFinite].some((value) => this.nonFinite?.has(value) === false);
    return hasNew ? this.reject(edits, "it computes a NaN or an infinity that the original does not") : tested;
  }

  /** After `grow`, the search's best may still be larger than the best from before. */
  async onBest(candidate: Candidate): Promise<void> {
    if (precedes(rankOf(candidate), rankOf(this.best))) await this.adopt(candidate);
  }

  /** A slightly larger kernel that shows the bug, from which the passes may get further than from the best. */
  async grow(): Promise<Candidate | undefined> {
    if (this.best.tokens > MAX_TOKENS_TO_GROW) return undefined;
    const context = await this.contextOf(this.best);
    const unrollings = context.nodes.filter(isLoop).flatMap((loop) => unrolled(context, loop) ?? []);
    for (const edit of [...resultsAsArguments(context), ...unrollings]) {
      const larger = await this.tryAlone({ ...edit, pass: "growing step" });
      if (larger) return larger;
    }
    return undefined;
  }

  /** Renaming makes nothing smaller, so it comes once, after the search. */
  async rename(): Promise<void> {
    const renamed = await this.tryAlone({ ...renaming(await this.contextOf(this.best)), pass: "rename" });
    if (renamed) await this.adopt(renamed);
  }

  private async tryAlone(edit: KernelEdit): Promise<Candidate | undefined> {
    this.options.signal?.throwIfAborted();
    const candidate = this.apply(this.best, [edit]);
    const valid = candidate && (await this.validate(candidate, [edit]));
    return valid && this.test(valid, [edit]);
  }

  private either(obsolete?: AbortSignal): AbortSignal {
    return AbortSignal.any([this.options.signal ?? [], obsolete ?? []].flat());
  }

  private adopt(candidate: Candidate): void | Promise<void> {
    this.best = candidate;
    this.evaluator.adopt(candidate.testCase);
    return this.options.onBest?.(candidate.testCase);
  }

  private reject(edits: readonly KernelEdit[], reason: string): undefined {
    this.options.onRejected?.(passesOf(edits), reason);
  }

  private async contextOf(candidate: Candidate): Promise<PassContext> {
    const trace = await this.traceOf(candidate);
    const context = this.contexts.get(candidate) ?? new PassContext(candidate, this.tools, trace);
    this.contexts.set(candidate, context);
    return context;
  }

  private async traceOf(candidate: Candidate): Promise<Trace | undefined> {
    const { testCase, wrong } = candidate;
    if (!testCase.program) return undefined;
    const trace =
      this.traces.get(candidate) ??
      this.evaluator.trace(testCase, wrong, undefined, this.options.signal).then((run) => run?.trace);
    this.traces.set(candidate, trace);
    return trace;
  }
}
