// The bounds of conversions between scalar types.
import { type Lane, SCALARS, type ScalarName } from "../../ir/types.js";
import { clampedTo, converterOf, fitsInteger } from "../numerics/convert.js";
import { type Rounding, ulpOf } from "../numerics/floats.js";
import { type Cell, laneOf, Tainted } from "../runtime/values.js";
import { addError, combined } from "./affine.js";
import { type FloatOperation, fusable } from "./arithmetic.js";
import { widestCause } from "./causes.js";
import { boundedTest, enumerated } from "./discrete.js";
import { type Bounded, between, errorOf, highOf, Inexact, isExact, lowOf } from "./inexact.js";
import { flushable, flushErrorOf } from "./zeros.js";

const isFloating = (type: ScalarName): boolean => SCALARS[type].class === "float";

/** A wider type would not flush the value, so its form has to say that the conversion may. */
function operandOf(given: Bounded, how: FloatOperation): Bounded {
  const cell = flushable(given, how) as Bounded;
  const size = flushErrorOf(cell, how);
  if (typeof cell !== "object" || size === 0) return cell;
  const { value, cause, low, high, error, unrounded, sum } = cell;
  return new Inexact(value, cause, low, high, addError(combined(1, error), size), unrounded, sum);
}

/** An implicit conversion or a cast to `how.type`. `value` is its result in this run. */
export function boundedConversion(given: Bounded, from: ScalarName, value: Lane, how: FloatOperation): Cell {
  const { type: to, site, causes, floatMode } = how;
  const cell = isFloating(from) ? operandOf(given, { ...how, type: from }) : given;
  if (isFloating(to)) {
    // Relaxed math may drop a conversion and its inverse, which leaves a value between the two roundings.
    const roundings: Rounding[] =
      floatMode.anyRounding || (floatMode.relaxed && isFloating(from))
        ? ["rtn", "rtp"]
        : floatMode.embedded
          ? ["rte", "rtz"]
          : ["rte"];
    const result = flushable(toFloat(cell, from, value as number, roundings, how), how);
    // A compiler may do in floats what was written in doubles, or drop a conversion and its inverse.
    const carried = typeof cell === "object" ? cell.unrounded : undefined;
    const isNarrowed = from === "double" && (carried || !(isExact(cell) && laneOf(cell) === value));
    return isNarrowed ? fusable(result, causes.at("fusing", site), how, carried) : result;
  }
  const cause = widestCause([cell]);
  if (!cause) return value;
  const convert = converterOf(from, to);
  if (!isFloating(from)) return enumerated(value, cause, cell, 0, convert);
  if (to === "bool") return boundedTest(cell, 0, (a, b) => Number(a !== b), how);
  const ends = [lowOf(cell), highOf(cell)].map((end) => (floatMode.clampsConversions ? clampedTo(to, end, from) : end));
  const [low, high] = ends.map(convert);
  const fits = ends.every((end) => fitsInteger(end, to));
  if (low === high && fits) return value;
  const stepped = causes.step("rounding", site, [cell]);
  if (!stepped) return low === value ? high : low;
  return fits ? between(value, stepped, Number(low), Number(high)) : new Tainted(value, stepped);
}

/** A conversion to the floating type `how.type`, which may round in any of these ways. */
export function toFloat(
  cell: Bounded,
  from: ScalarName,
  value: number,
  roundings: readonly Rounding[],
  { type, site, causes }: Pick<FloatOperation, "type" | "site" | "causes">,
): Cell {
  if (isFloating(from) && SCALARS[type].bytes >= SCALARS[from].bytes) return cell;
  if (isExact(cell) && (roundings.length === 1 || Number.isNaN(value))) return value;
  const [own, ends] = [Number(laneOf(cell)), isExact(cell) ? [laneOf(cell)] : [lowOf(cell), highOf(cell)]];
  const results = roundings.flatMap((rounding) => ends.map(converterOf(from, type, { rounding })).map(Number));
  const [low, high] = [Math.min(...results), Math.max(...results)];
  const error = combined(1, errorOf(cell));
  error.shift += own - value;
  const ulps = roundings.every((rounding) => rounding === "rte") ? 0.5 : 1;
  addError(error, ulps * ulpOf(Math.max(-low, high), type));
  return between(value, widestCause([cell]) ?? causes.at("relaxed", site), low, high, error);
}
