// The code for reading and writing images. Nearest reads of two-dimensional images in common formats have a fast path.
import type { SamplerArgument } from "../../../../case/case.js";
import { isFloat, type Numeric } from "../../../../ir/types.js";
import { between, Inexact } from "../../../../reference/bounds/inexact.js";
import { causeCode, type Slot } from "../../../../reference/bounds/intervals.js";
import { codecOf, NORMALIZED_ERROR, quantise } from "../../../../reference/builtins/texel.js";
import { beforeWrite } from "../../../../reference/codegen/accesses.js";
import { generalCall } from "../../../../reference/codegen/calls.js";
import { type Emitter, NotGenerated, type Parts } from "../../../../reference/codegen/emitter.js";
import { store } from "../../../../reference/codegen/slot-memory.js";
import * as slots from "../../../../reference/codegen/slots.js";
import { isOrdinary } from "../../../../reference/compile/floats.js";
import type { CallSite } from "../../../../reference/language-runtime.js";
import { type Allocation, SHADOW } from "../../../../reference/runtime/allocation.js";
import type { Site } from "../../../../reference/runtime/faults.js";
import { BAILOUT } from "../../../../reference/runtime/journal.js";
import type { Run } from "../../../../reference/runtime/run.js";
import type { Cause, Image } from "../../../../reference/runtime/values.js";
import { furthestInUlps } from "./intervals.js";

/** One image, as one call accesses it. */
interface Pixels {
  readonly block: Allocation;
  readonly width: number;
  readonly height: number;
  readonly bytes: number;
  /** How many channels it has, from red on. Zero if there is no fast path. */
  readonly channels: number;
  /** Otherwise its channels are bytes. */
  readonly hasFloats: boolean;
  readonly clamps: boolean;
}

function pixelsOf({ format, block }: Image, isFloating: boolean, sampler?: SamplerArgument): Pixels {
  const { order, channel, size } = format;
  const suits = (isFloating ? ["FLOAT", "UNORM_INT8"] : ["UNSIGNED_INT8"]).includes(channel) && size.length === 2;
  const isNearest =
    !sampler ||
    (!("isInvalid" in sampler) &&
      !sampler.normalized &&
      sampler.filter === "nearest" &&
      !sampler.addressing.endsWith("repeat"));
  return {
    block,
    width: size[0],
    height: size[1] ?? 1,
    bytes: codecOf(format).bytes,
    channels: suits && isNearest && "RGBA".startsWith(order) && order !== "RGB" ? order.length : 0,
    hasFloats: channel === "FLOAT",
    clamps: sampler?.addressing === "clamp_to_edge",
  };
}

/** Where the pixel starts, or -1 if there is no fast path to it. */
function offsetToRead({ block, width, height, bytes, channels, clamps }: Pixels, x: number, y: number): number {
  if (channels === 0 || block.accesses !== undefined || block.wholeTaint !== undefined || block.shadow) return -1;
  if (x >= 0 && x < width && y >= 0 && y < height) return (y * width + x) * bytes;
  if (!clamps || !Number.isFinite(x + y)) return -1;
  return (Math.min(Math.max(y, 0), height - 1) * width + Math.min(Math.max(x, 0), width - 1)) * bytes;
}

function absentLane(lane: number): number {
  return lane === 3 ? 1 : 0;
}

function byteAt({ block, channels }: Pixels, offset: number, lane: number): number {
  return lane < channels ? block.bytes[offset + lane] : absentLane(lane);
}

function floatAt({ choices }: Run, { block, channels, hasFloats }: Pixels, offset: number, lane: number): number {
  if (lane >= channels) return absentLane(lane);
  if (hasFloats) return block.view.getFloat32(offset + 4 * lane, true);
  const exact = block.bytes[offset + lane] / 255;
  if (choices.takesNearest || exact === 0 || exact === 1) return Math.fround(exact);
  return choices.within(exact, NORMALIZED_ERROR, "float");
}

/** For each byte, its colour, and the least and the greatest that a driver may give. */
const COLOURS = Float64Array.from(
  Array.from({ length: 256 }, (_, byte) => byte / 255).flatMap((exact) => [
    Math.fround(exact),
    ...[-1, 1].map((way) => (Number.isInteger(exact) ? exact : furthestInUlps(exact, NORMALIZED_ERROR.ulps, way))),
  ]),
);

/** False for a NaN. An alpha that is not used often holds one, or a denormal, which a driver may read as zero. */
function readSlot(to: Slot, { block, hasFloats }: Pixels, offset: number, lane: number, cause: number): boolean {
  if (hasFloats === false) {
    slots.setFromTable(to, COLOURS, 3 * block.bytes[offset + lane], cause);
    return true;
  }
  const value = block.view.getFloat32(offset + 4 * lane, true);
  if (isOrdinary(value)) slots.setExact(to, value);
  else if (Number.isNaN(value)) return false;
  else slots.setInexact(to, value, Math.min(value, 0), Math.max(value, -0), cause);
  return true;
}

/** Checks the write, and so lets it be undone. */
function offsetToWrite(run: Run, { block, width, height, bytes }: Pixels, x: number, y: number, site: Site): number {
  if (x < 0 || x >= width || y < 0 || y >= height) throw BAILOUT;
  const offset = (y * width + x) * bytes;
  beforeWrite(run, block.pointer, offset, bytes, 1, site).setShadow(offset, bytes, SHADOW.known);
  return offset;
}

function writeLane({ choices }: Run, { block, channels, hasFloats }: Pixels, offset: number, lane: number, x: number) {
  if (lane >= channels) return;
  if (Number.isNaN(x)) throw BAILOUT;
  if (hasFloats) block.view.setFloat32(offset + 4 * lane, x, true);
  else block.bytes[offset + lane] = quantise(Math.fround(x * 255), 0, 255, choices);
}

/** A value this close to a whole number must be rounded to it. */
const CLEAR_OF_TIE = 0.39;
const [LESSER, GREATER] = [{ either: Math.min }, { either: Math.max }];

function writeSlots(run: Run, pixels: Pixels, offset: number, site: Site, colour: readonly Slot[]): void {
  for (let lane = 0; lane < pixels.channels; lane++) {
    const slot = colour[lane];
    if (pixels.hasFloats === false) writeByte(run, pixels, offset, lane, slot, site);
    else if (slots.isExactIn(slot)) writeLane(run, pixels, offset, lane, slot.value);
    else store(run, pixels.block, offset + 4 * lane, slot);
  }
}

function writeByte(run: Run, pixels: Pixels, offset: number, lane: number, slot: Slot, site: Site): void {
  const { block } = pixels;
  const nearest = Math.floor(slot.value * 255 + 0.5);
  if (nearest - slot.low * 255 < CLEAR_OF_TIE && slot.high * 255 - nearest < CLEAR_OF_TIE) {
    block.bytes[offset + lane] = Math.min(Math.max(nearest, 0), 255);
    return;
  }
  writeLane(run, pixels, offset, lane, slot.value);
  const low = quantise(Math.fround(slot.low * 255), 0, 255, LESSER);
  const high = quantise(Math.fround(slot.high * 255), 0, 255, GREATER);
  if (low === high) return;
  const cause = slots.causeIn(run, slot) ?? (run.choices.causes?.at("accuracy", site) as Cause);
  const cell = between(block.bytes[offset + lane], cause, low, high);
  if (cell instanceof Inexact) block.setInexact(offset + lane, "uchar", cell);
}

export function imageCall(e: Emitter, call: CallSite, args: readonly Parts[]): Parts | undefined {
  const { name, params } = call.overload;
  const [type] = params;
  const isPlane = type?.kind === "handle" && type.name === "image2d_t";
  if (name.startsWith("write_image")) {
    if (!isPlane || params.length !== 3) throw new NotGenerated();
    return write(e, call, args);
  }
  if (isPlane && /^get_image_(width|height)$/.test(name))
    return [e.temp(`${args[0][0]}.format.size[${Number(name.endsWith("height"))}]`)];
  const hasLevel = params.length > (params[1]?.kind === "handle" ? 3 : 2);
  return isPlane && /^read_image(f|ui)$/.test(name) && !hasLevel ? read(e, call, args) : undefined;
}

function pixelsFor(e: Emitter, image: string, isFloating: boolean, sampler = "undefined"): string {
  const [pixels, lastImage, lastSampler] = [0, 1, 2].map(() => e.module.runVariable());
  const made = e.call(pixelsOf, `${lastImage}=${image}`, isFloating, `${lastSampler}=${sampler}`);
  e.line(`if(${image}!==${lastImage}||${sampler}!==${lastSampler})${pixels}=${made}`);
  return e.temp(pixels);
}

function read(e: Emitter, call: CallSite, args: readonly Parts[]): Parts {
  const { params, result } = call.overload;
  const pixels = pixelsFor(e, args[0][0], isFloat(result), args.length > 2 ? args[1][0] : undefined);
  const type = params[params.length - 1];
  const point = args[args.length - 1].map((lane) => {
    if (e.inSlots(type)) return `${e.call(slots.isExactIn, lane)}?floor(${lane}.value):NaN`;
    return isFloat(type) ? `floor(${lane})` : lane;
  });
  const offset = e.temp(e.call(offsetToRead, pixels, ...point));
  const general = (): Parts => generalCall(e, { ...call, used: true }, args);
  if (e.inSlots(result)) {
    const colour = e.variable(result);
    const cause = causeCode("accuracy", call.site());
    const fails = colour.map((slot, lane) => {
      const absent = `(${e.settingExact(slot, `${absentLane(lane)}`)},false)`;
      return `(${pixels}.channels>${lane}?${e.call(readSlot, slot, pixels, offset, lane, cause)}===false:${absent})`;
    });
    e.nested(`if(${offset}<0||${fails.join("||")})`, () => e.assign(result, colour, general()));
    return colour;
  }
  const laneOf = (lane: number): string =>
    isFloat(result)
      ? e.normal("float", e.call(floatAt, "run", pixels, offset, lane))
      : e.temp(e.call(byteAt, pixels, offset, lane));
  return e.either(result, `${offset}>=0`, () => [0, 1, 2, 3].map(laneOf), general);
}

function write(e: Emitter, call: CallSite, args: readonly Parts[]): Parts {
  const [[image], point, colour] = args;
  const type = call.overload.params[2] as Numeric;
  const site = call.site();
  e.module.accessSites.add(site);
  const pixels = pixelsFor(e, image, true);
  const offset = e.temp(e.call(offsetToWrite, "run", pixels, ...point, e.constant(site)));
  const fast = (): Parts => {
    if (e.inSlots(type)) e.line(e.call(writeSlots, "run", pixels, offset, e.constant(site), `[${colour}]`));
    else for (const [lane, value] of colour.entries()) e.line(e.call(writeLane, "run", pixels, offset, lane, value));
    return [];
  };
  const applies = type.element === "float" ? `${pixels}.channels>0` : "false";
  return e.either({ kind: "void" }, applies, fast, () => generalCall(e, call, args));
}
