// What becomes of a bound where denormals may be flushed, or a zero may have either sign.
import { leastUnflushed } from "../runtime/choices.js";
import { type Cell, laneOf } from "../runtime/values.js";
import { addError, combined } from "./affine.js";
import type { FloatOperation } from "./arithmetic.js";
import { type Bounded, errorOf, highOf, Inexact, isBounded, isExact, lowOf, magnitudeOf } from "./inexact.js";

/** Above the denormals of every type. */
const LEAST_ORDINARY = 1e-4;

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
  // A range that holds zero has been here before, or is too wide for this to matter.
  if (low <= 0 && high >= 0 && (type !== "half" || size < normal)) return cell;
  const cause = known && !isExact(known) ? known.cause : causes.at("denormal", site);
  const error = addError(combined(1, errorOf(cell)), size);
  return new Inexact(laneOf(cell), cause, Math.min(low, -0), Math.max(high, 0), error, known?.unrounded, known?.sum);
}

export function withEitherZero(cell: Cell, { site, floatMode, causes }: FloatOperation): Cell {
  if (!floatMode.unsignedZeros || !isExact(cell) || laneOf(cell) !== 0) return cell;
  const sum = cell instanceof Inexact ? cell.sum : undefined;
  return new Inexact(laneOf(cell), causes.at("relaxed", site), -0, 0, errorOf(0), undefined, sum);
}
