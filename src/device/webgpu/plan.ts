// Turns a launch into WebGPU's terms.
import {
  type Argument,
  bindingOf,
  type ImageArgument,
  type KernelLaunch,
  type Launch,
  type SamplerArgument,
  workgroupsOf,
} from "../../case/case.js";
import { extentsOf, imageTypeOf } from "../../case/images.js";
import { texelTypeOf, textureFormatOf } from "../../case/texture-formats.js";
import { InputError } from "../../errors.js";
import { readOptions } from "./options.js";
import type { Dispatch, Resource, SamplerResource, TextureResource } from "./worker/dispatch.js";
import type { PlannedLaunch } from "./worker/settings.js";

const VIEWS: Readonly<Record<string, GPUTextureViewDimension>> = {
  "1d": "1d",
  "2d": "2d",
  "2d_array": "2d-array",
  "3d": "3d",
};
const SAMPLE_TYPES = { f32: "float", i32: "sint", u32: "uint" } as const;
const ACCESS = { read_only: "read-only", write_only: "write-only", read_write: "read-write" } as const;
const ADDRESS_MODES: Readonly<Record<string, GPUAddressMode>> = {
  clamp_to_edge: "clamp-to-edge",
  repeat: "repeat",
  mirrored_repeat: "mirror-repeat",
};

/** Throws an `InputError` for a launch that WebGPU cannot express. */
export function withPlan(launch: Launch): PlannedLaunch {
  const { constants, flags } = readOptions(launch.options);
  const dispatches = [...(launch.earlier ?? []), launch].map(dispatchOf);
  return { ...launch, source: "", flags, plan: { code: launch.source, constants, dispatches } };
}

function dispatchOf(launch: KernelLaunch): Dispatch {
  if (launch.offset?.some((offset) => offset !== 0))
    throw new InputError('WebGPU has no global offset. Remove "offset".');
  const [x, y = 1, z = 1] = workgroupsOf(launch);
  return { entryPoint: launch.kernel, workgroups: [x, y, z], resources: launch.args.map(resourceOf) };
}

function resourceOf(argument: Argument, index: number): Resource {
  const refuse = (cause: string) => new InputError(`WebGPU cannot take args[${index}]: ${cause}.`);
  const place = bindingOf(argument);
  if (!place) throw refuse('give a buffer, a texture or a sampler, with its "group" and "binding"');
  const { group, binding, type = "storage" } = place;
  if (argument.kind === "image") return { group, binding, ...textureOf(argument, refuse) };
  if (argument.kind === "sampler") return { group, binding, ...samplerOf(argument, refuse) };
  if (argument.kind !== "buffer" || argument.svm) throw refuse("it has no shared virtual memory");
  return { group, binding, kind: "buffer", type };
}

function textureOf(image: ImageArgument, refuse: (cause: string) => Error): TextureResource {
  const format = textureFormatOf(image) as GPUTextureFormat | undefined;
  if (!format) throw refuse(`it has no texture format for ${image.order} and ${image.channel}`);
  if (format === "depth32float") throw refuse("it copies no data into a depth32float texture. Use depth16unorm");
  const viewDimension = VIEWS[imageTypeOf(image)];
  if (!viewDimension) throw refuse(`it has no texture of type ${imageTypeOf(image)}`);
  const { width = 1, height = 1, depth = 1, layers = depth } = extentsOf(image);
  return {
    kind: "texture",
    format,
    viewDimension,
    size: [width, height, layers],
    sampleType: image.order === "DEPTH" ? "depth" : SAMPLE_TYPES[texelTypeOf(image)],
    access: image.access && ACCESS[image.access],
  };
}

function samplerOf(sampler: SamplerArgument, refuse: (cause: string) => Error): SamplerResource {
  const addressMode = ADDRESS_MODES[sampler.addressing];
  if (!addressMode) throw refuse(`its samplers' addressing is one of ${Object.keys(ADDRESS_MODES).join(", ")}`);
  if (!sampler.normalized) throw refuse("its samplers take only normalized coordinates");
  return { kind: "sampler", filter: sampler.filter, addressMode };
}
