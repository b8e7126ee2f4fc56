// The texture built-ins. A texture is an image with one mip level and one sample.
import type { SamplerArgument } from "../../../case/case.js";
import type { Overload } from "../../../ir/analysis.js";
import { type Handle, numeric } from "../../../ir/types.js";
import { shapeOf } from "../../../reference/builtins/image.js";
import { imageReader, imageWriter } from "../../../reference/builtins/image-calls.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { quoteSite } from "../../../reference/runtime/faults.js";
import {
  type Cell,
  causeOf,
  cellsOf,
  type Image,
  laneOf,
  type Numbers,
  type RuntimeValue,
  taintAll,
} from "../../../reference/runtime/values.js";
import { fromLanes } from "../../../reference/vectors.js";
import { Arithmetic, fromCells } from "./arithmetic.js";

const SUPPORTED = /^texture_(storage_|depth_)?(1d|2d|2d_array|3d)$/;
/** Filtering has no stated error. Samples vary as devices do, which keep about 8 bits of a weight or of a normalized texel. */
const FILTER_ERROR = 2 ** -9;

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

const store: Maker = (call, layered) => {
  const write = imageWriter(call, call.site(), "ignored");
  return (args, run) => write([args[0], fromCells(coordinateOf(args, 1, layered)), args.at(-1)], run);
};

const sampleLevel: Maker = ({ overload, site }, layered) => {
  const withCoordinate: Overload = { ...overload, params: [...overload.params.slice(0, 2), numeric("float")] };
  const read = imageReader({ overload: withCoordinate }, site());
  const math = new Arithmetic(site, "float");
  return (args, run) => {
    const [image, sampler] = args as [Image, SamplerArgument];
    const { size, channel } = image.format;
    const m = math.in(run);
    const offset = cellsOf((args[4 + layered] ?? []) as Numbers);
    const error = sampler.filter === "linear" && !run.choices.causes ? FILTER_ERROR : 0;
    const coordinate = coordinateOf(args, 2, layered).map((x, axis) => {
      if (axis >= size.length - layered) return x;
      return m.widened(offset[axis] ? m.add(x, m.divide(offset[axis], size[axis])) : x, error / size[axis]);
    });
    const colour = cellsOf(read([image, sampler, fromCells(coordinate)], run) as Numbers);
    return fromCells(
      colour.map((x) => m.widened(x, error * (channel.includes("NORM") ? 1 : Math.abs(laneOf(x) as number)))),
    );
  };
};

const MAKERS = new Map<string, Maker>([
  [
    "textureDimensions",
    (call) => atLevel(call, 1, ([image]) => fromLanes(shapeOf(call.overload, (image as Image).format).size)),
  ],
  ["textureLoad", load],
  [
    "textureNumLayers",
    () =>
      ([image]) =>
        (image as Image).format.size.at(-1),
  ],
  ["textureNumLevels", () => () => 1],
  ["textureSampleLevel", sampleLevel],
  ["textureStore", store],
]);

export function textureFor(call: CallSite): Builtin | undefined {
  const { name, params } = call.overload;
  const make = MAKERS.get(name);
  const type = make && (params[0] as Handle).name;
  return type && SUPPORTED.test(type) ? make(call, Number(type.endsWith("array"))) : undefined;
}
