// The texture built-ins. A texture is an image with one mip level and one sample.
import type { SamplerArgument } from "../../../case/case.js";
import { numeric, type Type } from "../../../ir/types.js";
import { shapeOf } from "../../../reference/builtins/image.js";
import { imageReader, imageWriter } from "../../../reference/builtins/image-calls.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { formatOf } from "../../../reference/numerics/floats.js";
import { quoteSite } from "../../../reference/runtime/faults.js";
import {
  type Cell,
  causeOf,
  cellsOf,
  type Image,
  laneOf,
  type Numbers,
  type RuntimeValue,
  TAINT,
  taint,
  taintAll,
} from "../../../reference/runtime/values.js";
import { fromLanes } from "../../../reference/vectors.js";
import { Arithmetic, fromCells, type Vector } from "./arithmetic.js";

const SUPPORTED = /^texture_(storage_|depth_)?(1d|2d|2d_array|3d)$/;
/** Filtering has no stated error. Samples vary as devices do, which keep about 8 bits of a weight or of a normalized texel. */
const FILTER_ERROR = 2 ** -9;

const GATHERED = [
  [-0.5, 0.5],
  [0.5, 0.5],
  [0.5, -0.5],
  [-0.5, -0.5],
];

/** `layered` is 1 for an array, whose calls have an argument for the layer after the coordinates. */
type Maker = (call: CallSite, layered: number) => Builtin;

function coordinateOf(args: readonly RuntimeValue[], at: number, layered: number): Cell[] {
  return (args.slice(at, at + 1 + layered) as Numbers[]).flat();
}

/** The value, if the mip level at this argument exists. */
function atLevel(call: CallSite, index: number, read: Builtin): Builtin {
  const site = call.site();
  return (args, run) => {
    const level = (args[index] ?? 0) as Cell;
    if (laneOf(level) === 0) return taintAll(read(args, run), causeOf(level));
    throw run.fatal(
      "image-bounds",
      site,
      `${quoteSite(site)} asks for mip level ${laneOf(level)} of a texture that has one`,
    );
  };
}

const load: Maker = (call, layered) => {
  const read = imageReader(call, call.site());
  return atLevel(call, 2 + layered, (args, run) => read([args[0], fromCells(coordinateOf(args, 1, layered))], run));
};

/** A float that is not finite, or not once it is an f16, leaves any value in its channel. */
function storable(cell: Cell, { format }: Image): Cell {
  const { max } = formatOf(format.channel === "HALF_FLOAT" ? "half" : "float");
  return Math.abs(laneOf(cell) as number) <= max ? cell : taint(laneOf(cell), TAINT.nonFinite);
}

const store: Maker = (call, layered) => {
  const write = imageWriter(call, call.site(), "ignored");
  return (args, run) => {
    const colour = cellsOf(args.at(-1) as Numbers).map((cell) => storable(cell, args[0] as Image));
    return write([args[0], fromCells(coordinateOf(args, 1, layered)), fromCells(colour)], run);
  };
};

/** Reads through a sampler, at a coordinate that is moved by `offset` texels. */
function samplerOf({ overload, site }: CallSite, texture: Type) {
  const params = [texture, { kind: "handle", name: "sampler" } as const, numeric("float")];
  const read = imageReader({ overload: { ...overload, params } }, site());
  return (m: Arithmetic, image: Image, sampler: SamplerArgument, coordinate: Vector, offset: Vector): Vector => {
    const { size, channel } = image.format;
    const axes = shapeOf({ ...overload, params }, image.format).size.length;
    const error = sampler.filter === "linear" && !m.operation ? FILTER_ERROR : 0;
    const moved = coordinate.map((x, axis) => {
      if (axis >= axes) return x;
      return m.widened(offset[axis] ? m.add(x, m.divide(offset[axis], size[axis])) : x, error / size[axis]);
    });
    const colour = cellsOf(read([image, sampler, fromCells(moved)], m.run) as Numbers);
    return colour.map((x) => m.widened(x, error * (channel.includes("NORM") ? 1 : Math.abs(laneOf(x) as number))));
  };
}

/** `choosers` arguments choose among mip levels, and so make no difference. */
function sample(choosers: number): Maker {
  return (call, layered) => {
    const [read, math] = [samplerOf(call, call.overload.params[0]), new Arithmetic(call.site, "float")];
    return (args, run) => {
      const [image, sampler] = args as [Image, SamplerArgument];
      const offset = (args[3 + layered + choosers] ?? []) as Vector;
      return fromCells(read(math.in(run), image, sampler, coordinateOf(args, 2, layered), cellsOf(offset)));
    };
  };
}

const sampleClamped: Maker = (call, layered) => {
  const read = sample(0)(call, layered);
  return (args, run) => read(args.with(1, { ...(args[1] as SamplerArgument), addressing: "clamp_to_edge" }), run);
};

/** The texels that a linear filter would blend are the nearest ones half a texel away. */
const gather: Maker = (call, layered) => {
  const first = call.overload.params.findIndex(({ kind }) => kind === "handle");
  const [read, math] = [samplerOf(call, call.overload.params[first]), new Arithmetic(call.site, "float")];
  return (args, run) => {
    const [image, sampler] = args.slice(first) as [Image, SamplerArgument];
    const [x, y] = (args[first + 3 + layered] ?? [0, 0]) as number[];
    const [coordinate, channel] = [coordinateOf(args, first + 2, layered), first > 0 ? (args[0] as number) : 0];
    return GATHERED.map(
      ([dx, dy]) => read(math.in(run), image, { ...sampler, filter: "nearest" }, coordinate, [x + dx, y + dy])[channel],
    );
  };
};

const MAKERS = new Map<string, Maker>([
  [
    "textureDimensions",
    (call) => atLevel(call, 1, ([image]) => fromLanes(shapeOf(call.overload, (image as Image).format).size)),
  ],
  ["textureGather", gather],
  ["textureLoad", load],
  [
    "textureNumLayers",
    () =>
      ([image]) =>
        (image as Image).format.size.at(-1),
  ],
  ["textureNumLevels", () => () => 1],
  ["textureSampleBaseClampToEdge", sampleClamped],
  ["textureSampleGrad", sample(2)],
  ["textureSampleLevel", sample(1)],
  ["textureStore", store],
]);

export function textureFor(call: CallSite): Builtin | undefined {
  const { name, params } = call.overload;
  const make = MAKERS.get(name);
  const type = make && params.find((param) => param.kind === "handle")?.name;
  return type && SUPPORTED.test(type) ? make(call, Number(type.endsWith("array"))) : undefined;
}
