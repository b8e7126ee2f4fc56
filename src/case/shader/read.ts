// From a shader's case file to a launch.
import type { z } from "zod";
import { product } from "../../ir/product.js";
import { numericName, numericNamed, type ScalarName } from "../../ir/types.js";
import { type ArgumentPlan, argumentsFrom, ready, withData } from "../arguments.js";
import { type Argument, type Binding, bindingOf, type KernelLaunch } from "../case.js";
import { checkWorkItems } from "../check-launch.js";
import { type DataContext, type DataShape, planData } from "../data.js";
import type { Locator } from "../locator.js";
import { quote, suggest } from "../message-text.js";
import { type NumberText, pack, sizesFrom, unpack, wholeFrom } from "../numbers.js";
import { FILTERS, pixelOf } from "../pixels.js";
import { type DataEntry, validate, wordFrom } from "../schema.js";
import { TEXTURE_FORMATS } from "../texture-formats.js";
import { constantFrom } from "./constants.js";
import {
  ADDRESS_MODES,
  BINDINGS,
  type BindingEntry,
  BUFFER_TYPES,
  OPENCL_KEYS,
  type SHADER_CASE_FILE,
} from "./schema.js";
import { SHADER_TYPES, shaderTypeName, shaderTypeNamed } from "./type-names.js";

type Written = z.output<typeof SHADER_CASE_FILE>;
const KINDS = Object.keys(BINDINGS) as (keyof typeof BINDINGS)[];

/** WebGPU's words have hyphens, and WGSL's have underscores. */
function hyphenated<Word extends string>(written: string, known: readonly Word[], where: Locator): Word {
  return wordFrom(written.trim().replace(/[_ ]/g, "-"), known, where);
}

function bindingFrom({ group = 0, binding }: Omit<BindingEntry<"sampler">, "sampler">, where: Locator): Binding {
  return { group: wholeFrom(group, 0, where.at("group")), binding: wholeFrom(binding, 0, where.at("binding")) };
}

function shapeFrom(written: string, where: Locator): DataShape & { type: string } {
  const name = written.normalize("NFKC").trim().toLowerCase();
  const type = shaderTypeNamed(name);
  if (type) return { ...type, type: numericName(type), stored: type.lanes === 3 ? 4 : type.lanes };
  const inOpenCl = numericNamed(name);
  const same = inOpenCl && shaderTypeName(inOpenCl.element, inOpenCl.lanes);
  if (same) throw where.error(`${quote(written)} is OpenCL's name, and the source is WGSL. Write "${same}".`);
  const hint = suggest(name, [...SHADER_TYPES.keys()]);
  const all = "Use f32, i32, u32, f16, or a vector such as vec4f.";
  throw where.error(
    `${quote(written)} is no type for data. ${hint.endsWith("?") ? hint : all} ` +
      "For a matrix, an array or a struct, use the type of its scalars.",
  );
}

function suffixOf(value: NumberText): ScalarName | undefined {
  const text = `${value}`.trim().toLowerCase();
  if (/^[^x]*[\d.]f$|p[-+]?\d+f$/.test(text)) return "float";
  return /[\da-f]u$/.test(text) ? "uint" : /[\da-f]i$/.test(text) ? "int" : undefined;
}

/** The bits of a struct's values, if some have the suffix of another type than the buffer's, as in `[64, "0.5f"]`. */
function mixedWords(values: NonNullable<DataEntry["values"]>, element: ScalarName, where: Locator) {
  if (element === "half" || values.flat().every((value) => suffixOf(value) === undefined)) return undefined;
  const bits = (value: NumberText, at: Locator) => {
    const bare = suffixOf(value) === "int" ? `${value}`.trim().slice(0, -1) : value;
    return unpack(
      pack([bare], suffixOf(value) ?? element, () => at),
      "uint",
    )[0];
  };
  return values.map((row, index) =>
    Array.isArray(row) ? row.map((value, lane) => bits(value, where.at(index, lane))) : bits(row, where.at(index)),
  );
}

async function planBuffer(entry: BindingEntry<"buffer">, context: DataContext): Promise<ArgumentPlan> {
  const { where } = context;
  const { type, ...shape } = shapeFrom(entry.buffer, where.at("buffer"));
  const binding = {
    ...bindingFrom(entry, where),
    ...(entry.type !== undefined && { type: hyphenated(entry.type, BUFFER_TYPES, where.at("type")) }),
  };
  const count = entry.count === undefined ? undefined : wholeFrom(entry.count, 1, where.at("count"));
  const words = entry.values && mixedWords(entry.values, shape.element, where.at("values"));
  const planned = await planData(
    { ...entry, ...(words && { values: words }) },
    { ...shape, count, ...(words && { element: "uint" }) },
    context,
  );
  return withData(planned, (data) => ({ kind: "buffer", type, data, binding }));
}

async function planTexture(entry: BindingEntry<"texture">, context: DataContext): Promise<ArgumentPlan> {
  const { where } = context;
  const size = sizesFrom(entry.texture, 1, where.at("texture"));
  if (size.length < 1 || size.length > 3) throw where.at("texture").error("give one to three sizes, such as [64, 64].");
  const name = hyphenated(entry.format, [...TEXTURE_FORMATS.keys()], where.at("format"));
  const { order = "", channel = "" } = TEXTURE_FORMATS.get(name) ?? {};
  const { element, lanes } = pixelOf({ order, channel });
  const binding = bindingFrom(entry, where);
  const planned = await planData(entry, { element, lanes, stored: lanes, count: product(size) }, context);
  return withData(planned, (data) => ({ kind: "image", size, order, channel, data, binding }));
}

function samplerFrom(entry: BindingEntry<"sampler">, where: Locator): Argument {
  const modes = Object.keys(ADDRESS_MODES) as (keyof typeof ADDRESS_MODES)[];
  return {
    kind: "sampler",
    normalized: true,
    addressing: ADDRESS_MODES[hyphenated(entry.sampler.addressMode, modes, where.at("sampler", "addressMode"))],
    filter: wordFrom(entry.sampler.filter, FILTERS, where.at("sampler", "filter")),
    binding: bindingFrom(entry, where),
  };
}

async function planBinding(entry: unknown, context: DataContext): Promise<ArgumentPlan> {
  const { where } = context;
  const keys = typeof entry === "object" && entry && !Array.isArray(entry) ? Object.keys(entry) : [];
  const [kind, another] = KINDS.filter((name) => keys.includes(name));
  if (another) throw where.error(`an argument cannot be both "${kind}" and "${another}". Remove one.`);
  if (kind === "buffer") return planBuffer(validate(BINDINGS.buffer, entry, where, OPENCL_KEYS), context);
  if (kind === "texture") return planTexture(validate(BINDINGS.texture, entry, where, OPENCL_KEYS), context);
  if (kind === "sampler") return ready(samplerFrom(validate(BINDINGS.sampler, entry, where, OPENCL_KEYS), where));
  const stray = keys.find((key) => !Object.values(BINDINGS).some(({ shape }) => Object.hasOwn(shape, key)));
  if (stray !== undefined) {
    const hint = Object.hasOwn(OPENCL_KEYS, stray) ? OPENCL_KEYS[stray] : `unknown key. ${suggest(stray, KINDS)}`;
    throw where.at(stray).error(hint);
  }
  const example = '{"group": 0, "binding": 0, "buffer": "f32", "count": 64}';
  throw where.error(`${quote(entry)} has no kind. Give one of the keys ${KINDS.join(", ")}, as in ${example}.`);
}

export async function bindingsFrom(entries: readonly unknown[], folder: string, where: Locator): Promise<Argument[]> {
  const named = where.withTypeNames((element) => shaderTypeName(element) ?? element);
  const args = await argumentsFrom(entries, folder, named, planBinding);
  const places = args.map(bindingOf).map((at) => `@group(${at?.group}) @binding(${at?.binding})`);
  places.forEach((place, index) => {
    const first = places.indexOf(place);
    if (first < index) throw where.at(index).error(`args[${first}] is at ${place} already. Remove one, or correct it.`);
  });
  return args;
}

export function constantsFrom(written: Written["constants"], where: Locator): Record<string, number> {
  const entries = Object.entries(written ?? {}).map(([key, given]) => {
    const name = key.trim();
    if (!/^\p{XID_Continue}+$/u.test(name)) throw where.at(key).error("this is neither a name nor an @id. Correct it.");
    const value = constantFrom(given);
    if (value !== undefined && Number.isFinite(value)) return [name, value];
    throw where.at(key).error(`${quote(given)} cannot be used here. Give a finite number, true or false.`);
  });
  return Object.fromEntries(entries);
}

/** Until the shader is read its workgroup size is unknown, so `global` counts workgroups. */
export async function dispatchFrom(written: Written, folder: string, where: Locator): Promise<KernelLaunch> {
  const global = sizesFrom(written.workgroups, 1, where.at("workgroups"));
  checkWorkItems(global, where.at("workgroups"));
  return { kernel: written.kernel.trim(), global, args: await bindingsFrom(written.args, folder, where.at("args")) };
}
