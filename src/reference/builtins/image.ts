// Reads and writes of an image, as OpenCL defines them (section 6.15.15).
import type { ImageArgument, SamplerArgument } from "../../case/case.js";
import type { Overload } from "../../ir/analysis.js";
import { viewOf } from "../../ir/lanes.js";
import { isFloat, type Numeric, SCALARS, type Type, type Value } from "../../ir/types.js";
import { wrapperOf } from "../numerics/convert.js";
import type { ErrorModel } from "../numerics/error-model.js";
import { fromLanes, lanesOf } from "../vectors.js";
import { approximate, flush, numericOf } from "./lanewise.js";
import {
  indexesNear,
  layerAt,
  linearWeights,
  marginOf,
  nearestIndex,
  unnormalise,
  type WeightedTexel,
} from "./sampling.js";
import { type Colour, codecOf, type TexelCodec } from "./texel.js";

/** An access outside the image. It is returned, not thrown. */
export class ImageFault {
  constructor(readonly message: string) {}
}

/** `isInvalid` is for a constant that does not name one filter and one addressing mode. Drivers give it no meaning. */
export type Sampler = SamplerArgument & { readonly isInvalid?: true };

const NO_SAMPLER: Sampler = { kind: "sampler", normalized: false, addressing: "none", filter: "nearest" };

/** The last size of an array counts its layers. The others are those of one layer. */
export function shapeOf(
  { params: [type] }: Overload,
  { size }: ImageArgument,
): { size: readonly number[]; layers?: number } {
  const isArray = type.kind === "handle" && type.name.includes("array");
  return isArray ? { size: size.slice(0, -1), layers: size.at(-1) } : { size };
}

function blend(texels: readonly WeightedTexel[], fetch: (index: number) => Colour): Colour {
  const colours = texels.map(({ index }) => fetch(index));
  return [0, 1, 2, 3].map((lane) =>
    texels.reduce((sum, { weight }, position) => sum + weight * colours[position][lane], 0),
  );
}

function isInside(point: readonly number[], size: readonly number[]): boolean {
  return size.every((extent, axis) => point[axis] >= 0 && point[axis] < extent);
}

function outside(name: string, coordinate: readonly number[], { size }: ImageArgument): ImageFault {
  const point = coordinate.slice(0, size.length).join(", ");
  return new ImageFault(`${name} at (${point}) is outside the ${size.join(" x ")} image`);
}

function formatMisuse(colourType: Type, image: ImageArgument): string | undefined {
  const suits = SCALARS[numericOf(colourType).element].class === codecOf(image).class;
  return suits ? undefined : `an image of type ${image.channel}`;
}

function samplerMisuse({ params, result }: Overload, sampler: Sampler): string | undefined {
  const { normalized, addressing, filter, isInvalid } = sampler;
  if (isInvalid) return "a sampler that does not name one CLK_FILTER_ and one CLK_ADDRESS_ mode";
  if (addressing.endsWith("repeat") && !normalized) return "a sampler that repeats but is not normalized";
  if (filter === "linear" && !isFloat(result)) return "a linear filter";
  const exact = !normalized && filter === "nearest";
  return exact || isFloat(params[params.length - 1]) ? undefined : "integer coordinates with this sampler";
}

function reportMisuse(name: string, misuse: string, lanes: number, model: ErrorModel): void {
  for (let lane = 0; lane < lanes; lane++) {
    model.unspecified("builtin-domain", lane, `${name} is not defined for ${misuse}`);
  }
}

/**
 * `onTexel` is told the bytes of `image.data` that are read. `errors` says how far each lane of the coordinate may be
 * from its value here.
 */
export function readImage(
  overload: Overload,
  image: ImageArgument,
  givenSampler: SamplerArgument | undefined,
  coordinate: Value,
  model: ErrorModel,
  onTexel?: (offset: number, bytes: number) => void,
  errors?: readonly number[],
): Value | ImageFault {
  const sampler = givenSampler ?? NO_SAMPLER;
  const given = lanesOf(coordinate) as readonly number[];
  const { size, layers } = shapeOf(overload, image);
  const point = size.map((extent, axis) => unnormalise(given[axis] ?? 0, extent, sampler));
  const isDefined =
    point.every(Number.isFinite) &&
    (!layers || Number.isFinite(given[size.length])) &&
    (sampler.addressing !== "none" || (givenSampler ? isInside(point, size) : isInside(given, image.size)));
  if (!isDefined) return outside(overload.name, given, image);

  const layerBy = (sign: number): number =>
    layers ? layerAt(given[size.length] + sign * (errors?.[size.length] ?? 0), layers) : 0;
  const start = layers ? layerAt(given[size.length], layers) * (image.data.length / layers) : 0;
  const codec = codecOf(image);
  const view = viewOf(image.data);
  const fetch = (index: number): Colour => {
    if (Number.isNaN(index)) return codec.border;
    onTexel?.(start + index * codec.bytes, codec.bytes);
    return codec.read(view, start + index * codec.bytes);
  };
  const misuse = formatMisuse(overload.result, image) ?? samplerMisuse(overload, sampler);
  if (misuse) reportMisuse(overload.name, misuse, numericOf(overload.result).lanes, model);
  const finish = finisherOf(numericOf(overload.result), codec, model);
  if (sampler.filter === "linear") return finish(blend(linearWeights(point, size, sampler), fetch), undefined);

  const index = nearestIndex(point, size, sampler);
  if (!sampler.normalized && !errors) return finish(fetch(index), []);
  const margins = size.map((extent, axis) => marginOf(given[axis], errors?.[axis] ?? 0, extent, sampler));
  const near = layerBy(-1) === layerBy(1) ? indexesNear(point, margins, size, sampler) : undefined;
  return finish(fetch(index), near?.filter((other) => !Object.is(other, index)).map(fetch));
}

/** `others` are the colours that a driver may give in place of this one. Without them, it may give any. */
function finisherOf(type: Numeric, { allowance }: TexelCodec, model: ErrorModel) {
  const { element, lanes } = type;
  const finish = (own: number, lane: number, others?: readonly Colour[]): number => {
    const bounded = others?.every((other) => Object.is(other[lane], own));
    const value = bounded ? own : (others ?? []).reduce((one, other) => model.either(one, other[lane]), own);
    const error = bounded ? allowance(value, lane) : undefined;
    if (isFloat(type)) return flush(approximate(value, error, element, { model, lane }), element, model);
    if (!bounded) model.unbounded(value, lane, element);
    return Number(wrapperOf(element)(value));
  };
  return (colour: Colour, others: readonly Colour[] | undefined): Value =>
    fromLanes(colour.slice(0, lanes).map((own, lane) => finish(own, lane, others)));
}

/** Changes `image.data`, and says which bytes. `onTexel` is told them before that. */
export function writeImage(
  { name, params }: Overload,
  image: ImageArgument,
  coordinate: Value,
  colour: Value,
  model: ErrorModel,
  onTexel?: (offset: number, bytes: number) => void,
): { readonly offset: number; readonly bytes: number } | ImageFault {
  const point = [...lanesOf(coordinate), 0] as number[];
  if (!isInside(point, image.size)) return outside(name, point, image);
  const misuse = formatMisuse(params[params.length - 1], image);
  if (misuse) reportMisuse(name, misuse, lanesOf(colour).length, model);
  const { bytes, write } = codecOf(image);
  const offset = nearestIndex(point, image.size, NO_SAMPLER) * bytes;
  onTexel?.(offset, bytes);
  write(viewOf(image.data), offset, lanesOf(colour) as Colour, model);
  return { offset, bytes };
}
