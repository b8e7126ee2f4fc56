import type { Case, Launch, Side } from "../case/case.js";
import { checkLaunches, hasMutableGlobals } from "../case/signature.js";
import { splitTokens } from "../ir/tokens.js";
import type { Program } from "../ir/tree.js";
import { languageOf } from "../languages/registry.js";
import { choose, chooseBad, chooseGood, namedGood, REFERENCE } from "./choose-sides.js";
import { sideResultOf } from "./classify-symptom.js";
import { compare } from "./compare.js";
import type { Expectation } from "./comparison-types.js";
import { describeReplacement, evidenceOf, notesOf, summarize } from "./describe-verdict.js";
import {
  type CheckOutcome,
  checkDifferentially,
  type DevicePair,
  type DifferentialCheckOptions,
  withReference,
} from "./differential-check.js";
import { USUAL_EFFORT } from "./failure-rate.js";
import { computesTheSame, exceededGroupSize, fittingGroupSize } from "./fit-work-group-size.js";
import { kernelDefinitionOf } from "./inspect-kernel.js";
import type { Simulator } from "./language-checks.js";
import { type OpenDevice, OpenDevices } from "./open-sides.js";
import { goodModelOf, modelOf, withMacros, withSubGroupSize } from "./query-side-settings.js";
import { ReferenceRun } from "./reference-run.js";
import type { Resources } from "./resources.js";
import { SideModel } from "./side-model.js";
import { firstLimits, hangLimit, type Limits, limitsAfter } from "./timeouts.js";
import type {
  CheckOptions,
  CheckResult,
  CheckRunOptions,
  ExternalCheck,
  ParsedLaunch,
  SideChoice,
  SideResult,
} from "./verdict-types.js";

/** The simulator would not end a longer launch in time. */
const MOST_SIMULATED_STEPS = 2_000_000;

/** Opens the case's devices and reads its source. The session lasts until the resources' drivers are closed. */
export async function openSession(c: Case, options: CheckOptions, resources: Resources): Promise<Session> {
  options.signal?.throwIfAborted();
  const devices = new OpenDevices(resources);
  const base = await SideModel.open(resources.reference, languageOf(c.file), options);
  const { unoptimizedOption } = base.checks;
  const chosen = await chooseBad(c, options, resources);
  const sides = [chosen, chooseGood(c, options, chosen, unoptimizedOption)];
  const [bad, good] = await Promise.all(sides.map((side) => devices.open(side)));
  const general = await withMacros(modelOf(base, bad, good), c, bad, good);
  const parsed = readChecked(general, c);
  const model = await withSubGroupSize(general, parsed, bad, options);
  const { goodModel, otherMeaning } = await goodModelOf(base, parsed, { bad, good, badModel: model, options });
  const mayFallBack = good.hasOption(unoptimizedOption) && !bad.hasOption(unoptimizedOption);
  const device = await devices.open({ side: { device: REFERENCE } });
  // A kept program would carry one run's state into the next.
  const reusesProgram = resources.options.reusePrograms && !c.earlier && !hasMutableGlobals(parsed.analysis);
  const pair: DevicePair = {
    bad: bad.with({ reusesProgram, subGroupSize: model.options.subGroupSize }),
    good: good.with({ reusesProgram, subGroupSize: goodModel.options.subGroupSize }),
    badModel: model,
    goodModel,
    otherMeaning,
    fallback: mayFallBack ? { device, goodIsNamed: namedGood(c, options) !== undefined } : undefined,
    options,
  };
  return new Session(devices, { given: c, pair, parsed, limits: firstLimits(bad.isGpu, options.timeout), changes: [] });
}

/** Reads the user's own case, and throws if its arguments do not fit its kernel. */
export function readChecked(model: SideModel, c: Launch): ParsedLaunch {
  const parsed = model.read(c);
  const hidden = (text: string) => splitTokens(text).some((token) => token.text === c.kernel);
  const isOpaque = parsed.analysis.program.body.some((node) => node.kind === "Opaque" && hidden(node.text));
  const checked = kernelDefinitionOf(parsed) || !isOpaque ? checkLaunches(c, parsed.analysis) : {};
  return { ...parsed, launch: { ...c, ...checked, headers: c.headers ?? parsed.files } };
}

interface SessionState {
  readonly given: Case;
  readonly pair: DevicePair;
  readonly parsed: ParsedLaunch;
  readonly limits: Limits;
  /** What was changed so that the case runs, in sentences. */
  readonly changes: readonly string[];
}

export interface SideRunOptions extends Pick<CheckRunOptions, "fresh" | "signal"> {
  readonly side?: SideChoice;
  readonly timeout?: Partial<Limits>;
}

export interface SessionCheck {
  readonly check: CheckResult;
  readonly referenceRun: ReferenceRun;
  /** The session to go on with: it has the time limits, good side and work-group size that this check arrived at. */
  readonly session: Session;
}

/** A case with its open devices and the reference, for many runs of its variants. It never changes. */
export class Session {
  readonly pair: DevicePair;
  readonly bad: OpenDevice;
  readonly good: OpenDevice;
  /** The case's own source. */
  readonly parsed: ParsedLaunch;
  /** The case, with both sides filled in. */
  readonly case: Case & { readonly bad: Side; readonly good: Side };

  constructor(
    private readonly devices: OpenDevices,
    private readonly state: SessionState,
  ) {
    this.pair = state.pair;
    this.bad = state.pair.bad;
    this.good = state.pair.good;
    this.parsed = state.parsed;
    const { global, local, args, earlier } = state.parsed.launch;
    const checked = { global, args, ...(local && { local }), ...(earlier && { earlier }) };
    this.case = { ...state.given, ...checked, bad: this.bad.side, good: this.good.side };
  }

  /** The programs that real drivers have built so far. */
  get driverRuns(): number {
    return this.devices.driverRuns;
  }

  get resources(): Resources {
    return this.devices.resources;
  }

  get simulator(): Simulator {
    return this.resources.simulator(this.pair.badModel.checks);
  }

  /** Starts the processes of a check with `fresh` and with external checks, ahead of it. */
  reserveFreshCheck(badRuns = 1, goodRuns = 1): void {
    this.bad.device.reserve?.(badRuns);
    this.good.device.reserve?.(goodRuns);
    this.simulator.warm();
  }

  checkWithSimulator(parsed: ParsedLaunch, expectation?: Expectation, signal?: AbortSignal) {
    return this.simulator.check(parsed, expectation, signal);
  }

  checkWithCompiler(parsed: ParsedLaunch, signal?: AbortSignal) {
    return parsed.checks.checkWithCompiler(parsed, signal);
  }

  /** Parses a variant, with no driver's help. Give `program` if the source was printed from it. */
  read(launch: Launch, program?: Program): ParsedLaunch {
    return this.pair.badModel.read(launch, program);
  }

  withSidesSwapped(): Session {
    const { bad, good, goodModel, otherMeaning, options } = this.pair;
    const pair = { bad: good, good: bad, badModel: goodModel, goodModel: this.pair.badModel, otherMeaning, options };
    return this.with({ pair });
  }

  async withReferenceAsGood(): Promise<Session> {
    const good = await this.devices.open({ side: { device: REFERENCE } });
    return this.with({ pair: withReference(this.pair, good) });
  }

  private with(state: Partial<SessionState>): Session {
    return new Session(this.devices, { ...this.state, ...state });
  }

  private withChange(sentence: string): Session {
    return this.with({ changes: [...new Set([...this.state.changes, sentence])] });
  }

  /** The whole verdict, on the case or on a variant. */
  async check(variant = this.parsed, runOptions: CheckRunOptions = {}, effort = USUAL_EFFORT): Promise<SessionCheck> {
    const { fresh, expectsDifference, runs = this.pair.options.runs, signal = this.pair.options.signal } = runOptions;
    const [session, outcome] = await this.adapt(variant, {
      effort: { ...effort, runs },
      fresh,
      goodMayBeWarm: runOptions.goodMayBeWarm,
      expectsDifference,
      signal,
    });
    const { pair } = session;
    const { verdict, referenceRun, results, expectation } = outcome;
    const isUnchecked = "symptom" in verdict && (!referenceRun.expectation || expectation?.from === "good side");
    const { externalChecks = isUnchecked } = runOptions;
    const external =
      externalChecks === true
        ? await this.externalChecks(referenceRun, expectation, signal)
        : [...(externalChecks || [])];
    const evidence = evidenceOf(referenceRun, expectation, external);
    const check: CheckResult = {
      ...verdict,
      summary: summarize(outcome, evidence, pair),
      sides: { bad: pair.bad.side, good: pair.good.side },
      results,
      expectation,
      evidence,
      notes: [...session.state.changes, ...notesOf(outcome, evidence, pair)],
    };
    if (!results) return { check, referenceRun, session };
    const { timeout } = pair.options;
    const hang = "symptom" in verdict && verdict.symptom.kind === "hang" ? verdict.symptom : undefined;
    const limits = { ...limitsAfter(check, timeout), ...(hang && { [hang.stage]: timeout ?? 3 * hangLimit(check) }) };
    return { check, referenceRun, session: session.with({ limits }) };
  }

  /** Where a side cannot run the launch as it is, goes on with another good side or work-group size. */
  private async adapt(variant: ParsedLaunch, options: DifferentialCheckOptions): Promise<[Session, CheckOutcome]> {
    const outcome = await checkDifferentially(this.pair, variant, options);
    const { replaced, results } = outcome;
    let session = replaced
      ? await this.withChange(describeReplacement(this.good, replaced)).withReferenceAsGood()
      : this;
    // A good side that has run the case must run its variants too.
    if (results?.good.outcome.status === "ok")
      session = session.with({ pair: { ...session.pair, fallback: undefined } });
    const resize = results && (await session.resize(variant, results, options.signal));
    if (resize) session = session.withChange(resize.note);
    if (!resize?.resized) return [session, outcome];
    if (variant === this.parsed) session = session.with({ parsed: resize.resized });
    return session.adapt(resize.resized, options);
  }

  private async resize(variant: ParsedLaunch, results: NonNullable<CheckOutcome["results"]>, signal?: AbortSignal) {
    const { launch } = variant;
    const sides = (["bad", "good"] as const).map((side) => {
      const { outcome, refusalReason } = results[side];
      return { info: this[side].info, kernel: outcome.kernel, refusalReason };
    });
    const isTooLarge = ({ info, kernel, refusalReason }: (typeof sides)[number]) =>
      [{ info }, { info, kernel }].some(
        (limits) => refusalReason && refusalReason === exceededGroupSize(launch, limits),
      );
    const excess = sides.find(isTooLarge)?.refusalReason;
    if (!excess) return undefined;
    const local = fittingGroupSize(launch, sides);
    const resized = { ...variant, launch: { ...launch, local } };
    return (await computesTheSame(this.pair.badModel, variant, resized, signal))
      ? {
          resized,
          note: `The launch was given work-groups of ${local.join("x")}, which do not change its result: ${excess}.`,
        }
      : { note: "The kernel may depend on its work-group size, so no other was chosen." };
  }

  async externalChecks(run: ReferenceRun, expectation?: Expectation, signal?: AbortSignal): Promise<ExternalCheck[]> {
    const isShort = (run.estimatedSteps ?? 0) <= MOST_SIMULATED_STEPS;
    const simulated = isShort ? this.checkWithSimulator(run.parsed, expectation, signal) : undefined;
    const results = await Promise.all([simulated, this.checkWithCompiler(run.parsed, signal)]);
    return results.filter((result) => result !== undefined);
  }

  /** One run of the reference, with no alternatives. There is an expectation if it ran the launch to its end. */
  interpret(parsed: ParsedLaunch, signal = this.pair.options.signal): Promise<ReferenceRun> {
    return ReferenceRun.openWithEnoughSteps(this.pair.badModel, parsed, signal);
  }

  /**
   * Runs a variant once, on the bad side or on any other. The expectation may be
   * that of another variant with the same meaning.
   */
  async runSide(parsed: ParsedLaunch, expectation: Expectation, options: SideRunOptions = {}): Promise<SideResult> {
    const { side, fresh, signal = this.pair.options.signal } = options;
    signal?.throwIfAborted();
    const timeout = { ...this.state.limits, ...options.timeout };
    const device = side ? await this.devices.open(choose(side, this.case)) : this.bad;
    const outcome = await device.run(parsed.launch, { timeout, fresh, signal });
    const info = device.info && { ...device.info, subGroupSize: this.bad.info?.subGroupSize };
    return sideResultOf(outcome, outcome.status === "ok" ? compare(expectation, outcome) : undefined, parsed, info);
  }
}
