// Runs a launch from its start, any number of times.

import { sizesWithGroupSize } from "../case/case.js";
import { product } from "../ir/product.js";
import { wordsOf } from "../ir/tokens.js";
import type { FunctionDeclaration, Variable } from "../ir/tree.js";
import { findKernel } from "../ir/walk.js";
import { bindArguments } from "./arguments.js";
import { Tiers } from "./codegen/tiers.js";
import { CompiledUnit } from "./compile/unit.js";
import type { LanguageRuntime } from "./language-runtime.js";
import type { FloatMode } from "./numerics/error-model.js";
import type { FaultKind, ReferenceRequest } from "./result.js";
import { type Allocation, SHADOW } from "./runtime/allocation.js";
import { type ChoicePolicy, Choices } from "./runtime/choices.js";
import type { FaultList } from "./runtime/fault-list.js";
import { Unchecked, where } from "./runtime/faults.js";
import type { Routine } from "./runtime/frame.js";
import { Grid } from "./runtime/grid.js";
import type { TraceRecorder } from "./runtime/recorder.js";
import { type Contention, Restart, Run } from "./runtime/run.js";
import { GroupRunner } from "./work-group.js";

export interface RunPlan {
  readonly groups: Iterable<number>;
  readonly maxSteps: number;
  readonly policy?: ChoicePolicy;
  readonly alsoAllow?: readonly FaultKind[];
  readonly skipsRaces?: boolean;
  readonly recorder?: TraceRecorder;
  /** Called once the arguments are bound, before the first work-group. It may give the outputs their memory. */
  onStart?(started: FinishedRun): void;
  /** Called after each work-group, and in the closures whenever a work-item ends or waits. */
  onProgress?(run: Run): void;
}

export interface FinishedRun {
  readonly run: Run;
  /** The buffers and images, in order. */
  readonly outputs: readonly Allocation[];
}

export class Launcher {
  readonly unit: CompiledUnit;
  readonly kernel: FunctionDeclaration;
  readonly grid: Grid;
  readonly tiers: Tiers;
  private readonly floatMode: FloatMode;
  readonly contention: Contention = { read: new Set(), write: new Set() };

  constructor(
    readonly request: ReferenceRequest,
    language: LanguageRuntime,
    private readonly faults?: FaultList,
    private readonly inherited?: ReadonlyMap<Variable, Allocation>,
  ) {
    const { program, dialect, launch } = request;
    const analysis = language.analyse(program, dialect);
    const kernel = findKernel(program, launch.kernel);
    const problems = [...analysis.problems, ...((kernel && analysis.pipelineErrorsOf?.(kernel)) ?? [])];
    const error = problems.find((problem) => problem.severity === "error");
    if (error) throw new Unchecked("invalid", `${error.at ? `${where(error.at)}: ` : ""}${error.message}`);
    if (!kernel) {
      const opaque = program.body.filter((node) => node.kind === "Opaque");
      const at = opaque.find(({ text }) => wordsOf(text).includes(launch.kernel))?.at;
      const message = at
        ? `${where(at)}: the kernel \`${launch.kernel}\` has syntax that the reference does not know`
        : `the reference finds no kernel \`${launch.kernel}\` that it can read`;
      throw new Unchecked(opaque.length > 0 ? "unsupported" : "invalid", message);
    }
    this.kernel = kernel;
    this.floatMode = language.floatModeOf(request);
    this.unit = new CompiledUnit(analysis, language, request.trace !== undefined);

    const { local, subGroupSize = request.subGroupSize } = language.requiredSizes?.(kernel, analysis) ?? {};
    const groupSize = analysis.groupSizeOf?.(kernel);
    const sizes = groupSize && sizesWithGroupSize(launch, groupSize);
    this.grid = new Grid({ ...launch, local: launch.local ?? local, ...sizes, subGroupSize });
    const { groups } = request;
    this.tiers = new Tiers(this.unit, kernel, groups?.only ? groups.first.length : product(this.grid.groups));
  }

  /** `plan` is called again if the run has to start again. */
  launch(plan: () => RunPlan): FinishedRun {
    for (;;) {
      try {
        return this.launchOnce(plan());
      } catch (error) {
        if (!(error instanceof Restart)) throw error;
      }
    }
  }

  private launchOnce({
    groups,
    maxSteps,
    policy,
    alsoAllow = [],
    skipsRaces,
    recorder,
    onStart,
    onProgress,
  }: RunPlan): FinishedRun {
    const { unit, grid, kernel, request, contention } = this;
    const run = new Run({
      grid,
      contention,
      recorder,
      skipsRaces,
      sites: unit.sites,
      rules: unit.language.rules,
      wording: unit.language.wording,
      faults: this.faults,
      inherited: this.inherited,
      choices: new Choices(this.floatMode, policy),
      allow: new Set([...(request.allow ?? []), ...alsoAllow]),
      skipsGroups: request.groups?.only === true && new Set(request.groups.first).size < product(grid.groups),
    });
    const { values, outputs, starts } = bindArguments(run, unit, kernel, request.launch);
    if (recorder) recorder.args = starts;
    onStart?.({ run, outputs });
    for (const block of outputs) if (block.startsUnset && !block.shadow) block.setShadow(0, block.size, SHADOW.unset);
    new GroupRunner(run, this.entryOf(run, outputs), values, this.tiers, onProgress).runGroups(groups, maxSteps);
    run.choices.writes?.confine(outputs);
    return { run, outputs };
  }

  /** A bounds run must know when work-items start that share no barrier with the earlier ones. */
  private entryOf(run: Run, outputs: readonly Allocation[]): Routine {
    const own = this.unit.routineOf(this.kernel);
    const start = this.unit.starterOf(this.kernel);
    const routine: Routine = start ? { ...own, enter: (frame) => own.enter(frame, start(run)) } : own;
    const { writes } = run.choices;
    if (!writes) return routine;
    const hasBarriers = this.unit.waits(this.kernel);
    return {
      ...routine,
      enter(frame, args) {
        if (!hasBarriers || run.item.index === 0) writes.confine(outputs);
        routine.enter(frame, args);
      },
    };
  }
}
