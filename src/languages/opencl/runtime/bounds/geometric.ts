// How the errors of their arguments pass through the geometric built-ins.
import { type AffineForm, addError, weightedSum } from "../../../../reference/bounds/affine.js";
import { type FloatOperation, fusable } from "../../../../reference/bounds/arithmetic.js";
import { widestCause } from "../../../../reference/bounds/causes.js";
import { extremesOf, rangeOfLane } from "../../../../reference/bounds/extremes.js";
import {
  type Bounded,
  between,
  errorOf,
  FloatBits,
  isBounded,
  maxErrorOf,
} from "../../../../reference/bounds/inexact.js";
import { withEitherZero } from "../../../../reference/bounds/zeros.js";
import type { Bounder } from "../../../../reference/builtins/bounders.js";
import type { PureBuiltin } from "../../../../reference/builtins/lanewise.js";
import { roundTo, ulpOf } from "../../../../reference/numerics/floats.js";
import {
  type Cause,
  type Cell,
  cellsOf,
  laneOf,
  Tainted,
  taint,
  untainted,
} from "../../../../reference/runtime/values.js";

type Operand = readonly Bounded[];

/** One lane of the result moves by each cell's error times its slope, and by at most `remainder` more. */
class Linearised {
  readonly slopes: number[] = [];
  readonly errors: Readonly<AffineForm>[] = [];
  /** How far it moves by the slopes, if no errors cancel. */
  reach = 0;

  constructor(public remainder = 0) {}

  add(slope: number, cell: Bounded): this {
    this.reach += Math.abs(slope) * maxErrorOf(cell);
    if (typeof cell !== "object") return this;
    this.slopes.push(slope);
    this.errors.push(errorOf(cell));
    return this;
  }

  addProduct(sign: number, a: Bounded, b: Bounded): this {
    this.remainder += maxErrorOf(a) * maxErrorOf(b);
    return this.add(sign * numberOf(b), a).add(sign * numberOf(a), b);
  }
}

type Linearise = (a: Operand, b: Operand, lane: number) => Linearised;

const numberOf = (cell: Bounded): number => laneOf(cell) as number;

const dot: Linearise = (a, b) => {
  const linear = new Linearised();
  for (let lane = 0; lane < a.length; lane++) linear.addProduct(1, a[lane], b[lane]);
  return linear;
};

const cross: Linearise = (a, b, lane) => {
  const j = (lane + 1) % 3;
  const k = (lane + 2) % 3;
  return new Linearised().addProduct(1, a[j], b[k]).addProduct(-1, a[k], b[j]);
};

function distance(a: Operand, b: Operand): Linearised {
  const difference = a.map((cell, lane) => numberOf(cell) - numberOf(b[lane]));
  const length = Math.hypot(...difference);
  const reach = Math.hypot(...a.map((cell, lane) => maxErrorOf(cell) + maxErrorOf(b[lane])));
  if (!(reach < length / 2)) return new Linearised(reach);
  const linear = new Linearised((reach * reach) / length);
  for (let lane = 0; lane < a.length; lane++)
    linear.add(difference[lane] / length, a[lane]).add(-difference[lane] / length, b[lane]);
  return linear;
}

const normalize: Linearise = (v, _, lane) => {
  const length = Math.hypot(...v.map(numberOf));
  const reach = Math.hypot(...v.map(maxErrorOf));
  if (!(reach < length / 4)) return new Linearised(reach === 0 ? 0 : 2);
  const unit = v.map((cell) => numberOf(cell) / length);
  const linear = new Linearised(4 * (reach / length) ** 2);
  for (let at = 0; at < v.length; at++) linear.add((Number(at === lane) - unit[lane] * unit[at]) / length, v[at]);
  return linear;
};

const GEOMETRIC: Readonly<Record<string, Linearise>> = {
  cross,
  distance,
  dot,
  length: (v) => distance(v, new Array(v.length).fill(0)),
  normalize,
};

/** What the lanes of all arguments have in common. */
interface Inherited {
  readonly cause: Cause;
  /** The allowance is in proportion to the result, or to the square of the largest argument, and those may be larger. */
  readonly scale: number;
}

function inheritedFrom(a: Operand, b: Operand): Inherited | undefined {
  const operands = [...a, ...b];
  const cause = widestCause(operands);
  if (!cause) return undefined;
  let error = 0;
  let size = 0;
  for (const cell of operands) {
    error = Math.max(error, maxErrorOf(cell));
    size = Math.max(size, Math.abs(numberOf(cell)));
  }
  const growth = error / size;
  return { cause, scale: growth < 0.25 ? 2 : Math.min((1 + growth) ** 2 * 2, 1e3) };
}

/** `value` is the lane in this run, and `deviation` how far a driver may be from it for the arguments of this run. */
function withInheritedError(
  { slopes, errors, reach, remainder }: Linearised,
  inherited: Inherited,
  value: number,
  deviation: number,
  how: FloatOperation,
): Cell {
  const error = weightedSum(slopes, errors);
  const carried = Math.min(Math.abs(error.shift) + error.radius, reach);
  const allowance = inherited.scale * deviation;
  const rest = remainder + allowance + (carried + remainder) * 2 ** -9 + ulpOf(Math.abs(value) + carried, how.type);
  if (!Number.isFinite(carried + rest)) return new Tainted(value, inherited.cause);
  const cause = carried + remainder > allowance ? inherited.cause : how.causes.at("accuracy", how.site);
  const low = roundTo(value - carried - rest, how.type);
  const high = roundTo(value + carried + rest, how.type);
  return fusable(between(value, cause, low, high, addError(error, rest)), cause, how);
}

function withOwnError(value: number, least: number, most: number, how: FloatOperation): Cell {
  if (Object.is(least, most)) return value;
  const own = how.causes.at("accuracy", how.site);
  return fusable(between(value, own, least, most), own, how);
}

function isBits(cell: Cell): cell is FloatBits {
  return cell instanceof FloatBits;
}

/** The lanes of the result that are known do not depend on those with no bound. */
function boundedLanes(cells: readonly Cell[]): Operand {
  return cells.every(isBounded) ? cells : cells.map((cell) => (isBounded(cell) ? cell : laneOf(cell)));
}

function ignore(): void {}

/** Undefined for a built-in that is not geometric. `name` is without `fast_`. */
export function geometricBounder(name: string, builtin: PureBuiltin): Bounder | undefined {
  const linearise = GEOMETRIC[name];
  if (!linearise) return undefined;
  return (args, how) => {
    const first = cellsOf(args[0]);
    const second = cellsOf(args[1] ?? first);
    const bits = first.find(isBits) ?? second.find(isBits);
    if (bits) return (value) => taint(value, bits.cause);
    const a = boundedLanes(first);
    const b = boundedLanes(second);
    const values = args.map(untainted);
    const extremes = extremesOf(how.floatMode, (model) => builtin.call(values, model, ignore));
    const inherited = inheritedFrom(a, b);
    return (cell, lane) => {
      const value = cell as number;
      if (Number.isNaN(value) || (linearise === cross && lane === 3)) return value;
      const { 0: least, 1: most } = rangeOfLane(extremes, lane);
      const bounded = inherited
        ? withInheritedError(linearise(a, b, lane), inherited, value, Math.max(value - least, most - value), how)
        : withOwnError(value, least, most, how);
      return withEitherZero(bounded, how);
    };
  };
}
