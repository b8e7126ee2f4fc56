// Runs the launches that come before the one that is compared, and keeps what they leave in the program's variables.
import { product } from "../ir/product.js";
import type { Variable } from "../ir/tree.js";
import type { LanguageRuntime } from "./language-runtime.js";
import { Launcher } from "./launcher.js";
import type { DefinedResult, ReferenceRequest } from "./result.js";
import { type Allocation, SHADOW } from "./runtime/allocation.js";
import { otherPolicies } from "./runtime/choices.js";
import type { FaultList } from "./runtime/fault-list.js";
import { Unchecked } from "./runtime/faults.js";
import type { Run } from "./runtime/run.js";
import { TAINT } from "./runtime/values.js";

export interface EarlierLaunches {
  readonly variables: ReadonlyMap<Variable, Allocation>;
  /** Adds their steps, text and tolerated faults to the last launch's. */
  addTo(result: DefinedResult): DefinedResult;
}

export function runEarlier(request: ReferenceRequest, language: LanguageRuntime, faults?: FaultList): EarlierLaunches {
  const { maxSteps, launch } = request;
  const variables = new Map<Variable, Allocation>();
  const runs = (launch.earlier ?? []).map((one) => {
    const own = { ...request, launch: { ...one, options: launch.options }, groups: undefined, trace: undefined };
    const launcher = new Launcher(own, language, faults, variables);
    const count = product(launcher.grid.groups);
    const { run } = launcher.launch(() => ({ groups: Array(count).keys(), maxSteps }));
    if (run.groups.length < count)
      throw new Unchecked("steps", `an earlier launch of ${one.kernel} was still running after ${run.steps} steps`);
    if (run.unknownConstruct)
      throw new Unchecked("unsupported", `an earlier launch of ${one.kernel} has a construct that is not known`);
    keepVariables(run, variables);
    return run;
  });
  const addTo = (result: DefinedResult): DefinedResult => ({
    ...result,
    stdout: runs.map(({ stdout }) => stdout).join("") + result.stdout,
    ignoreStdout: result.ignoreStdout || runs.some((run) => run.ignoreStdout || (run.stdout !== "" && mayVary(run))),
    toleratedFaults: [...runs.flatMap((run) => [...run.toleratedFaults.values()]), ...result.toleratedFaults],
    steps: runs.reduce((sum, { steps }) => sum + steps, result.steps),
  });
  return { variables, addTo: runs.length > 0 ? addTo : (result) => result };
}

function mayVary({ choices }: Run): boolean {
  return otherPolicies(choices.seen, 1).length > 0;
}

/** Error bounds hold within one run, so what a launch with any rounding choice has stored has none. */
function keepVariables(run: Run, variables: Map<Variable, Allocation>): void {
  for (const [variable, block] of run.statics) {
    if (typeof variable === "string" || block.space !== "global" || block.readOnly || block.output) continue;
    if (block.shadow?.includes(SHADOW.pointer))
      throw new Unchecked("unsupported", `${block.name} holds a pointer from one launch to the next`);
    if (mayVary(run)) block.wholeTaint ??= TAINT.unbounded;
    variables.set(variable, block);
  }
}
