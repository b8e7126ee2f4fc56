// Calls that read or write an image: their accesses, taint and bounds.
import type { ImageArgument, SamplerArgument } from "../../case/case.js";
import { pixelOf } from "../../case/pixels.js";
import { LANES } from "../../ir/lanes.js";
import { isFloat, type Lane, type Value } from "../../ir/types.js";
import { widestCause } from "../bounds/causes.js";
import { extremesOf, rangeOfLane } from "../bounds/extremes.js";
import { type Bounded, between, highOf, Inexact, isBounded, isExact, lowOf, maxErrorOf } from "../bounds/inexact.js";
import type { Builtin, CallSite } from "../language-runtime.js";
import type { ErrorModel } from "../numerics/error-model.js";
import { SHADOW } from "../runtime/allocation.js";
import type { Site } from "../runtime/faults.js";
import { access } from "../runtime/memory.js";
import type { Run } from "../runtime/run.js";
import {
  type Cause,
  type Cell,
  causeOf,
  causeOfAll,
  cellsOf,
  type Image,
  isVector,
  join,
  laneOf,
  type Numbers,
  Tainted,
  untainted,
} from "../runtime/values.js";
import { fromLanes } from "../vectors.js";
import { ImageFault, readImage, writeImage } from "./image.js";
import { CallErrorModel } from "./pure-calls.js";
import { codecOf } from "./texel.js";

function current({ format, block }: Image): ImageArgument {
  return block.borrowed ? format : { ...format, data: block.bytes };
}

/** The fourth lane of a coordinate is ignored. */
function addressCause(run: Run, coordinate: Numbers, site: Site): Cause | undefined {
  const cause = causeOfAll([Array.isArray(coordinate) ? coordinate.slice(0, 3) : coordinate]);
  return cause && run.consume(cause, site, "an address");
}

export function imageReader({ overload }: Pick<CallSite, "overload">, site: Site): Builtin {
  const sampled = overload.params[1].kind === "handle";
  const hasFloatCoordinates = isFloat(overload.params[sampled ? 2 : 1]);
  return (args, run) => {
    const image = args[0] as Image;
    const { block } = image;
    const { causes, floatMode } = run.choices;
    const sampler = sampled ? (args[1] as SamplerArgument) : undefined;
    const coordinate = args[sampled ? 2 : 1] as Numbers;
    const cells = cellsOf(coordinate);
    const errors = hasFloatCoordinates && cells.every(isBounded) && !cells.every(isExact) && cells.map(maxErrorOf);
    const cause = errors ? undefined : addressCause(run, coordinate, site);
    const stored: (Cause | undefined)[] = [];
    const read = (model: ErrorModel, onTexel?: (offset: number, bytes: number) => void) =>
      readImage(overload, current(image), sampler, untainted(coordinate), model, onTexel, errors || undefined);
    const extremes = () => extremesOf(floatMode, (extreme) => read(extreme) as Value);
    const model = new CallErrorModel(run, site);
    const colour = read(model, (offset, bytes) => {
      access(run, block.pointer.plus(offset), bytes, 1, "read", site);
      if (block.isKnown(offset, bytes)) return;
      for (const part of codecOf(image.format).parts)
        for (const lane of part.gives)
          stored[lane] = join(stored[lane], block.causeAt(offset + part.start, part.bytes));
    });
    if (colour instanceof ImageFault) throw run.fatal("image-bounds", site, colour.message);
    // An inexact coordinate near the edge of a pixel, and not the sampler, leaves the pixel open.
    if (causes && errors && model.causes && sampler?.filter === "nearest" && !sampler.normalized) {
      const stepped = causes.step("rounding", site, cells as Bounded[]);
      if (!stepped) return fromLanes(extremes().results.at(-1) ?? []);
      model.causes = model.causes.map((own) => (own?.reason === "unbounded" ? stepped : own));
    }
    const result = model.tainted(colour, (lane) => join(cause, stored[lane]));
    if (!causes || !isFloat(overload.result)) return result;
    const found = extremes();
    const bound = (cell: Cell, lane: number): Cell => {
      if (typeof cell === "object" || Number.isNaN(cell)) return cell;
      return between(cell, causes.at("accuracy", site), ...rangeOfLane(found, lane));
    };
    return isVector(result) ? result.map(bound) : bound(result, 0);
  };
}

/** `outside` says what a write outside the image is. */
export function imageWriter(
  { overload }: Pick<CallSite, "overload">,
  site: Site,
  outside: "fault" | "ignored" = "fault",
): Builtin {
  return (args, run) => {
    const [image, coordinate, colour] = args as [Image, Numbers, Numbers];
    const { block } = image;
    block.wholeTaint = join(block.wholeTaint, addressCause(run, coordinate, site));
    // `current` takes the bytes before `access` would copy them.
    if (block.borrowed) block.copyOnWrite();
    const write = (value: Value, model: ErrorModel, onTexel?: (offset: number, bytes: number) => void) =>
      writeImage(overload, current(image), untainted(coordinate), value, model, onTexel);
    const model = new CallErrorModel(run, site);
    const written = write(untainted(colour), model, (offset, bytes) =>
      access(run, block.pointer.plus(offset), bytes, 1, "write", site),
    );
    if (written instanceof ImageFault) {
      if (outside === "fault") run.raise("image-bounds", site, () => written.message);
      return undefined;
    }
    const { offset, bytes } = written;
    const cells = cellsOf(colour);
    block.setShadow(offset, bytes, SHADOW.known);
    const bounded = cells.map((cell) => (isBounded(cell) ? cell : laneOf(cell)));
    if (run.choices.causes) boundPixel(run, image, offset, bounded, write, site);
    const causeAt = (lane: number): Cause | undefined =>
      join(model.causes?.[lane], isBounded(cells[lane] ?? 0) ? undefined : causeOf(cells[lane]));
    for (const part of codecOf(image.format).parts) {
      const cause = part.takes.map(causeAt).reduce(join, undefined);
      if (cause)
        block.setCause(offset + part.start, part.bytes, cause.fault ? run.consume(cause, site, "an output") : cause);
    }
    return undefined;
  };
}

/** Bounds each channel of the pixel by what the least and the greatest colour would leave there. */
function boundPixel(
  { choices: { causes, floatMode } }: Run,
  { format, block }: Image,
  offset: number,
  colour: readonly Bounded[],
  write: (colour: Value, model: ErrorModel) => unknown,
  site: Site,
): void {
  const [{ element, bytes }, { parts }] = [pixelOf(format), codecOf(format)];
  const channels = (): Lane[] => parts.map(({ start }) => LANES[element].read(block.view, offset + start));
  const [own, ownBytes] = [channels(), block.bytes.slice(offset, offset + bytes)];
  const results = [lowOf, highOf].flatMap((end) => {
    const written = (model: ErrorModel): Lane[] => {
      write(fromLanes(colour.map(end)), model);
      return channels();
    };
    return extremesOf(floatMode, written).results;
  });
  block.bytes.set(ownBytes, offset);
  parts.forEach(({ start, bytes, takes }, lane) => {
    const cause = widestCause(takes.map((from) => colour[from] ?? 0)) ?? causes?.at("accuracy", site);
    const cell = cause && !Number.isNaN(own[lane]) && between(own[lane], cause, ...rangeOfLane({ results }, lane));
    if (cell instanceof Inexact) block.setInexact(offset + start, element, cell);
    else if (cell instanceof Tainted) block.setCause(offset + start, bytes, cell.cause);
  });
}
