// Runs the launch of a request, and finds its other legal outputs if a driver has any choice.
import { product } from "../ir/product.js";
import type { Node } from "../ir/tree.js";
import { nodesOf } from "../ir/walk.js";
import { languageOf } from "../languages/registry.js";
import { runEarlier } from "./earlier-launches.js";
import { GroupOrder } from "./group-order.js";
import { Launcher } from "./launcher.js";
import { type LegalOutputs, legalOutputsOf, union } from "./legal-outputs.js";
import { CannotSplit, type Helpers, SplitRunner } from "./parallel/split-runner.js";
import { type DefinedResult, type Fault, MASK, type ReferenceRequest, type ReferenceResult } from "./result.js";
import { planOf, type Runner, type RunSpec, type WholeRun, wholeRunOf } from "./run-summary.js";
import { otherPolicies } from "./runtime/choices.js";
import { FaultList } from "./runtime/fault-list.js";
import { Faulted, isExhaustion, Unchecked, where } from "./runtime/faults.js";
import { TraceRecorder } from "./runtime/recorder.js";
import type { Run } from "./runtime/run.js";
import { type TaintReason, UNSPECIFIED_CAUSES } from "./runtime/values.js";

const DEFAULT_LANGUAGE = await languageOf("").runtime();

export function interpret(request: ReferenceRequest, language = DEFAULT_LANGUAGE, helpers?: Helpers): ReferenceResult {
  const faults = request.listFaults ? new FaultList(request.program) : undefined;
  const ending = attempt(() => {
    const earlier = runEarlier(request, language, faults);
    const launcher = new Launcher(request, language, faults, earlier.variables);
    const order = new GroupOrder(launcher);
    const maySplit = helpers && !faults && !request.trace && order.length > 1 && earlier.variables.size === 0;
    return earlier.addTo((maySplit && answerInParts(launcher, order, helpers)) || answerAlone(launcher, order));
  });
  return faults ? faults.answer(ending) : ending;
}

function attempt(run: () => DefinedResult): ReferenceResult {
  try {
    return run();
  } catch (error) {
    if (error instanceof Faulted) return { status: "fault", fault: error.fault };
    if (error instanceof Unchecked) return { status: "unchecked", cause: error.why, message: error.message };
    if (isExhaustion(error)) return { status: "unchecked", cause: "unsupported", message: error.message };
    throw error;
  }
}

function answerInParts(launcher: Launcher, order: GroupOrder, helpers: Helpers): DefinedResult | undefined {
  const runner = new SplitRunner(launcher, order, helpers);
  try {
    return answer(launcher, order, (spec) => runner.run(spec));
  } catch (error) {
    if (error instanceof CannotSplit) return undefined;
    throw error;
  } finally {
    helpers.close();
  }
}

function answerAlone(launcher: Launcher, order: GroupOrder): DefinedResult {
  let first: Run | undefined;
  const result = answer(launcher, order, (spec) => {
    const recorder = () => (first ? undefined : recorderOf(launcher));
    const finished = launcher.launch(() => ({ ...planOf(spec, order.slice(0, spec.groups)), recorder: recorder() }));
    first ??= finished.run;
    return wholeRunOf(finished, spec);
  });
  return first?.recorder ? { ...result, trace: first.recorder.trace(watchWriter(launcher, first)) } : result;
}

/** The work-item to watch is known only after the first run. Its group will do, unless atomics tie that to others. */
function watchWriter(launcher: Launcher, first: Run): TraceRecorder | undefined {
  const writer = first.recorder?.writer;
  if (!writer || product(launcher.grid.global) === 1) return undefined;
  const groupsInteract =
    first.orders.released || first.shared.some(({ space, accesses }) => space !== "local" && accesses?.hasAtomics);
  const groups =
    groupsInteract || first.toleratedFaults.has("data-race") ? first.groups.map(({ index }) => index) : [writer.group];
  return launcher.launch(() => ({ groups, maxSteps: Infinity, recorder: recorderOf(launcher, writer) })).run.recorder;
}

function answer(launcher: Launcher, order: GroupOrder, runner: Runner): DefinedResult {
  const { once, skipSamples, maxSteps, trace, listFaults } = launcher.request;
  const spec = { groups: order.length, maxSteps };
  // Only samples need to know each choice that a driver has, so without them one run mostly does it all.
  const bounded = skipSamples && !once && !trace && !listFaults ? tryBounds(runner, spec) : undefined;
  const first = bounded?.areComplete ? bounded : runFirst(launcher, runner, spec);
  const coverage = { groups: first.groups, of: product(launcher.grid.groups) };
  const isPartial = coverage.groups < coverage.of;
  const lacksOnlyBounds = first.textReasons.every((reason) => reason === "unbounded" || reason === "unknown");
  const textLacksBound = first.ignoreStdout && lacksOnlyBounds && !isPartial;
  const ignored = {
    masks: first.outputs.map(({ ignoreMask }, index) =>
      union(ignoreMask, isPartial && !trace ? unwritten(first, index) : undefined),
    ),
    reasons: new Set(first.taintReasons),
    stdout: first.ignoreStdout || (isPartial && launcher.unit.prints(launcher.unit.callsIn(launcher.kernel))),
  };
  const { stdoutUnbounded, ...legal }: LegalOutputs = once
    ? { alternatives: [] }
    : legalOutputsOf(runner, first, ignored, skipSamples, bounded);
  const wordings = { ...UNSPECIFIED_CAUSES, ...launcher.unit.language.wording.causes };
  const causes = Object.entries(wordings).filter(([reason]) => ignored.reasons.has(reason as TaintReason));
  return {
    status: "ok",
    buffers: first.outputs.map(({ bytes }) => bytes),
    stdout: first.stdout,
    ignoreStdout: ignored.stdout || stdoutUnbounded === true,
    ...((textLacksBound || stdoutUnbounded) && { stdoutUnbounded: true }),
    ...(first.unknown && { unknown: first.unknown }),
    ignoreMask: ignored.masks,
    stored: first.outputs.map(({ stored }) => stored),
    hasUntriedChoices: once === true && otherPolicies(first.choices, 1).length > 0,
    ...legal,
    toleratedFaults: first.toleratedFaults,
    notes: causes.map(([, cause]) => `Some outputs depend on ${cause}.`),
    coverage,
    steps: first.steps,
  };
}

/** Undefined if it does not end well. A run without bounds then says why. */
function tryBounds(runner: Runner, spec: RunSpec): WholeRun | undefined {
  try {
    return runner({ ...spec, bounds: "find", ifIncomplete: spec });
  } catch (error) {
    if (error instanceof Faulted || error instanceof Unchecked) return undefined;
    throw error;
  }
}

function runFirst(launcher: Launcher, runner: Runner, spec: RunSpec): WholeRun {
  try {
    return runner(spec);
  } catch (error) {
    if (!(error instanceof Faulted) || error.fault.kind !== "uninitialized" || !usesLocalMemory(launcher)) throw error;
    throw raceCausing(error.fault, runner, spec) ?? error;
  }
}

function usesLocalMemory({ unit, request, kernel }: Launcher): boolean {
  const isLocal = (node: Node): boolean => node.kind === "Variable" && unit.analysis.storageOf(node)?.space === "local";
  return request.launch.args.some(({ kind }) => kind === "local") || nodesOf(kernel).some(isLocal);
}

/** A read that lacks a barrier finds local memory unset, since the writer has not run yet. The race says more. */
function raceCausing(unset: Fault, runner: Runner, spec: RunSpec): Faulted | undefined {
  try {
    runner({ ...spec, alsoAllow: ["uninitialized"] });
  } catch (error) {
    if (error instanceof CannotSplit) throw error;
    if (error instanceof Faulted && error.fault.kind === "data-race" && error.message.includes(`(${where(unset)})`))
      return error;
  }
  return undefined;
}

function recorderOf({ unit, request }: Launcher, writer?: TraceRecorder["writer"]): TraceRecorder | undefined {
  const [nodes, statementOf] = [unit.positions?.size, unit.statementOf.bind(unit)];
  return nodes ? new TraceRecorder({ nodes, watch: request.trace?.watch, writer, statementOf }) : undefined;
}

/** The bytes that a group which did not run might write. */
function unwritten({ outputs, clearWritten }: WholeRun, index: number): Uint8Array | undefined {
  const clear = clearWritten[index];
  if (!clear) return undefined;
  const ignoreMask = new Uint8Array(outputs[index].bytes.length).fill(MASK.anything);
  clear(ignoreMask);
  return ignoreMask;
}
