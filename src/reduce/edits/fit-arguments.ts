import type { Argument } from "../../case/case.js";
import { tailOf } from "../../case/layout.js";
import { bufferTypeOf } from "../../case/shader/resources.js";
import type { Analysis, Resource } from "../../ir/analysis.js";
import type { FunctionDeclaration, Variable } from "../../ir/tree.js";
import { alignmentOf, numericName, sizeOf, spacingOf, type Type } from "../../ir/types.js";
import { elementOf, laidOut, layoutOf, repack } from "./lay-out-data.js";
import type { PassContext } from "./pass-context.js";

const UNKNOWN_ELEMENT_BYTES = 16;

/**
 * The arguments for an edited kernel: dropped with their parameters, and laid out anew where a type changed. `before`
 * are the variables that had them.
 */
export function fitArguments(
  context: PassContext,
  args: readonly Argument[],
  newArguments: ReadonlyMap<string, Argument>,
  kernel: FunctionDeclaration,
  analysis: Analysis,
  before = context.parameters,
): Argument[] | undefined {
  const resources = analysis.resourcesOf?.(kernel);
  if (resources) return fitResources(context, args, newArguments, resources, analysis, before);
  const { params } = kernel;
  const origins = params.map((param) => before.findIndex(({ id }) => id === param.id));
  const fitted = params.map((param, index): Argument | undefined => {
    const origin = origins[index];
    if (origin < 0) return newArguments.get(param.name);
    const argument = args[origin];
    if (argument.kind !== "alias") {
      const start = context.trace?.touched[origin]?.start ?? 0;
      return refit(argument, context.typeOf(before[origin]), analysis.typeOf(param), start);
    }
    const whole = args[argument.of];
    if (analysis.typeOf(param).kind !== (whole.kind === "image" ? "handle" : "pointer")) return undefined;
    if (origins.includes(argument.of)) return { ...argument, of: origins.indexOf(argument.of) };
    if (whole.kind === "image") return whole;
    if (whole.kind !== "buffer") return undefined;
    return {
      kind: "buffer",
      type: whole.type,
      data: whole.data.slice(argument.offset, argument.offset + argument.bytes),
    };
  });
  return fitted.every((argument) => argument !== undefined) ? fitted : undefined;
}

function fitResources(
  context: PassContext,
  args: readonly Argument[],
  newArguments: ReadonlyMap<string, Argument>,
  resources: readonly Resource[],
  analysis: Analysis,
  before: readonly Variable[],
): Argument[] | undefined {
  const found = resources.map((resource) => ({
    ...resource,
    origin: before.findIndex(({ id }) => id === resource.variable.id),
  }));
  const fitted: Argument[] = [];
  for (const { variable, group, binding, used, origin } of found.sort((a, b) => a.origin - b.origin)) {
    const argument = origin < 0 ? newArguments.get(variable.name) : args[origin];
    if (!argument && used) return undefined;
    if (argument?.kind === "image" || argument?.kind === "sampler")
      fitted.push({ ...argument, binding: { group, binding } });
    if (argument?.kind !== "buffer") continue;
    const type = bufferTypeOf(variable, analysis);
    const data =
      origin < 0 ? argument.data : laidOut(argument.data, context.typeOf(before[origin]), analysis.typeOf(variable));
    fitted.push({ ...argument, data, binding: { group, binding, type } });
  }
  return fitted;
}

export function elementSize(context: PassContext, index: number): number {
  const param = context.parameters.at(index);
  if (!param) return UNKNOWN_ELEMENT_BYTES;
  const element = elementOf(context.typeOf(param));
  // A resource that ends in a runtime-sized array needs room for one element of it.
  const tail = context.analysis.resourcesOf && tailOf(element);
  const room = tail ? Math.ceil(spacingOf(tail.of) / alignmentOf(element)) * alignmentOf(element) : 0;
  return spacingOf(element) + room || UNKNOWN_ELEMENT_BYTES;
}

function refit(argument: Argument, from: Type, to: Type, start: number): Argument | undefined {
  if (argument.kind !== "buffer" && argument.kind !== "scalar") return from.kind === to.kind ? argument : undefined;
  const [old, element] = [elementOf(from), elementOf(to)];
  if (from.kind === to.kind && layoutOf(old) === layoutOf(element)) return argument;
  if (sizeOf(old) === 0 || sizeOf(element) === 0) return undefined;
  const type = element.kind === "numeric" ? numericName(element) : argument.type;
  if (to.kind === "pointer") return { kind: "buffer", type, data: repack(argument.data, old, element) };
  const first = start - (start % sizeOf(old));
  return { kind: "scalar", type, data: repack(argument.data.subarray(first, first + sizeOf(old)), old, element) };
}
