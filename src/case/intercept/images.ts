// The images and samplers in a dump of the Intercept Layer.
import { join } from "node:path";
import type { ImageArgument, SamplerArgument } from "../case.js";
import { IMAGE_TYPES, type ImageType, imageBytes, imageFromCodes } from "../images.js";
import { ADDRESSINGS, FILTERS } from "../pixels.js";
import { wordFrom } from "../schema.js";
import { AGAIN, type Contents, type Dump } from "./dump.js";

/** The layer records every 1-D image as a 2-D one, so the `declared` type counts where it is known. */
export async function readImage(dump: Dump, contents: Contents, declared?: ImageType): Promise<ImageArgument> {
  const name = `Image_MetaData_${contents.index}.txt`;
  const [width, height, depth, , , , channel, order, recorded] = (await dump.numbers(name)).flat();
  const type = declared ? IMAGE_TYPES[declared].code : recorded;
  const image = imageFromCodes({ type, order, channel }, [width, height, depth]);
  if (!image) throw dump.where(name).error("this image's type or format is not known. Capture another kernel.");
  if (contents.bytes !== imageBytes(image)) {
    const cause = `${contents.bytes} bytes, but the image has ${imageBytes(image)}`;
    throw dump.where(join("Pre", contents.name)).error(`${cause}. ${AGAIN}`);
  }
  return { ...image, data: await dump.before(contents) };
}

/** A sampler made from a property list may name only some properties. The others have OpenCL's defaults. */
export async function readSampler(dump: Dump, name: string): Promise<SamplerArgument> {
  const text = await dump.text(name);
  const property = (key: string) => new RegExp(`CL_SAMPLER_${key}\\s*=\\s*(\\w+)`).exec(text)?.[1];
  const where = dump.where(name);
  return {
    kind: "sampler",
    normalized: wordFrom(property("NORMALIZED_COORDS") ?? "true", ["true", "false"], where) === "true",
    addressing: wordFrom(property("ADDRESSING_MODE") ?? "clamp", ADDRESSINGS, where),
    filter: wordFrom(property("FILTER_MODE") ?? "nearest", FILTERS, where),
  };
}
