import type { Analysis } from "../ir/analysis.js";
import type { Variable } from "../ir/tree.js";
import { findKernel } from "../ir/walk.js";
import { bindingOf, type KernelLaunch } from "./case.js";

/**
 * The variables that get a launch's arguments, in their order: the kernel's parameters, or a shader's resources. They
 * are as many as the arguments once the launch has been checked against the source.
 */
export function parametersOf(analysis: Analysis, launch: Pick<KernelLaunch, "kernel" | "args">): readonly Variable[] {
  const kernel = findKernel(analysis.program, launch.kernel);
  if (!kernel || !analysis.resourcesOf) return kernel?.params ?? [];
  const resources = analysis.resourcesOf(kernel);
  return launch.args.flatMap((argument) => {
    const wanted = bindingOf(argument);
    // Entry points may each have a variable of their own at one binding.
    const found = resources.filter(({ group, binding }) => group === wanted?.group && binding === wanted.binding);
    return (found.find(({ used }) => used) ?? found.at(0))?.variable ?? [];
  });
}
