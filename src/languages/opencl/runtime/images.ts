// The image built-ins (section 6.15.15).
import type { ImageArgument } from "../../../case/case.js";
import { ADDRESSINGS, CHANNELS, ORDERS } from "../../../case/pixels.js";
import type { Overload } from "../../../ir/analysis.js";
import type { Value } from "../../../ir/types.js";
import { type Sampler, shapeOf } from "../../../reference/builtins/image.js";
import { imageReader, imageWriter } from "../../../reference/builtins/image-calls.js";
import { numericOf } from "../../../reference/builtins/lanewise.js";
import type { Builtin, CallSite, LanguageRuntime } from "../../../reference/language-runtime.js";
import { wrapperOf } from "../../../reference/numerics/convert.js";
import { unsupported } from "../../../reference/runtime/faults.js";
import type { Image } from "../../../reference/runtime/values.js";

/** The sampler that a combination of `CLK_` constants stands for. */
export function samplerFromBits(bits: number): Sampler {
  const addressing = ADDRESSINGS.at((bits >> 1) & 7);
  const filter = bits >> 4 === 1 ? "nearest" : bits >> 4 === 2 ? "linear" : undefined;
  return {
    kind: "sampler",
    normalized: (bits & 1) !== 0,
    addressing: addressing ?? "none",
    filter: filter ?? "nearest",
    ...(!(addressing && filter) && { isInvalid: true }),
  };
}

export function queryImage(overload: Overload, image: ImageArgument): Value | undefined {
  const { size, layers = 1 } = shapeOf(overload, image);
  switch (overload.name) {
    case "get_image_width":
      return size[0];
    case "get_image_height":
      return size[1];
    case "get_image_depth":
      return size[2];
    case "get_image_dim":
      return size.length === 3 ? [...size, 0] : size;
    case "get_image_array_size":
      return wrapperOf(numericOf(overload.result).element)(layers);
    case "get_image_channel_order":
      return ORDERS.get(image.order)?.code;
    case "get_image_channel_data_type":
      return CHANNELS.get(image.channel)?.code;
    default:
      return undefined;
  }
}

export function imageFor(call: CallSite): Builtin | undefined {
  const { overload } = call;
  const [image] = overload.params;
  if (image?.kind !== "handle" || !image.name.startsWith("image")) return undefined;
  const site = call.site();
  if (overload.name.startsWith("read_image")) return imageReader(call, site);
  if (overload.name.startsWith("write_image"))
    return overload.params.length === 3 ? imageWriter(call, site) : undefined;
  return ([queried]) => {
    const answer = queryImage(overload, (queried as Image).format);
    if (answer === undefined) throw unsupported(site, `\`${overload.name}\``);
    return answer;
  };
}

/**
 * The API specification (5.3.1.2) forbids passing one image as both a `read_only` and a `write_only` parameter, or as
 * a `read_write` parameter and any other.
 */
export const checkImageAliasing: NonNullable<LanguageRuntime["checkArguments"]> = (run, unit, params, owners) => {
  const accesses = params.map((param) => {
    const type = unit.analysis.typeOf(param);
    return type.kind === "handle" ? type.access : undefined;
  });
  for (const [index, param] of params.entries()) {
    const [first, access] = [owners.indexOf(owners[index]), accesses[index]];
    if (first === index || !access || (access === accesses[first] && access !== "read_write")) continue;
    const site = unit.site(param, param.at ?? { file: "kernel", line: 1 }, param, {});
    const both = `${accesses[first]} \`${params[first].name}\` and ${access} \`${param.name}\``;
    run.raise("aliasing", site, () => `one image is passed as both ${both}`);
  }
};
