// The shape of a shader's case file.
import { z } from "zod";
import { FILTERS } from "../pixels.js";
import { common, data, type KeyHints, name, number, numbers, object, text, word } from "../schema.js";
import { TEXTURE_FORMATS } from "../texture-formats.js";
import { SHADER_TYPES } from "./type-names.js";

export const BUFFER_TYPES = ["storage", "read-only-storage", "uniform"] as const;
/** WebGPU's address modes, with the `addressing` of a SamplerArgument. */
export const ADDRESS_MODES = {
  "clamp-to-edge": "clamp_to_edge",
  repeat: "repeat",
  "mirror-repeat": "mirrored_repeat",
} as const;

const place = {
  name,
  group: number.optional().describe("The variable's @group. By default 0."),
  binding: number.describe("The variable's @binding."),
};

/** Each kind of argument, by the key that marks it. */
export const BINDINGS = {
  buffer: object({
    ...place,
    type: word(BUFFER_TYPES).optional().describe("By default, that of the shader's variable."),
    buffer: text('a type such as "f32"')
      .meta({ examples: [...SHADER_TYPES.keys()] })
      .describe("How the data is written. For a struct of several types, use u32."),
    count: number.optional().describe("Elements of the type."),
    ...data,
  }),
  texture: object({
    ...place,
    texture: numbers("one to three sizes, such as [640, 480]").describe("Width, height, and depth or layers."),
    format: word([...TEXTURE_FORMATS.keys()]),
    ...data,
  }),
  sampler: object({
    ...place,
    sampler: object(
      {
        addressMode: word(Object.keys(ADDRESS_MODES)).default("clamp-to-edge"),
        filter: word(FILTERS).default("nearest"),
      },
      'an object such as {"addressMode": "clamp-to-edge", "filter": "nearest"}',
    ),
  }),
};

export type BindingEntry<Kind extends keyof typeof BINDINGS> = z.output<(typeof BINDINGS)[Kind]>;

export function shaderCaseFile<Argument extends z.ZodType, Side extends z.ZodType>(argument: Argument, side: Side) {
  return object(
    {
      ...common(side),
      kernel: text("the entry point's name in quotes"),
      workgroups: numbers("one to three counts, such as [4] or [8, 8]").describe("As given to dispatchWorkgroups."),
      constants: z
        .record(z.string(), z.union([z.number(), z.string(), z.boolean()], { error: "a number" }), {
          error: 'an object such as {"SAMPLES": 4}',
        })
        .nullish()
        .describe("The values of override declarations, by name, or by @id where they have one."),
      args: z.array(argument, { error: "a list with one entry for each binding that the entry point uses" }),
    },
    'an object with "source", "kernel", "workgroups" and "args"',
  );
}

export const SHADER_CASE_FILE = shaderCaseFile(z.unknown(), z.unknown());

const openCl = (remedy: string) => `this key is for OpenCL, and the source is WGSL. ${remedy}.`;
const IN_THE_SHADER = "The shader has @workgroup_size and var<workgroup> for that, so remove it";
const FORMAT = 'Write "format", as in "format": "rgba8unorm"';

export const OPENCL_KEYS: KeyHints = {
  global: openCl('Write "workgroups": the global size divided by the @workgroup_size'),
  local: openCl(IN_THE_SHADER),
  offset: openCl("Remove it. For a part of a buffer, give that part's data"),
  earlier: openCl("Remove it, and give the data that those launches leave"),
  scalar: openCl('Write a "buffer" with "type": "uniform", or an override in "constants"'),
  alias: openCl("Give each binding its own data"),
  svm: openCl("Remove it"),
  access: openCl("The shader's variable says so already, so remove it"),
  image: openCl('Write "texture", as in {"binding": 0, "texture": [16, 16], "format": "rgba8unorm"}'),
  order: openCl(FORMAT),
  channel: openCl(FORMAT),
  addressing: openCl('Write "addressMode", as in "addressMode": "clamp-to-edge"'),
  normalized: openCl("Coordinates are always normalized, so remove it"),
};
