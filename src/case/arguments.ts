// From the entries of a case file's "args" to Arguments.

import { product } from "../ir/product.js";
import { numericName, numericNamed, SCALARS } from "../ir/types.js";
import { type AliasArgument, type Argument, type ImageArgument, isMemory } from "./case.js";
import { checkBufferBytes } from "./check-launch.js";
import { type DataContext, type DataShape, type Planned, packElement, planData } from "./data.js";
import { IMAGE_TYPE_NAMES, IMAGE_TYPES } from "./images.js";
import { LIMITS } from "./limits.js";
import type { Locator } from "./locator.js";
import { quote, suggest } from "./message-text.js";
import { pack, sizesFrom, wholeFrom } from "./numbers.js";
import { ADDRESSINGS, CHANNELS, FILTERS, ORDERS, pixelOf } from "./pixels.js";
import { ACCESSES, ARGUMENTS, type Entry, TYPE_NAMES, validate, WGSL_KEYS, wordFrom } from "./schema.js";
import { shaderTypeNamed } from "./shader/type-names.js";

type Kind = keyof typeof ARGUMENTS;
export type ArgumentPlan = Planned<Argument>;
const KINDS = Object.keys(ARGUMENTS) as Kind[];

export function ready(argument: Argument): ArgumentPlan {
  return { bytes: 0, make: () => argument };
}

export function withData(data: Planned<Uint8Array>, finish: (data: Uint8Array) => Argument): ArgumentPlan {
  return { bytes: data.bytes, make: async () => finish(await data.make()) };
}

function shapeFrom(written: string, where: Locator): DataShape & { type: string } {
  const name = written
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/^cl_/, "")
    .replace(/^unsigned\s+/, "u");
  const type = numericNamed(name);
  if (!type) {
    const inWgsl = shaderTypeNamed(name);
    if (inWgsl) throw where.error(`${quote(written)} is WGSL's name. For OpenCL C, write "${numericName(inWgsl)}".`);
    const hint = suggest(name, TYPE_NAMES);
    const all = `Use ${Object.keys(SCALARS).join(", ")}, or a vector such as float4.`;
    throw where.error(`${quote(written)} is no type. ${hint.endsWith("?") ? hint : all} For a struct, use "uchar".`);
  }
  const { element, lanes } = type;
  return { type: name, element, lanes, stored: lanes === 3 ? 4 : lanes };
}

async function planBuffer(entry: Entry<"buffer">, context: DataContext): Promise<ArgumentPlan> {
  const { type, ...shape } = shapeFrom(entry.buffer, context.where.at("buffer"));
  const count = entry.count === undefined ? undefined : wholeFrom(entry.count, 1, context.where.at("count"));
  const data = await planData(entry, { ...shape, count }, context);
  const where = context.where.at("offset");
  const offset = wholeFrom(entry.offset ?? 0, 0, where);
  if (offset > 0 && !entry.svm) throw where.error('only shared virtual memory has an offset. Add "svm": true.');
  if (offset > data.bytes) throw where.error(`this is past the ${data.bytes} bytes of the buffer. Lower it.`);
  const access = wordFrom(entry.access ?? "read_write", ACCESSES, context.where.at("access"));
  const flags = {
    ...(entry.svm && { svm: { offset } }),
    ...(access !== "read_write" && { access }),
    ...(entry.uninitialized && { uninitialized: true }),
  };
  return withData(data, (bytes) => ({ kind: "buffer", type, data: bytes, ...flags }));
}

async function planScalar({ scalar, value, file }: Entry<"scalar">, context: DataContext): Promise<ArgumentPlan> {
  const { type, ...shape } = shapeFrom(scalar, context.where.at("scalar"));
  if ((value === undefined) === (file === undefined)) throw context.where.error('give either "value" or "file".');
  const finish = (data: Uint8Array): Argument => ({ kind: "scalar", type, data });
  if (value === undefined) return withData(await planData({ file }, shape, context), finish);
  const where = context.where.at("value");
  const values = [value].flat();
  // More values than the type has lanes are the bytes of a struct.
  if (values.length === 0 || values.length % shape.stored !== 0)
    return ready(finish(packElement(values, shape, where)));
  return ready(finish(pack(values, shape.element, (index) => (Array.isArray(value) ? where.at(index) : where))));
}

function imageShapeFrom(entry: Entry<"image">, where: Locator): Pick<ImageArgument, "size" | "type"> {
  const size = sizesFrom(entry.image, 1, where.at("image"));
  if (entry.type === undefined) {
    if (size.length >= 1 && size.length <= 3) return { size };
    throw where.at("image").error("give one to three sizes, such as [width, height].");
  }
  // Also as OpenCL C or the API writes it: `image2d_array_t`, `CL_MEM_OBJECT_IMAGE2D_ARRAY`.
  const bare = entry.type.trim().replace(/^((cl_)?mem_object_)?image_?|_depth|_t$/gi, "");
  const type = wordFrom(bare, IMAGE_TYPE_NAMES, where.at("type"));
  const { extents } = IMAGE_TYPES[type];
  if (extents.length === size.length) return { size, type };
  throw where.at("image").error(`the type is ${type}, so give [${extents.join(", ")}].`);
}

async function planImage(entry: Entry<"image">, context: DataContext): Promise<ArgumentPlan> {
  const { where } = context;
  const shape = imageShapeFrom(entry, where);
  const order = wordFrom(entry.order, [...ORDERS.keys()], where.at("order"));
  const channel = wordFrom(entry.channel, [...CHANNELS.keys()], where.at("channel"));
  const { element, lanes } = pixelOf({ order, channel });
  const count = product(shape.size);
  const pixels = await planData(entry, { element, lanes, stored: lanes, count }, context);
  return withData(pixels, (data) => ({ kind: "image", ...shape, order, channel, data }));
}

function samplerFrom({ sampler }: Entry<"sampler">, where: Locator): Argument {
  return {
    kind: "sampler",
    normalized: sampler.normalized,
    addressing: wordFrom(sampler.addressing, ADDRESSINGS, where.at("sampler", "addressing")),
    filter: wordFrom(sampler.filter, FILTERS, where.at("sampler", "filter")),
  };
}

/** Without "bytes", the size is 0 until the buffer's is known. */
function aliasFrom({ alias, offset = 0, bytes }: Entry<"alias">, where: Locator): AliasArgument {
  return {
    kind: "alias",
    of: wholeFrom(alias, 0, where.at("alias")),
    offset: wholeFrom(offset, 0, where.at("offset")),
    bytes: bytes === undefined ? 0 : wholeFrom(bytes, 1, where.at("bytes")),
  };
}

function completeAlias(alias: AliasArgument, args: readonly Argument[], where: Locator): AliasArgument {
  const whole = args.at(alias.of);
  if (!whole || !isMemory(whole)) {
    const remedy = 'Give the index, from 0, of a "buffer" or "image" entry.';
    throw where.at("alias").error(`args[${alias.of}] is not a buffer or an image. ${remedy}`);
  }
  if (whole.kind === "image" && (alias.offset > 0 || ![0, whole.data.length].includes(alias.bytes))) {
    throw where.error(`args[${alias.of}] is an image, which is only passed whole. Remove "offset" and "bytes".`);
  }
  const room = whole.data.length - alias.offset;
  if (room < Math.max(alias.bytes, 1)) {
    throw where.error(`this ends past the ${whole.data.length} bytes of args[${alias.of}]. Lower "offset" or "bytes".`);
  }
  return { ...alias, bytes: alias.bytes || room };
}

function kindOf(entry: unknown, where: Locator): Kind {
  const keys = typeof entry === "object" && entry && !Array.isArray(entry) ? Object.keys(entry) : [];
  const [kind, another] = KINDS.filter((name) => keys.includes(name));
  if (another) throw where.error(`an argument cannot be both "${kind}" and "${another}". Remove one.`);
  if (kind) return kind;
  const stray = keys.find((key) => !Object.values(ARGUMENTS).some(({ shape }) => Object.hasOwn(shape, key)));
  if (stray !== undefined && Object.hasOwn(WGSL_KEYS, stray)) throw where.at(stray).error(WGSL_KEYS[stray]);
  if (stray !== undefined) throw where.at(stray).error(`unknown key. ${suggest(stray, KINDS)}`);
  const example = '{"scalar": "int", "value": 1}';
  throw where.error(`${quote(entry)} has no kind. Give one of the keys ${KINDS.join(", ")}, as in ${example}.`);
}

async function planArgument(entry: unknown, context: DataContext): Promise<ArgumentPlan> {
  const { where } = context;
  if (entry === null) return ready({ kind: "null" });
  switch (kindOf(entry, where)) {
    case "buffer":
      return planBuffer(validate(ARGUMENTS.buffer, entry, where), context);
    case "scalar":
      return planScalar(validate(ARGUMENTS.scalar, entry, where), context);
    case "image":
      return planImage(validate(ARGUMENTS.image, entry, where), context);
    case "sampler":
      return ready(samplerFrom(validate(ARGUMENTS.sampler, entry, where), where));
    case "alias":
      return ready(aliasFrom(validate(ARGUMENTS.alias, entry, where), where));
    case "local": {
      const { local } = validate(ARGUMENTS.local, entry, where);
      return ready({ kind: "local", bytes: wholeFrom(local, 1, where.at("local")) });
    }
  }
}

export async function argumentsFrom(
  entries: readonly unknown[],
  folder: string,
  where: Locator,
  planEntry = planArgument,
): Promise<Argument[]> {
  if (entries.length > LIMITS.arguments) {
    throw where.error(`${entries.length} arguments are over the limit of ${LIMITS.arguments}. Remove some.`);
  }
  const plans: ArgumentPlan[] = [];
  for (const [index, entry] of entries.entries()) {
    plans.push(await planEntry(entry, { folder, where: where.at(index), seed: index }));
    checkBufferBytes(plans, where.at(index));
  }
  const args: Argument[] = [];
  for (const plan of plans) args.push(await plan.make());
  return args.map((argument, index) =>
    argument.kind === "alias" ? completeAlias(argument, args, where.at(index)) : argument,
  );
}
