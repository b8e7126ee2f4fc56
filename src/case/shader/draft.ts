// A dispatch from a shader's declarations alone, with data chosen so that most shaders stay in bounds and in range.
import type { Analysis, Resource } from "../../ir/analysis.js";
import { LANES, viewOf } from "../../ir/lanes.js";
import { errorAt } from "../../ir/limits.js";
import type { FunctionDeclaration, Node } from "../../ir/tree.js";
import { type Handle, isFloat, SCALARS, type ScalarName, someWithin, spacingOf, type Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import { analyseSource, type KernelSource } from "../analyse-source.js";
import { type Binding, type BufferArgument, type Launch, sizesWithGroupSize } from "../case.js";
import { checkBufferBytes, checkWorkItems } from "../check-launch.js";
import { randomSeries } from "../generate.js";
import { elementsFor, GLOBAL_SIZES, integerFor, LOCAL_SIZES, type Sizes, safeRange } from "../guesses.js";
import { IMAGE_TYPES } from "../images.js";
import { lanesOf, tailOf } from "../layout.js";
import type { Locator } from "../locator.js";
import { rangeOf, unpack } from "../numbers.js";
import type { LoadOptions } from "../options.js";
import { pixelOf } from "../pixels.js";
import { TEXTURE_FORMATS } from "../texture-formats.js";
import { checkHeld, entryPointOf, entryPointsOf, ONLY_COMPUTE } from "./check.js";
import { constantsOf, optionsWith } from "./constants.js";
import { requiredOverrides } from "./overrides.js";
import { bindingsFrom } from "./read.js";
import { bindingSizeOf, bufferTypeOf, formatFor, textureTypeOf } from "./resources.js";
import { shaderTypeName } from "./type-names.js";

/** An entry of "args", or for long data that a case file cannot generate, the argument itself. */
type DraftBinding = { readonly name: string } & ({ readonly entry: object } | { readonly argument: BufferArgument });

export interface ShaderDraft extends Sizes, KernelSource {
  readonly kernel: string;
  readonly args: readonly DraftBinding[];
}

interface DraftContext extends Sizes {
  readonly analysis: Analysis;
  readonly seed: number;
  readonly where: Locator;
}

const MOST_LISTED_WORDS = 64;

/** The scalars of a type, which is asked of its parts since a runtime-sized array has no lanes. */
function elementsIn(type: Type): ScalarName[] {
  const found = new Set<ScalarName>();
  someWithin(type, (part) => part.kind === "numeric" && !found.add(part.element));
  return [...found];
}

/** Settings go by their names, and atomics start at zero. The elements of arrays are random. */
function dataFor(name: string, type: Type, count: number, context: DraftContext): Uint8Array {
  const { seed, where } = context;
  const bytes = Math.ceil(bindingSizeOf(type, count) / 4) * 4;
  checkBufferBytes([{ bytes }], where);
  const data = new Uint8Array(bytes);
  const view = viewOf(data);
  const [small, fraction] = (["int", "float"] as const).map((element, order) =>
    randomSeries(safeRange(element), 2 * seed + order, element, where),
  );
  const fill = (part: Type, offset: number, setting?: string): void => {
    if (part.kind === "record") {
      for (const field of part.fields) fill(field.type, offset + field.offset, setting && field.name);
    } else if (part.kind === "array") {
      const length = part.unsized ? count : part.length;
      for (let index = 0; index < length; index++) fill(part.of, offset + index * spacingOf(part.of));
    } else if (part.kind === "numeric" && !part.atomic) {
      for (let lane = 0; lane < part.lanes; lane++) {
        const axis = context.global.slice(lane);
        const integer = () =>
          setting && axis.length > 0 ? integerFor(setting, part.element, { ...context, global: axis }) : small(0);
        const real = () => (setting ? (Number(small(0)) + 1) / 16 : fraction(0));
        LANES[part.element].write(
          view,
          offset + lane * SCALARS[part.element].bytes,
          isFloat(part) ? real() : integer(),
        );
      }
    }
  };
  fill(type, 0, name);
  return data;
}

/** In a `u32` buffer, the words of other types are written as WGSL writes their literals. */
function mixedValues(type: Type, data: Uint8Array): (number | string)[] {
  const values = unpack(data, "uint");
  for (const { element, offset } of lanesOf(type).filter((lane) => lane.element !== "uint"))
    values[offset / 4] = `${unpack(data.subarray(offset, offset + 4), element)[0]}${element[0]}`;
  return values;
}

function draftBuffer(name: string, type: Type, binding: Binding, context: DraftContext): DraftBinding {
  const place = { ...binding, type: binding.type === "storage" ? undefined : binding.type };
  const tail = tailOf(type);
  const count = tail ? elementsFor(spacingOf(tail.of), context) : 0;
  if (type.kind === "array" && !type.matrix && type.of.kind === "numeric" && spacingOf(type.of) % 4 === 0) {
    const { element, lanes, atomic } = type.of;
    const data = atomic ? { fill: 0 } : { random: { ...safeRange(element), seed: context.seed } };
    return { name, entry: { ...place, buffer: shaderTypeName(element, lanes), count: count || type.length, ...data } };
  }
  const data = dataFor(name, type, count, context);
  const elements = elementsIn(type);
  if (elements.length > 1 && !tail && !elements.includes("half") && data.length <= 4 * MOST_LISTED_WORDS)
    return { name, entry: { ...place, buffer: "u32", values: mixedValues(type, data) } };
  return { name, argument: { kind: "buffer", type: elements.length === 1 ? elements[0] : "uint", data, binding } };
}

function draftHandle(type: Handle, { global, seed }: DraftContext): object {
  const shape = textureTypeOf(type);
  if (!shape) return { sampler: { addressMode: "clamp-to-edge", filter: "nearest" } };
  const texture = IMAGE_TYPES[shape].extents.map((_, axis) => Math.max(global[axis] ?? 0, 16));
  const format = formatFor(type);
  const { order = "", channel = "" } = TEXTURE_FORMATS.get(format) ?? {};
  const { element } = pixelOf({ order, channel });
  const range = channel.includes("NORM") ? { min: 0, max: Number(rangeOf(element)[1]) } : safeRange(element);
  return { texture, format, random: { ...range, seed } };
}

function draftBinding(resource: Resource, context: DraftContext): DraftBinding {
  const { analysis } = context;
  const { variable, group, binding } = resource;
  const { name } = variable;
  const type = analysis.typeOf(variable);
  checkHeld(resource, analysis);
  if (type.kind === "handle") return { name, entry: { group, binding, ...draftHandle(type, context) } };
  if (bindingSizeOf(type) === 0) throw errorAt(variable.at, `cannot make data for "${name}": its type is not known.`);
  return draftBuffer(name, type, { group, binding, type: bufferTypeOf(variable, analysis) }, context);
}

function chooseEntryPoint({ program }: Analysis, name: string | undefined, where: Locator): FunctionDeclaration {
  if (name) return entryPointOf(program, name);
  const entries = entryPointsOf(program);
  if (entries.length === 1) return entries[0];
  if (entries.length === 0) throw where.error(`there is no @compute function in this file. ${ONLY_COMPUTE}`);
  const names = entries.map((entry) => entry.name).join(", ");
  throw where.error(`there are ${entries.length} entry points in this file. Name one with --kernel: ${names}.`);
}

/** Values for the overrides that have none. */
function draftConstants(entry: FunctionDeclaration, analysis: Analysis, options: string): Record<string, number> {
  const sizes = entry.attributes.find(({ name }) => name === "workgroup_size")?.args ?? [];
  const inSizes = new Set(sizes.flatMap(nodesOf).map((node) => analysis.declarationOf(node)));
  const missing = requiredOverrides(entry, analysis).filter(([key]) => !Object.hasOwn(constantsOf(options), key));
  const values = missing.map(([key, variable]) => {
    const type = analysis.typeOf(variable);
    if (inSizes.has(variable)) return [key, LOCAL_SIZES[Math.min(sizes.length, 3) - 1][0]];
    if (type.kind !== "numeric" || isFloat(type)) return [key, 0.5];
    return [key, integerFor(variable.name, type.element, { global: GLOBAL_SIZES[0], local: LOCAL_SIZES[0] })];
  });
  return Object.fromEntries(values);
}

/** The axes along which the entry point can tell its workgroups apart. Along any other, several would race. */
function axesOf(entry: FunctionDeclaration, analysis: Analysis, groupDimensions: number): Set<number> {
  const nodes = nodesOf(entry);
  const swizzles = new Map<Node, Node>(nodes.flatMap((node) => (node.kind === "Member" ? [[node.base, node]] : [])));
  const axes = nodes.flatMap((node) => {
    const declaration = analysis.declarationOf(node);
    const attributes = declaration && "attributes" in declaration ? declaration.attributes : [];
    const builtin = attributes.find(({ name }) => name === "builtin")?.args.at(0);
    if (builtin?.kind !== "Name" || !/^(?:global_invocation|workgroup)_/.test(builtin.name)) return [];
    const swizzle = swizzles.get(node);
    return (swizzle && analysis.swizzleOf(swizzle)) ?? [0, 1, 2].slice(0, groupDimensions);
  });
  return new Set(axes);
}

function draftSizes(entry: FunctionDeclaration, analysis: Analysis, options: LoadOptions, where: Locator): Sizes {
  const size = analysis.groupSizeOf?.(entry) ?? [1, 1, 1];
  const groupDimensions =
    1 +
    Math.max(
      0,
      size.findLastIndex((extent) => extent > 1),
    );
  const axes = axesOf(entry, analysis, groupDimensions);
  const invocations = GLOBAL_SIZES[Math.max(groupDimensions - 1, ...axes)];
  const workgroups =
    options.workgroups ?? invocations.map((all, axis) => (axes.has(axis) ? Math.ceil(all / size[axis]) : 1));
  checkWorkItems(workgroups, where.at("workgroups"));
  return sizesWithGroupSize({ global: workgroups }, size);
}

export function draftShader(given: KernelSource, options: LoadOptions, where: Locator): ShaderDraft {
  const first = analyseSource(given);
  const constants = draftConstants(chooseEntryPoint(first, options.kernel, where), first, given.options);
  const source = { ...given, options: optionsWith(constants, given.options) };
  const analysis = source.options === given.options ? first : analyseSource(source);
  const entry = chooseEntryPoint(analysis, options.kernel, where);
  const sizes = draftSizes(entry, analysis, options, where);
  const used = (analysis.resourcesOf?.(entry) ?? []).filter((resource) => resource.used);
  const args = used
    .toSorted((a, b) => a.group - b.group || a.binding - b.binding)
    .map((resource, index) =>
      draftBinding(resource, { ...sizes, analysis, where, seed: 100 * (options.seed ?? 0) + index }),
    );
  return { ...source, kernel: entry.name, ...sizes, args };
}

export async function dispatchOf(draft: ShaderDraft, where: Locator): Promise<Launch> {
  const entries = draft.args.flatMap((drafted) => ("entry" in drafted ? drafted.entry : []));
  const made = (await bindingsFrom(entries, ".", where.at("args"))).values();
  const args = draft.args.flatMap((drafted) => ("argument" in drafted ? drafted.argument : (made.next().value ?? [])));
  return { ...draft, args };
}
