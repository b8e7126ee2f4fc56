// Values as their bits: `as_type` (section 6.4.4.2), and what else looks inside a float.
import { LANES } from "../../ir/lanes.js";
import { type Lane, SCALARS, type ScalarName, type Value } from "../../ir/types.js";
import type { ErrorModel } from "../numerics/error-model.js";
import { formatOf, isNegative } from "../numerics/floats.js";
import { fromLanes, lanesOf } from "../vectors.js";
import { type Binding, lanewise, type PureBuiltin } from "./lanewise.js";

const scratch = new DataView(new ArrayBuffer(128));

/** No sign or payload of a NaN is promised, so the other choice is the NaN that differs in every bit that can. */
function writeLane(value: Lane, type: ScalarName, offset: number, model: Pick<ErrorModel, "either">): void {
  LANES[type].write(scratch, offset, value);
  if (!Number.isNaN(value) || model.either(0, 1) === 0) return;
  const signBit = SCALARS[type].bytes * 8 - 1;
  const flip = (bit: number): void => {
    const at = offset + (bit >> 3);
    scratch.setUint8(at, scratch.getUint8(at) ^ (1 << (bit & 7)));
  };
  flip(signBit);
  for (let bit = 0; bit < formatOf(type).precision - 1; bit++) flip(bit);
  if (!Number.isNaN(LANES[type].read(scratch, offset))) flip(0);
}

/** Reads a lane as another type of the same size. */
export function reinterpret(value: Lane, from: ScalarName, to: ScalarName, model: Pick<ErrorModel, "either">): Lane {
  if (from === to) return value;
  writeLane(value, from, 0, model);
  return LANES[to].read(scratch, 0);
}

export function hasSignBit(value: number, model: ErrorModel): boolean {
  return Number.isNaN(value) ? reinterpret(value, "double", "long", model) < 0 : isNegative(value);
}

export function asType(binding: Binding): PureBuiltin {
  const { name, type, params, result } = binding;
  const { lanes } = params[0];
  if (lanes === result.lanes) {
    return lanewise(binding, (x, _y, _z, context) => reinterpret(x, type, result.element, context.model));
  }
  const [fromBytes, toBytes] = [SCALARS[type].bytes, SCALARS[result.element].bytes];
  const { read } = LANES[result.element];
  const indices = (length: number): number[] => Array.from({ length }, (_, lane) => lane);
  const resultLanes = indices(result.lanes);
  const overlaps = (from: number, to: number): boolean =>
    from * fromBytes < (to + 1) * toBytes && to * toBytes < (from + 1) * fromBytes;
  const sources = resultLanes.map((to) =>
    indices(lanes)
      .filter((from) => overlaps(from, to))
      .map((from) => [0, from] as const),
  );
  const exposed = lanes === 3 ? resultLanes.filter((to) => overlaps(3, to)) : [];
  const call = (args: readonly Value[], model: ErrorModel): Value => {
    for (const [lane, value] of lanesOf(args[0]).entries()) writeLane(value, type, lane * fromBytes, model);
    if (lanes === 3) LANES[type].write(scratch, 3 * fromBytes, 0);
    for (const lane of exposed)
      model.unspecified("builtin-domain", lane, `${name} reads the fourth lane of a 3-vector`);
    return fromLanes(resultLanes.map((lane) => read(scratch, lane * toBytes)));
  };
  return { lanewise: false, call, sources: (_, lane) => sources[lane] };
}
