// What becomes of a bound where denormals may be flushed, or a zero may have either sign.
import type { ScalarName } from "../../ir/types.js";
import { formatOf, powerOfTwo } from "../numerics/floats.js";
import { leastUnflushed } from "../runtime/choices.js";
import { type Cell, laneOf } from "../runtime/values.js";
import { addError, combined } from "./affine.js";
import type { FloatOperation } from "./arithmetic.js";
import { type Bounded, errorOf, highOf, Inexact, isBounded, isExact, lowOf, magnitudeOf, SLACK } from "./inexact.js";

/** Above the denormals of every type. */
const LEAST_ORDINARY = 1e-4;

/** From this size on, the slack in an operation's own rounding error covers a flush in a range that holds zero. */
export function leastAbsorbingFlush(type: ScalarName): number {
  const { normal, precision } = formatOf(type);
  return (normal * powerOfTwo(precision)) / SLACK;
}

export function flushable(cell: Cell, how: FloatOperation): Cell {
  if (!isBounded(cell) || lowOf(cell) > LEAST_ORDINARY || highOf(cell) < -LEAST_ORDINARY) return cell;
  return flushableIfSmall(cell, how);
}

function flushableIfSmall(cell: Bounded, { type, site, floatMode, causes }: FloatOperation): Cell {
  const low = lowOf(cell);
  const high = highOf(cell);
  const normal = leastUnflushed(floatMode, type);
  if (!(low < normal && high > -normal) || normal === 0 || (low === 0 && high === 0)) return cell;
  const size = Math.min(normal, magnitudeOf(cell));
  const known = typeof cell === "object" ? cell : undefined;
  const holdsZero = low <= 0 && high >= 0;
  if (holdsZero && magnitudeOf(cell) >= leastAbsorbingFlush(type)) return cell;
  // Each use has an error of its own, since a driver may flush a value in one operation and not in another.
  const cause = known && !isExact(known) ? known.cause : causes.at("denormal", site);
  const error = addError(combined(1, errorOf(cell)), size);
  const [least, most] = holdsZero ? [low, high] : [Math.min(low, -0), Math.max(high, 0)];
  return new Inexact(laneOf(cell), cause, least, most, error, known?.unrounded, known?.sum);
}

export function withEitherZero(cell: Cell, { site, floatMode, causes }: FloatOperation): Cell {
  if (!floatMode.unsignedZeros || !isExact(cell) || laneOf(cell) !== 0) return cell;
  const sum = cell instanceof Inexact ? cell.sum : undefined;
  return new Inexact(laneOf(cell), causes.at("relaxed", site), -0, 0, errorOf(0), undefined, sum);
}
