// Checks a launch against its shader.
import type { Analysis, Resource } from "../../ir/analysis.js";
import { errorAt } from "../../ir/limits.js";
import { product } from "../../ir/product.js";
import type { FunctionDeclaration, Program } from "../../ir/tree.js";
import { findKernel } from "../../ir/walk.js";
import { type Argument, bindingOf, type Launch, sizesWithGroupSize } from "../case.js";
import { LIMITS } from "../limits.js";
import { quote, suggest } from "../message-text.js";
import { constantsOf } from "./constants.js";
import { checkConstants } from "./overrides.js";
import { canHold, exampleFor, fitArgument } from "./resources.js";

export const ONLY_COMPUTE = "clshrink reads vertex and fragment stages, but runs only @compute ones.";

export function entryPointsOf(program: Program): FunctionDeclaration[] {
  return program.body.filter((node) => node.kind === "Function").filter((node) => node.specifiers.includes("kernel"));
}

export function entryPointOf(program: Program, name: string): FunctionDeclaration {
  const entries = entryPointsOf(program);
  const found = findKernel(program, name);
  if (found && entries.includes(found)) return found;
  const names = entries.map((entry) => entry.name);
  const remedy = names.length > 0 ? suggest(name, names) : "It has no @compute function at all.";
  if (!found) throw errorAt(entries[0]?.at, `the shader has no entry point named ${quote(name)}. ${remedy}`);
  const stage = found.attributes.find((attribute) => ["vertex", "fragment"].includes(attribute.name))?.name;
  if (stage) throw errorAt(found.at, `${quote(name)} is a ${stage} stage. ${ONLY_COMPUTE} ${remedy}`);
  throw errorAt(found.at, `${quote(name)} is not an entry point. Mark it @compute, or name another.`);
}

function isFor(argument: Argument, { group, binding }: Resource): boolean {
  return bindingOf(argument)?.group === group && bindingOf(argument)?.binding === binding;
}

export function checkHeld({ variable }: Resource, analysis: Analysis): void {
  const type = analysis.typeOf(variable);
  if (type.kind !== "handle" || canHold(type)) return;
  throw errorAt(variable.at, `"${variable.name}" is a ${type.name}, which a case cannot hold. Use another type.`);
}

function checkBindings(args: readonly Argument[], entry: FunctionDeclaration, analysis: Analysis): Argument[] {
  const resources = analysis.resourcesOf?.(entry) ?? [];
  for (const resource of resources.filter(({ used }) => used)) {
    checkHeld(resource, analysis);
    if (args.some((argument) => isFor(argument, resource))) continue;
    const { variable, group, binding } = resource;
    const example = `{"group": ${group}, "binding": ${binding}, ${exampleFor(analysis.typeOf(variable))}}`;
    throw errorAt(variable.at, `${entry.name} uses "${variable.name}", but "args" has nothing for it. Add ${example}.`);
  }
  return args.flatMap((argument, index) => {
    const declared = resources.filter((resource) => isFor(argument, resource));
    const resource = declared.find(({ used }) => used) ?? declared.at(0);
    if (!resource || !canHold(analysis.typeOf(resource.variable))) return [];
    const fitted = fitArgument(argument, resource.variable, analysis);
    if (typeof fitted !== "string") return [fitted];
    // WebGPU too lets a pipeline bind anything where its entry point does not look.
    if (!resource.used) return [];
    throw errorAt(resource.variable.at, `args[${index}]: "${resource.variable.name}" ${fitted}.`);
  });
}

/**
 * Throws an InputError unless the launch fits the shader. Returns its sizes with the shader's workgroup size, and the
 * arguments that the shader declares, each with what its variable says about it.
 */
export function checkDispatch(launch: Launch, analysis: Analysis): Pick<Launch, "args" | "global" | "local"> {
  const entry = entryPointOf(analysis.program, launch.kernel);
  checkConstants(constantsOf(launch.options), entry, analysis);
  const args = checkBindings(launch.args, entry, analysis);
  const size = analysis.groupSizeOf?.(entry);
  // Without a valid size the shader is invalid, and its problems say why.
  if (!size?.every((extent) => extent > 0)) return { args, global: launch.global };
  const sizes = sizesWithGroupSize(launch, size);
  if (product(sizes.global) <= LIMITS.workItems) return { args, ...sizes };
  const count = `${product(sizes.global)} invocations are over the limit of ${LIMITS.workItems}`;
  throw errorAt(entry.at, `${count}. Dispatch fewer workgroups.`);
}
