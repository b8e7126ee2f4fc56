// What a shader's variable asks of its argument.

import type { Analysis } from "../../ir/analysis.js";
import type { Variable } from "../../ir/tree.js";
import { alignmentOf, type Handle, sizeOf, spacingOf, type Type } from "../../ir/types.js";
import type { Argument, Binding, BufferArgument, ImageArgument } from "../case.js";
import { IMAGE_TYPES, type ImageType } from "../images.js";
import { tailOf } from "../layout.js";
import { plural } from "../message-text.js";
import { texelTypeOf, textureFormatOf } from "../texture-formats.js";
import { shaderTypeText } from "./type-names.js";

export function bufferTypeOf(variable: Variable, analysis: Analysis): NonNullable<Binding["type"]> {
  const storage = analysis.storageOf(variable);
  return storage?.space === "constant" ? "uniform" : storage?.const ? "read-only-storage" : "storage";
}

/** The bytes that a binding needs for this many elements in its runtime-sized array, if it has one. */
export function bindingSizeOf(type: Type, elements = 1): number {
  const tail = tailOf(type);
  if (!tail) return sizeOf(type);
  return Math.ceil((tail.offset + elements * spacingOf(tail.of)) / alignmentOf(type)) * alignmentOf(type);
}

/** Undefined for a sampler, and for the textures that a case cannot hold: cubes, multisampled and external ones. */
export function textureTypeOf({ name }: Handle): ImageType | undefined {
  return /^texture_(?:storage_|depth_)?([123]d|2d_array)$/.exec(name)?.[1] as ImageType | undefined;
}

export function isStorageTexture({ name }: Handle): boolean {
  return name.startsWith("texture_storage");
}

/** The format of a storage texture, or else one that the texture takes. */
export function formatFor(type: Handle): string {
  if (isStorageTexture(type)) return type.texel ?? "";
  if (type.name.includes("depth")) return "depth16unorm";
  return type.texel === "i32" ? "rgba32sint" : type.texel === "u32" ? "rgba32uint" : "rgba8unorm";
}

/** The keys of an entry that fits the type, for a message. */
export function exampleFor(type: Type): string {
  if (type.kind !== "handle") return `"buffer": "u32", "count": ${Math.ceil(bindingSizeOf(type, 64) / 4)}`;
  const shape = textureTypeOf(type);
  if (!shape) return '"sampler": {"filter": "nearest"}';
  return `"texture": [${IMAGE_TYPES[shape].extents.map(() => 16).join(", ")}], "format": "${formatFor(type)}"`;
}

export function canHold(type: Type): boolean {
  return type.kind !== "handle" || type.name === "sampler" || textureTypeOf(type) !== undefined;
}

function fitBuffer(argument: BufferArgument, variable: Variable, analysis: Analysis): Argument | string {
  const type = bufferTypeOf(variable, analysis);
  const { group = 0, binding = 0, type: given = type } = argument.binding ?? {};
  if (given !== type) return `is a ${type} buffer, but gets "type": "${given}". Write "${type}", or leave it out`;
  const { length } = argument.data;
  const least = bindingSizeOf(analysis.typeOf(variable));
  if (length < least) return `takes at least ${plural(least, "byte")}, but gets ${length}. Give more, with any padding`;
  if (length % 4 !== 0) return `gets ${plural(length, "byte")}, and WebGPU binds multiples of 4. Add padding`;
  return argument.binding?.type ? argument : { ...argument, binding: { group, binding, type } };
}

function fitTexture({ access: _, ...image }: ImageArgument, handle: Handle, type: ImageType): Argument | string {
  const { extents } = IMAGE_TYPES[type];
  if (extents.length !== image.size.length) {
    return `is a ${handle.name}. Give ${plural(extents.length, "size")} in "texture": [${extents.join(", ")}]`;
  }
  const format = textureFormatOf(image);
  const misfit = `is a ${shaderTypeText(handle)}, but gets ${format ?? "no WebGPU format"}`;
  if (isStorageTexture(handle)) {
    if (format !== handle.texel) return `${misfit}. Write "format": "${handle.texel}"`;
    return { ...image, type, access: handle.access ?? "write_only" };
  }
  const fits = handle.name.includes("depth") ? image.order === "DEPTH" : texelTypeOf(image) === handle.texel;
  return format && fits ? { ...image, type } : `${misfit}. Write a format such as "${formatFor(handle)}"`;
}

const NOUNS: Partial<Record<Argument["kind"], string>> = {
  buffer: "a buffer",
  image: "a texture",
  sampler: "a sampler",
};

/** The argument as a device needs it, or the rest of a sentence on why the variable cannot take it. */
export function fitArgument(argument: Argument, variable: Variable, analysis: Analysis): Argument | string {
  const type = analysis.typeOf(variable);
  if (type.kind === "unknown") return argument;
  const shape = type.kind === "handle" ? textureTypeOf(type) : undefined;
  const kind = type.kind !== "handle" ? "buffer" : shape ? "image" : "sampler";
  if (argument.kind !== kind)
    return `takes ${NOUNS[kind]}, but gets ${NOUNS[argument.kind]}. Write ${exampleFor(type)}`;
  if (argument.kind === "buffer") return fitBuffer(argument, variable, analysis);
  return argument.kind === "image" && type.kind === "handle" && shape ? fitTexture(argument, type, shape) : argument;
}
