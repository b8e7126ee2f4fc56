// The shape of a case file. What the values mean, and so their ranges, is checked where they are read.
import { z } from "zod";
import { SCALARS } from "../ir/types.js";
import { IMAGE_TYPE_NAMES } from "./images.js";
import type { Locator } from "./locator.js";
import { quote, suggest } from "./message-text.js";
import { ADDRESSINGS, CHANNELS, FILTERS, ORDERS } from "./pixels.js";

export const VERSION = 1;
export const SYMPTOMS = ["crash", "hang", "refusal"] as const;
export const ACCESSES = ["read_write", "read_only", "write_only"] as const;
export const TYPE_NAMES = Object.keys(SCALARS).flatMap((name) =>
  name === "bool" ? [name] : ["", 2, 3, 4, 8, 16].map((lanes) => `${name}${lanes}`),
);

export function object<DataShape extends z.ZodRawShape>(shape: DataShape, expected = "") {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? suggest(issue.keys[0], Object.keys(shape)) : expected),
  });
}

export const text = (expected: string) => z.string({ error: expected });
export const word = (known: readonly string[]) => text(`a name such as "${known[0]}"`).meta({ examples: [...known] });
export const number = z.union([z.number(), z.string()], { error: "a number" });
const flag = z.union([z.boolean(), z.stringbool()], { error: "true or false" });
export const numbers = (expected: string) => z.union([number, z.array(number)], { error: expected });
const sizes = numbers("one to three sizes, such as [256] or [64, 64]");
const path = text("a file's path in quotes").describe("A path, relative to the case file.");
const options = z
  .union([z.string(), z.array(z.string())], { error: 'build options, such as "-I. -DN=4"' })
  .describe("Build options.");
const typeName = text('a type such as "float4"')
  .meta({ examples: TYPE_NAMES })
  .describe("How the data is written. For a struct, use uchar.");
export const name = text("a name in quotes")
  .optional()
  .describe("A note for the reader, such as the parameter's name.");

export const data = {
  file: path.optional().describe("Raw little-endian bytes, or a NumPy .npy file."),
  values: z.array(numbers("a number"), { error: "a list of numbers" }).optional().describe("Every lane, in order."),
  fill: numbers("a number, or one for each lane").optional().describe("The value of every element."),
  random: object({ min: number, max: number, seed: number }, 'an object such as {"min": 0, "max": 9, "seed": 1}')
    .partial()
    .optional()
    .describe("Seeded, uniform values from min to max."),
  ramp: object({ start: number, step: number }, 'an object such as {"start": 0, "step": 1}')
    .partial()
    .optional()
    .describe("Lane i is start + i * step."),
};
export const DATA_KEYS = Object.keys(data) as (keyof typeof data)[];

/** Each kind of argument, by the key that marks it. */
export const ARGUMENTS = {
  buffer: object({
    buffer: typeName,
    name,
    count: number.optional().describe("Elements of the type."),
    svm: flag.optional().describe("Whether it is coarse-grained shared virtual memory."),
    offset: number.optional().describe("With svm: how many bytes into the data the kernel's pointer is."),
    access: word(ACCESSES).optional().describe("All that the kernel may do with it."),
    uninitialized: flag.optional().describe("Whether the kernel must write each byte before it reads it."),
    ...data,
  }),
  scalar: object({
    scalar: typeName,
    name,
    value: numbers("a number, or one for each lane").optional(),
    file: path.optional(),
  }),
  local: object({ local: number.describe("Bytes of local memory."), name }),
  alias: object({
    alias: number.describe("The index, from 0, of the buffer or image argument whose memory this is."),
    name,
    offset: number.optional().describe("Where the sub-buffer starts, in bytes."),
    bytes: number.optional().describe("The size of the sub-buffer."),
  }),
  image: object({
    image: numbers("one to three sizes, such as [640, 480]").describe(
      "Width, height and depth, as far as it has them, and last the number of layers of an array.",
    ),
    name,
    type: word(IMAGE_TYPE_NAMES).optional().describe("By default, the type of the kernel's parameter."),
    order: word([...ORDERS.keys()]).default("RGBA"),
    channel: word([...CHANNELS.keys()]).default("FLOAT"),
    ...data,
  }),
  sampler: object({
    sampler: object(
      {
        normalized: flag.default(false),
        addressing: word(ADDRESSINGS).default("clamp"),
        filter: word(FILTERS).default("nearest"),
      },
      'an object such as {"normalized": false, "addressing": "clamp", "filter": "nearest"}',
    ),
    name,
  }),
};

export type Entry<Kind extends keyof typeof ARGUMENTS> = z.output<(typeof ARGUMENTS)[Kind]>;
export type DataEntry = Pick<Entry<"buffer">, keyof typeof data>;

export const SIDE = object(
  {
    device: text("a name that `clshrink devices` lists"),
    options: options.optional(),
    env: z
      .record(z.string(), z.union([z.string(), z.number()], { error: "text in quotes" }), {
        error: 'an object such as {"RUSTICL_ENABLE": "llvmpipe"}',
      })
      .optional()
      .describe("Environment variables for the driver. Values may name $VARIABLES."),
  },
  'a device\'s name, or an object such as {"device": "pocl"}',
);

/** The keys that a case file has in every language. */
export function common<Side extends z.ZodType>(side: Side) {
  return {
    $schema: text("a path or address in quotes").optional(),
    version: number.optional().describe(`The version of this format: ${VERSION}.`),
    source: path,
    options: options.optional(),
    bad: side.nullish().describe("The side that gets it wrong."),
    good: side.nullish().describe("The side that gets it right."),
    expect: word(SYMPTOMS).nullish().describe("The symptom, where it is not a wrong result."),
  };
}

export function caseFile<Argument extends z.ZodType, Side extends z.ZodType>(argument: Argument, side: Side) {
  const launch = {
    kernel: text("the kernel function's name in quotes"),
    global: sizes.describe("Work-items in each dimension."),
    local: sizes.nullish().describe("The size of a work-group. Without it, the driver chooses."),
    offset: sizes.nullish().describe("The global offset."),
    args: z.array(argument, { error: "a list with one entry for each parameter of the kernel" }),
  };
  return object(
    {
      ...common(side),
      ...launch,
      earlier: z
        .array(object(launch, 'an object with "kernel", "global" and "args"'), { error: "a list of launches" })
        .nullish()
        .describe("Launches of the same program that run first, in order."),
    },
    'an object with "source", "kernel", "global" and "args"',
  );
}

/** Arguments and sides are checked one by one, once their kind is known: a failed union makes a poor message. */
export const CASE_FILE = caseFile(z.unknown(), z.unknown());

/** What to say about each key that belongs to another language. */
export type KeyHints = Readonly<Record<string, string>>;

const wgsl = (remedy: string) => `this key is for a source whose name ends in .wgsl. For OpenCL C, ${remedy}.`;
const IN_ORDER = 'remove it, and list "args" in the order of the parameters';

export const WGSL_KEYS: KeyHints = {
  workgroups: wgsl('write "global" and "local"'),
  constants: wgsl('write macros in "options", as in "-DSAMPLES=4"'),
  group: wgsl(IN_ORDER),
  binding: wgsl(IN_ORDER),
  texture: wgsl('write "image"'),
  format: wgsl('write "order" and "channel"'),
  addressMode: wgsl('write "addressing"'),
};

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  where: Locator,
  hints = WGSL_KEYS,
): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  // A misspelt key is also a missing one, and the misspelling is what to tell.
  const issue = result.error.issues.find(({ code }) => code === "unrecognized_keys") ?? result.error.issues[0];
  const at = where.at(...issue.path.filter((key) => typeof key !== "symbol"));
  if (issue.code === "unrecognized_keys") {
    const foreign = issue.keys.find((key) => Object.hasOwn(hints, key));
    throw at.at(foreign ?? issue.keys[0]).error(foreign ? hints[foreign] : `unknown key. ${issue.message}`);
  }
  const found = issue.input === undefined ? "this key is missing" : `${quote(issue.input)} cannot be used here`;
  throw at.error(`${found}. Give ${issue.message}.`);
}

/** One of `known`, in any letter case, and with or without the prefix that OpenCL's headers give it. */
export function wordFrom<Word extends string>(written: string, known: readonly Word[], where: Locator): Word {
  const bare = written.trim().replace(/^clk?_(address_|filter_|mem_)?/i, "");
  const found = known.find((candidate) => candidate.toLowerCase() === bare.toLowerCase());
  if (found === undefined) throw where.error(`${quote(written)} is not known. ${suggest(bare, known)}`);
  return found;
}
