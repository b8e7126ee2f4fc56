// The image built-ins (section 6.15.15), with addressing and filtering (8.2).
import type { ImageArgument, SamplerArgument } from "../../case/case.js";
import { ADDRESSINGS, CHANNELS, ORDERS } from "../../case/pixels.js";
import type { Overload } from "../../language/analysis.js";
import { viewOf } from "../../language/lanes.js";
import { isFloat, SCALARS, type Type, type Value } from "../../language/types.js";
import { approximate } from "./accuracy.js";
import type { Latitude } from "./builtin.js";
import { wrapperOf } from "./convert.js";
import { TO_INTEGRAL } from "./floats.js";
import { flush, fromLanes, lanesOf, numericOf } from "./lanewise.js";
import { type Colour, codecOf } from "./texel.js";

/** An access outside the image. It is returned, not thrown. */
export class ImageFault {
  constructor(readonly message: string) {}
}

/** The sampler that a combination of `CLK_` constants stands for. */
export function samplerFromBits(bits: number): SamplerArgument {
  return {
    kind: "sampler",
    normalized: (bits & 1) !== 0,
    addressing: ADDRESSINGS[(bits >> 1) & 7] ?? "none",
    filter: bits & 0x20 ? "linear" : "nearest",
  };
}

const NO_SAMPLER = samplerFromBits(0);

const QUERIES = new Map<string, (image: ImageArgument) => Value | undefined>([
  ["get_image_width", ({ size }) => size[0]],
  ["get_image_height", ({ size }) => size[1]],
  ["get_image_depth", ({ size }) => size[2] ?? 1],
  ["get_image_dim", ({ size }) => (size.length === 3 ? [...size, 0] : size)],
  ["get_image_channel_order", ({ order }) => ORDERS.get(order)?.code],
  ["get_image_channel_data_type", ({ channel }) => CHANNELS.get(channel)?.code],
]);

export function queryImage({ name }: Overload, image: ImageArgument): Value | undefined {
  return QUERIES.get(name)?.(image);
}

/** A coordinate in pixels, with repetition taken out. */
function unnormalise(s: number, size: number, { normalized, addressing }: SamplerArgument): number {
  if (!normalized) return s;
  if (addressing === "repeat") return Math.fround(Math.fround(s - Math.floor(s)) * size);
  return Math.fround((addressing === "mirrored_repeat" ? Math.abs(s - 2 * TO_INTEGRAL.rte(s / 2)) : s) * size);
}

/** The pixel that an index along one axis stands for, or NaN for the border. */
function address(index: number, size: number, { addressing }: SamplerArgument): number {
  if (index >= 0 && index < size) return index;
  if (addressing === "clamp") return NaN;
  return addressing === "repeat" ? ((index % size) + size) % size : Math.min(Math.max(index, 0), size - 1);
}

/** A pixel by its linear index (NaN for the border), and its share of the result. */
interface Tap {
  readonly index: number;
  readonly weight: number;
}

function nearestIndex(point: readonly number[], size: readonly number[], sampler: SamplerArgument): number {
  return size.reduceRight(
    (index, extent, axis) => index * extent + address(Math.floor(point[axis]), extent, sampler),
    0,
  );
}

function linearTaps(point: readonly number[], size: readonly number[], sampler: SamplerArgument): Tap[] {
  const spread = (taps: Tap[], extent: number, axis: number): Tap[] => {
    const first = Math.floor(point[axis] - 0.5);
    const share = point[axis] - 0.5 - first;
    return taps.flatMap(({ index, weight }) => [
      { index: index * extent + address(first, extent, sampler), weight: weight * (1 - share) },
      { index: index * extent + address(first + 1, extent, sampler), weight: weight * share },
    ]);
  };
  return size.reduceRight(spread, [{ index: 0, weight: 1 }]);
}

function blend(taps: readonly Tap[], fetch: (index: number) => Colour): Colour {
  const colours = taps.map(({ index }) => fetch(index));
  return [0, 1, 2, 3].map((lane) => taps.reduce((sum, { weight }, tap) => sum + weight * colours[tap][lane], 0));
}

function isInside(point: readonly number[], { size }: ImageArgument): boolean {
  return size.every((extent, axis) => point[axis] >= 0 && point[axis] < extent);
}

function outside(name: string, coordinate: readonly number[], { size }: ImageArgument): ImageFault {
  return new ImageFault(
    `${name} at (${coordinate.slice(0, size.length).join(", ")}) is outside the ${size.join(" x ")} image`,
  );
}

function formatMisuse(colourType: Type, image: ImageArgument): string | undefined {
  const suits = SCALARS[numericOf(colourType).element].class === codecOf(image).class;
  return suits ? undefined : `an image of type ${image.channel}`;
}

function samplerMisuse({ params, result }: Overload, sampler: SamplerArgument): string | undefined {
  const { normalized, addressing, filter } = sampler;
  if (addressing.endsWith("repeat") && !normalized) return "a sampler that repeats but is not normalized";
  if (filter === "linear" && !isFloat(result)) return "a linear filter";
  const exact = !normalized && filter === "nearest";
  return exact || isFloat(params[params.length - 1]) ? undefined : "integer coordinates with this sampler";
}

function reportMisuse(name: string, misuse: string, lanes: number, latitude: Latitude): void {
  for (let lane = 0; lane < lanes; lane++) {
    latitude.unspecified("builtin-domain", lane, `${name} is not defined for ${misuse}`);
  }
}

/** `onTexel` is told the bytes of `image.data` that are read. */
export function readImage(
  overload: Overload,
  image: ImageArgument,
  givenSampler: SamplerArgument | undefined,
  coordinate: Value,
  latitude: Latitude,
  onTexel?: (offset: number, bytes: number) => void,
): Value | ImageFault {
  const sampler = givenSampler ?? NO_SAMPLER;
  const given = lanesOf(coordinate) as readonly number[];
  const point = image.size.map((extent, axis) => unnormalise(given[axis] ?? 0, extent, sampler));
  if (!point.every(Number.isFinite) || (sampler.addressing === "none" && !isInside(point, image))) {
    return outside(overload.name, given, image);
  }
  const codec = codecOf(image);
  const view = viewOf(image.data);
  const fetch = (index: number): Colour => {
    if (Number.isNaN(index)) return codec.border;
    onTexel?.(index * codec.bytes, codec.bytes);
    return codec.read(view, index * codec.bytes);
  };
  const colour =
    sampler.filter === "linear"
      ? blend(linearTaps(point, image.size, sampler), fetch)
      : fetch(nearestIndex(point, image.size, sampler));
  return resultOf(overload, colour, image, sampler, latitude);
}

function resultOf(
  overload: Overload,
  colour: Colour,
  image: ImageArgument,
  sampler: SamplerArgument,
  latitude: Latitude,
): Value {
  const { element, lanes } = numericOf(overload.result);
  const misuse = formatMisuse(overload.result, image) ?? samplerMisuse(overload, sampler);
  if (misuse) reportMisuse(overload.name, misuse, lanes, latitude);
  const bounded = !sampler.normalized && sampler.filter === "nearest";
  const { allowance } = codecOf(image);
  const settle = (value: number, lane: number): number => {
    if (isFloat(overload.result)) {
      return flush(
        approximate(value, bounded ? allowance(value, lane) : undefined, element, { latitude, lane }),
        element,
        latitude,
      );
    }
    if (!bounded) latitude.unbounded(value, lane, element);
    return Number(wrapperOf(element)(value));
  };
  return fromLanes(colour.slice(0, lanes).map(settle));
}

/** Changes `image.data`, and says which bytes. */
export function writeImage(
  { name, params }: Overload,
  image: ImageArgument,
  coordinate: Value,
  colour: Value,
  latitude: Latitude,
): { readonly offset: number; readonly bytes: number } | ImageFault {
  const point = [...lanesOf(coordinate), 0] as number[];
  if (!isInside(point, image)) return outside(name, point, image);
  const misuse = formatMisuse(params[params.length - 1], image);
  if (misuse) reportMisuse(name, misuse, lanesOf(colour).length, latitude);
  const { bytes, write } = codecOf(image);
  const offset = nearestIndex(point, image.size, NO_SAMPLER) * bytes;
  write(viewOf(image.data), offset, lanesOf(colour) as Colour, latitude);
  return { offset, bytes };
}
