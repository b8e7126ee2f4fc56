// One pixel of an image as a colour, and back (section 8.3).
import type { ImageArgument } from "../../case/case.js";
import { pixelOf } from "../../case/pixels.js";
import { LANES } from "../../ir/lanes.js";
import type { ScalarName } from "../../ir/types.js";
import { INTEGERS } from "../numerics/convert.js";
import type { Allowance, ErrorModel } from "../numerics/error-model.js";
import { roundDirected, roundTo, TO_INTEGRAL } from "../numerics/floats.js";
import { flush } from "./lanewise.js";

/** Red, green, blue and alpha. */
export type Colour = number[];

/** Which of `read_imagef` (or `h`), `read_imagei` and `read_imageui` suits a format. */
type ColourClass = "float" | "signed" | "unsigned";

interface TexelPart {
  readonly start: number;
  readonly bytes: number;
  /** The lanes of a colour that it gives, and those that it is written from. */
  readonly gives: readonly number[];
  readonly takes: readonly number[];
}

export interface TexelCodec {
  readonly bytes: number;
  readonly class: ColourClass;
  readonly border: Colour;
  /** The scalars of a pixel: one for each channel, or one for all if they are packed. */
  readonly parts: readonly TexelPart[];
  read(view: DataView, offset: number): Colour;
  write(view: DataView, offset: number, colour: Colour, model: ErrorModel): void;
  /** The error with which a driver may convert this lane of a colour that it has read. */
  allowance(value: number, lane: number): Allowance;
}

/** For each stored channel, the lanes of the colour that it gives. It is written from the first. */
const SPREAD: Readonly<Record<string, number[][]>> = {
  INTENSITY: [[0, 1, 2, 3]],
  LUMINANCE: [[0, 1, 2]],
  DEPTH: [[0]],
};

/** The width of red, green and blue, from the top bits down. */
const PACKED_BITS: Readonly<Record<string, readonly number[]>> = {
  UNORM_SHORT_565: [5, 6, 5],
  UNORM_SHORT_555: [5, 5, 5],
  UNORM_INT_101010: [10, 10, 10],
};

/** Where the channels of a pixel lie, and the greatest value of each. */
interface Storage {
  readonly limits: readonly number[];
  load(view: DataView, offset: number, channel: number): number;
  store(view: DataView, offset: number, channels: readonly number[]): void;
}

function packedStorage(element: ScalarName, widths: readonly number[]): Storage {
  const { read, write } = LANES[element];
  const shifts = [widths[1] + widths[2], widths[2], 0];
  const limits = widths.map((width) => (1 << width) - 1);
  return {
    limits,
    load: (view, offset, channel) => (Number(read(view, offset)) >>> shifts[channel]) & limits[channel],
    store: (view, offset, [r, g, b]) => write(view, offset, (r << shifts[0]) | (g << shifts[1]) | b),
  };
}

function unpackedStorage(element: ScalarName, count: number): Storage {
  const { read, write } = LANES[element];
  const { bits, max } = INTEGERS[element];
  return {
    limits: Array(count).fill(max),
    load: (view, offset, channel) => read(view, offset + (channel * bits) / 8) as number,
    store(view, offset, channels) {
      for (const [channel, value] of channels.entries()) write(view, offset + (channel * bits) / 8, value);
    },
  };
}

/** Of reading a normalized channel. */
export const NORMALIZED_ERROR = { ulps: 2 } as const;

function fromSrgb(c: number): number {
  return c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
}

function toSrgb(c: number): number {
  return c < 0.0031308 ? 12.92 * c : 1.055 * c ** (1 / 2.4) - 0.055;
}

function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max) || 0;
}

/** A driver may be off by 0.6, so near a tie it has a choice. */
export function quantise(scaled: number, min: number, max: number, model: Pick<ErrorModel, "either">): number {
  const exact = clamp(scaled, min, max);
  const nearest = TO_INTEGRAL.rte(exact);
  const other = nearest + Math.sign(exact - nearest);
  return other !== nearest && Math.abs(other - exact) <= 0.6 ? model.either(nearest, other) : nearest;
}

type Encoder = (value: number, limit: number, model: ErrorModel) => number;

function encoderOf(channel: string, element: ScalarName): Encoder {
  const min = Number(INTEGERS[element].min);
  if (channel.includes("NORM")) return (x, limit, model) => quantise(Math.fround(x * limit), min, limit, model);
  if (element === "float") return (x, _, model) => flush(x, element, model);
  if (element !== "half") return (x, limit) => clamp(x, min, limit);
  return (x, _, model) => flush(model.either(roundTo(x, element), roundDirected(x, element, "rtz")), element, model);
}

function makeCodec({ order, channel }: ImageArgument): TexelCodec {
  const { element, lanes, bytes } = pixelOf({ order, channel });
  const storage =
    channel in PACKED_BITS ? packedStorage(element, PACKED_BITS[channel]) : unpackedStorage(element, lanes);
  const targets = SPREAD[order] ?? [...order.replace("s", "")].map((letter) => ["RGBA".indexOf(letter)]);
  const normalised = channel.includes("NORM");
  const isCurved = (lane: number): boolean => order.startsWith("s") && lane < 3;
  const encode = encoderOf(channel, element);
  const parts = Array.from({ length: lanes }, (_, index) => {
    const channels = channel in PACKED_BITS ? targets : [targets[index] ?? []];
    const takes = channels.flatMap((spread) => spread.slice(0, 1));
    return { start: (index * bytes) / lanes, bytes: bytes / lanes, gives: channels.flat(), takes };
  });
  return {
    bytes,
    parts,
    class: channel.includes("SIGNED") ? (channel.startsWith("UN") ? "unsigned" : "signed") : "float",
    border: [0, 0, 0, targets.flat().includes(3) ? 0 : 1],
    read(view, offset) {
      const colour = [0, 0, 0, 1];
      for (const [index, spread] of targets.entries()) {
        const stored = storage.load(view, offset, index);
        const value = normalised ? Math.max(-1, stored / storage.limits[index]) : stored;
        for (const lane of spread) colour[lane] = isCurved(lane) ? fromSrgb(value) : value;
      }
      return colour;
    },
    write(view, offset, colour, model) {
      const channels = targets.map(([lane], index) =>
        encode(isCurved(lane) ? toSrgb(colour[lane]) : colour[lane], storage.limits[index], model),
      );
      storage.store(view, offset, channels);
    },
    allowance(value, lane) {
      if (!normalised || Number.isInteger(value)) return {};
      // For sRGB the bound is half a step of the stored channel.
      return isCurved(lane) ? { absolute: fromSrgb(toSrgb(value) + 0.5 / 255) - value } : NORMALIZED_ERROR;
    },
  };
}

const codecs = new Map<string, TexelCodec>();

export function codecOf(image: ImageArgument): TexelCodec {
  const format = `${image.order} ${image.channel}`;
  const codec = codecs.get(format) ?? makeCodec(image);
  codecs.set(format, codec);
  return codec;
}
