// What becomes of a bound where denormals may be flushed, or a zero may have either sign.
import { leastUnflushed } from "../runtime/choices.js";
import { type Cell, laneOf } from "../runtime/values.js";
import { addError, combined } from "./affine.js";
import type { FloatOperation } from "./arithmetic.js";
import { type Bounded, errorOf, highOf, Inexact, isBounded, isExact, lowOf, magnitudeOf } from "./inexact.js";

/** Above the denormals of every type. */
const LEAST_ORDINARY = 1e-4;

/** Widens a range that holds a denormal to hold zero too. */
export function flushable(cell: Cell, how: FloatOperation): Cell {
  if (!isBounded(cell) || lowOf(cell) > LEAST_ORDINARY || highOf(cell) < -LEAST_ORDINARY) return cell;
  return flushableIfSmall(cell, how);
}

function flushableIfSmall(cell: Bounded, { type, site, floatMode, causes }: FloatOperation): Cell {
  const low = lowOf(cell);
  const high = highOf(cell);
  const normal = leastUnflushed(floatMode, type);
  if (!(low < normal && high > -normal) || normal === 0) return cell;
  const size = Math.min(normal, magnitudeOf(cell));
  // The denormals of a half are so large that its form must allow for a flush even in a load or a selection.
  if (low <= 0 && high >= 0 && (type !== "half" || size < normal)) return cell;
  const known = typeof cell === "object" ? cell : undefined;
  const cause = known && !isExact(known) ? known.cause : causes.at("denormal", site);
  const error = addError(combined(1, errorOf(cell)), size);
  return new Inexact(laneOf(cell), cause, Math.min(low, -0), Math.max(high, 0), error, known?.unrounded, known?.sum);
}

/**
 * How far a flush may move an operand that is `flushable`. All its uses share its affine form, but a driver may flush it in
 * one operation and keep it in another. So each operation adds this to its own error.
 */
export function flushErrorOf(cell: Bounded, { type, floatMode }: Pick<FloatOperation, "type" | "floatMode">): number {
  if (typeof cell !== "object" || cell.low > 0 || cell.high < 0) return 0;
  return Math.min(leastUnflushed(floatMode, type), magnitudeOf(cell));
}

export function withEitherZero(cell: Cell, { site, floatMode, causes }: FloatOperation): Cell {
  if (!floatMode.unsignedZeros || !isExact(cell) || laneOf(cell) !== 0) return cell;
  const sum = cell instanceof Inexact ? cell.sum : undefined;
  return new Inexact(laneOf(cell), causes.at("relaxed", site), -0, 0, errorOf(0), undefined, sum);
}
