// A shader's case as JSON. It uses the plainest keys that hold the data, so that a few lines of any program read it.
import { numericNamed, SCALARS } from "../../ir/types.js";
import { withoutPreprocessorOptions } from "../build-options.js";
import { type Argument, type BufferArgument, bindingOf, type Case, type Side, workgroupsOf } from "../case.js";
import { dataEntry, type StoreData } from "../data-entry.js";
import { pixelOf } from "../pixels.js";
import { textureFormatOf } from "../texture-formats.js";
import { constantsOf } from "./constants.js";
import { ADDRESS_MODES } from "./schema.js";
import { shaderTypeName } from "./type-names.js";

function bufferEntry({ type, data }: BufferArgument, store: StoreData): object {
  const named = numericNamed(type)?.element;
  const element = named && shaderTypeName(named) ? named : "uint";
  const buffer = shaderTypeName(element);
  const count = data.length / SCALARS[element].bytes;
  const entry = Number.isInteger(count) ? dataEntry(data, element, store) : { file: store(data) };
  // Infinity, NaN and -0 are no numbers in JSON.
  const needsText = [entry.fill, ...(entry.values ?? [])].some((value) => typeof value === "string");
  if (needsText) return { buffer, file: store(data) };
  return { buffer, count: entry.fill === undefined ? undefined : count, ...entry };
}

export function bindingEntryOf(argument: Argument, store: StoreData): object {
  const { group, binding, type } = bindingOf(argument) ?? {};
  const place = { group, binding, type: type === "storage" ? undefined : type };
  switch (argument.kind) {
    case "buffer":
      return { ...place, ...bufferEntry(argument, store) };
    case "image": {
      const data = dataEntry(argument.data, pixelOf(argument).element, store);
      return { ...place, texture: argument.size, format: textureFormatOf(argument), ...data };
    }
    case "sampler": {
      const addressMode = Object.entries(ADDRESS_MODES).find(([, mode]) => mode === argument.addressing)?.[0];
      return { ...place, sampler: { addressMode, filter: argument.filter } };
    }
    default:
      throw new TypeError(`A shader takes buffers, textures and samplers, and no argument of kind ${argument.kind}.`);
  }
}

function sideEntry(side: Side | undefined): Side | string | undefined {
  return side && !side.options && Object.keys(side.env ?? {}).length === 0 ? side.device : side;
}

/** `args` are the entries of the case's arguments. */
export function shaderCaseJson(c: Omit<Case, "args">, source: string, args: readonly object[]): object {
  const constants = constantsOf(c.options);
  return {
    source,
    kernel: c.kernel,
    options: withoutPreprocessorOptions(c.options) || undefined,
    workgroups: workgroupsOf(c),
    constants: Object.keys(constants).length > 0 ? constants : undefined,
    args,
    bad: sideEntry(c.bad),
    good: sideEntry(c.good),
    expect: c.expect,
  };
}
