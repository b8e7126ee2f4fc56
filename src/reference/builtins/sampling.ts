// Which pixels a read of an image takes: addressing and filtering (section 8.2).
import type { SamplerArgument } from "../../case/case.js";
import { powerOfTwo, TO_INTEGRAL } from "../numerics/floats.js";

/**
 * The specification gives normalized coordinates no precision. The conformance tests let a GPU be off by a tenth of a
 * pixel, and the relative part is the rounding of a few float operations.
 */
const PIXEL_ERROR = 0.1;
const RELATIVE_ERROR = powerOfTwo(-22);

/** One number for each axis. */
type Axes = readonly number[];

/** A pixel by its linear index within one layer (NaN for the border), and its share of the result. */
export interface WeightedTexel {
  readonly index: number;
  readonly weight: number;
}

/** A coordinate in pixels, with repetition taken out. */
export function unnormalise(s: number, size: number, { normalized, addressing }: SamplerArgument): number {
  if (!normalized) return s;
  if (addressing === "repeat") return Math.fround(Math.fround(s - Math.floor(s)) * size);
  return Math.fround((addressing === "mirrored_repeat" ? Math.abs(s - 2 * TO_INTEGRAL.rte(s / 2)) : s) * size);
}

/** How many pixels a driver may be off by, for a coordinate `s` that is itself off by up to `error`. */
export function marginOf(s: number, error: number, size: number, { normalized }: SamplerArgument): number {
  return normalized ? PIXEL_ERROR + (Math.abs(s) * RELATIVE_ERROR + error) * size : error;
}

/** The pixel that an index along one axis stands for, or NaN for the border. */
function address(index: number, size: number, { addressing }: SamplerArgument): number {
  if (index >= 0 && index < size) return index;
  if (addressing === "clamp") return NaN;
  return addressing === "repeat" ? ((index % size) + size) % size : Math.min(Math.max(index, 0), size - 1);
}

export function nearestIndex(point: Axes, size: Axes, sampler: SamplerArgument): number {
  const along = size.map((extent, axis) => address(Math.floor(point[axis]), extent, sampler));
  return along.reduceRight((index, position, axis) => index * size[axis] + position, 0);
}

/** Every pixel within `margins` of the point. Undefined if there may be more than two along an axis. */
export function indexesNear(point: Axes, margins: Axes, size: Axes, sampler: SamplerArgument): number[] | undefined {
  let indexes = [0];
  for (let axis = size.length - 1; axis >= 0; axis--) {
    const extent = size[axis];
    const [low, high] = [Math.floor(point[axis] - margins[axis]), Math.floor(point[axis] + margins[axis])];
    const isPastEdge = sampler.addressing.startsWith("clamp") && (high < 0 || low >= extent);
    if (!(high - low <= 1 || isPastEdge)) return undefined;
    const ends = [...new Set([address(low, extent, sampler), address(high, extent, sampler)])];
    indexes = indexes.flatMap((index) => ends.map((end) => index * extent + end));
  }
  return indexes;
}

export function linearWeights(point: Axes, size: Axes, sampler: SamplerArgument): WeightedTexel[] {
  const spread = (texels: WeightedTexel[], extent: number, axis: number): WeightedTexel[] => {
    const first = Math.floor(point[axis] - 0.5);
    const share = point[axis] - 0.5 - first;
    return texels.flatMap(({ index, weight }) => [
      { index: index * extent + address(first, extent, sampler), weight: weight * (1 - share) },
      { index: index * extent + address(first + 1, extent, sampler), weight: weight * share },
    ]);
  };
  return size.reduceRight(spread, [{ index: 0, weight: 1 }]);
}

/** The layer of an array that a sampler selects (section 8.4). Its coordinate is never normalized or filtered. */
export function layerAt(coordinate: number, layers: number): number {
  return Math.min(Math.max(TO_INTEGRAL.rte(coordinate), 0), layers - 1);
}
