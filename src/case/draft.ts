// A launch from a kernel's signature alone, with data chosen so that most kernels stay in bounds and in range.

import type { Analysis } from "../ir/analysis.js";
import { LANES, viewOf } from "../ir/lanes.js";
import { product } from "../ir/product.js";
import type { FunctionDeclaration, Variable } from "../ir/tree.js";
import { type Handle, isFloat, type Pointer, SCALAR_NAMES, sizeOf, type Type } from "../ir/types.js";
import { nodesOf } from "../ir/walk.js";
import type { BufferArgument, ScalarArgument } from "./case.js";
import { checkBufferBytes, checkWorkItems } from "./check-launch.js";
import { randomSeries } from "./generate.js";
import { elementsFor, GLOBAL_SIZES, integerFor, LOCAL_SIZES, safeRange } from "./guesses.js";
import { IMAGE_TYPES, type ImageType, imageTypeFor } from "./images.js";
import { lanesOf } from "./layout.js";
import type { Locator } from "./locator.js";
import type { LoadOptions } from "./options.js";
import { dataTypeOf } from "./parameters.js";
import { requiredGroupSize } from "./signature.js";

/** An entry of "args", or for structs, which a case file cannot generate, the argument itself. */
export type DraftArgument = { readonly name: string } & (
  | { readonly entry: object }
  | { readonly argument: BufferArgument | ScalarArgument }
);

export interface Draft {
  readonly kernel: string;
  readonly global: readonly number[];
  readonly local: readonly number[];
  readonly args: readonly DraftArgument[];
}

interface DraftContext extends Omit<Draft, "args" | "kernel"> {
  readonly analysis: Analysis;
  readonly seed: number;
  readonly where: Locator;
}

/** What every device has room for. */
const CONSTANT_BYTES = 64 * 1024;
const LOCAL_BYTES = 8 * 1024;

function structData(type: Type, count: number, { seed, where }: DraftContext): Uint8Array {
  const size = sizeOf(type);
  checkBufferBytes([{ bytes: size * count }], where);
  const data = new Uint8Array(size * count);
  const view = viewOf(data);
  const lanes = lanesOf(type);
  SCALAR_NAMES.forEach((element, order) => {
    const series = randomSeries(safeRange(element), seed * 16 + order, element, where);
    for (const { offset } of lanes.filter((lane) => lane.element === element)) {
      for (let index = 0; index < count; index++) LANES[element].write(view, index * size + offset, series(index));
    }
  });
  return data;
}

function draftPointer(name: string, type: Pointer, context: DraftContext): DraftArgument {
  const size = sizeOf(type.to) || 1;
  if (type.storage.space === "local") {
    const needed = product(context.local) * size;
    return { name, entry: { local: 4 * needed <= LOCAL_BYTES ? 4 * needed : needed } };
  }
  const count = elementsFor(size, context, type.storage.space === "constant" ? CONSTANT_BYTES : undefined);
  const buffer = dataTypeOf(type);
  if (type.to.kind === "record" || type.to.kind === "array") {
    return { name, argument: { kind: "buffer", type: buffer, data: structData(type.to, count, context) } };
  }
  const range = safeRange(type.to.kind === "numeric" ? type.to.element : "uchar");
  return { name, entry: { buffer, count, random: { ...range, seed: context.seed } } };
}

function draftImage(name: string, type: Handle, imageType: ImageType, context: DraftContext): DraftArgument {
  const { analysis, global, seed } = context;
  const calls = nodesOf(analysis.program)
    .filter((node) => node.kind === "Call")
    .filter(({ callee }) => /^(read|write)_image/.test(callee));
  const use = calls.find(({ args: [image] }) => image?.kind === "Name" && image.name === name) ?? calls.at(0);
  const suffix = use?.callee.replace(/^.*_image/, "");
  const channel = suffix === "i" ? "SIGNED_INT32" : suffix === "ui" ? "UNSIGNED_INT32" : "FLOAT";
  const image = IMAGE_TYPES[imageType].extents.map((_, axis) => Math.max(global[axis] ?? 0, 16));
  const random = { ...safeRange(channel === "FLOAT" ? "float" : "int"), seed };
  return { name, entry: { image, order: type.name.includes("depth") ? "DEPTH" : "RGBA", channel, random } };
}

function draftArgument(param: Variable, context: DraftContext): DraftArgument {
  const { name } = param;
  const type = context.analysis.typeOf(param);
  if (type.kind === "pointer") return draftPointer(name, type, context);
  if (type.kind === "record") {
    return { name, argument: { kind: "scalar", type: dataTypeOf(type), data: structData(type, 1, context) } };
  }
  if (type.kind === "numeric") {
    const series = randomSeries({ min: 2, max: 15 }, context.seed, "int", context.where);
    const lane = () => (isFloat(type) ? Number(series(0)) / 16 : integerFor(name, type.element, context));
    const value = type.lanes === 1 ? lane() : Array.from({ length: type.lanes }, lane);
    return { name, entry: { scalar: dataTypeOf(type), value } };
  }
  const imageType = imageTypeFor(type);
  if (type.kind === "handle" && imageType) return draftImage(name, type, imageType, context);
  if (type.kind === "handle" && type.name === "sampler_t") {
    return { name, entry: { sampler: { normalized: false, addressing: "clamp_to_edge", filter: "nearest" } } };
  }
  const cause = type.kind === "handle" ? `a case cannot hold a ${type.name}` : "its type is not known";
  throw context.where.error(`cannot make data for parameter "${name}": ${cause}. Check -I and -D, or change the type.`);
}

/** The highest dimension that the kernel, or a function that it calls, queries. */
function dimensionsOf(kernel: FunctionDeclaration, analysis: Analysis): number {
  const reached = new Set([kernel]);
  let dimensions = 1;
  for (const caller of reached) {
    for (const call of nodesOf(caller).filter((node) => node.kind === "Call")) {
      const callee = analysis.declarationOf(call);
      if (callee?.kind === "Function") reached.add(callee);
      if (!/^get_(global|local|group)_id$/.test(call.callee) || call.args.length !== 1) continue;
      dimensions = Math.max(dimensions, Number(analysis.constantOf(call.args[0]) ?? 0) + 1);
    }
  }
  return Math.min(dimensions, 3);
}

function largestDivisor(size: number, atMost: number): number {
  return size % atMost === 0 ? atMost : largestDivisor(size, atMost - 1);
}

/** The local size is always given, since two drivers that chose differently could both be right. */
function draftSizes(kernel: FunctionDeclaration, analysis: Analysis, options: LoadOptions, where: Locator) {
  const required = requiredGroupSize(kernel, analysis);
  const used = Math.max(dimensionsOf(kernel, analysis), (required?.findLastIndex((size) => size > 1) ?? 0) + 1);
  for (const key of ["global", "local"] as const) checkWorkItems(options[key] ?? [1], where.at(key));
  const dimensions = (options.global ?? options.local)?.length ?? used;
  const group = options.local ?? required?.slice(0, dimensions);
  const global =
    options.global ??
    GLOBAL_SIZES[dimensions - 1].map((size, axis) => Math.ceil(size / (group?.[axis] ?? 1)) * (group?.[axis] ?? 1));
  return {
    global,
    local: group ?? global.map((size, axis) => largestDivisor(size, LOCAL_SIZES[dimensions - 1][axis])),
  };
}

export function draftLaunch(
  kernel: FunctionDeclaration,
  analysis: Analysis,
  options: LoadOptions,
  where: Locator,
): Draft {
  const sizes = draftSizes(kernel, analysis, options, where);
  const firstSeed = (options.seed ?? 0) * 100;
  const args = kernel.params.map((param, index) =>
    draftArgument(param, { ...sizes, analysis, where, seed: firstSeed + index }),
  );
  return { kernel: kernel.name, ...sizes, args };
}
