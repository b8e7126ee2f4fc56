// How the errors of their arguments pass through the geometric built-ins.
import type { ScalarName } from "../../../../ir/types.js";
import { type AffineForm, addError, NO_ERROR, weightedSum } from "../../../../reference/bounds/affine.js";
import { roundTo, ulpOf } from "../../../../reference/numerics/floats.js";

/** For each lane of an argument: its value in this run, how far a driver's may be from that, and the form of that. */
export interface Operand {
  readonly values: readonly number[];
  readonly errors: readonly number[];
  readonly forms: readonly Readonly<AffineForm>[];
}

const MOST_OPERANDS = 8;

/** One lane of the result moves by each error times its slope, and by at most `remainder` more. */
class Linearised {
  readonly slopes = new Float64Array(MOST_OPERANDS);
  readonly forms = Array.from(this.slopes, () => NO_ERROR);
  count = 0;
  /** How far it moves by the slopes, if no errors cancel. */
  reach = NaN;
  remainder = NaN;

  start(remainder = 0): this {
    this.count = this.reach = 0;
    this.remainder = remainder;
    return this;
  }

  add(slope: number, { errors, forms }: Operand, lane: number): this {
    this.reach += Math.abs(slope) * errors[lane];
    if (forms[lane] === NO_ERROR) return this;
    this.slopes[this.count] = slope;
    this.forms[this.count++] = forms[lane];
    return this;
  }

  addProduct(sign: number, a: Operand, i: number, b: Operand, j: number): this {
    this.remainder += a.errors[i] * b.errors[j];
    return this.add(sign * b.values[j], a, i).add(sign * a.values[i], b, j);
  }
}

const LINEAR = new Linearised();

/** Its result holds until the next call. */
export type Linearise = (a: Operand, b: Operand, lane: number) => Linearised;

const dot: Linearise = (a, b) => {
  const linear = LINEAR.start();
  for (let lane = 0; lane < a.values.length; lane++) linear.addProduct(1, a, lane, b, lane);
  return linear;
};

const cross: Linearise = (a, b, lane) => {
  const j = (lane + 1) % 3;
  const k = (lane + 2) % 3;
  return LINEAR.start().addProduct(1, a, j, b, k).addProduct(-1, a, k, b, j);
};

function distance(a: Operand, b?: Operand): Linearised {
  const difference = b ? a.values.map((value, lane) => value - b.values[lane]) : a.values;
  const length = Math.hypot(...difference);
  const reach = Math.hypot(...(b ? a.errors.map((error, lane) => error + b.errors[lane]) : a.errors));
  if (!(reach < length / 2)) return LINEAR.start(reach);
  const linear = LINEAR.start((reach * reach) / length);
  for (let lane = 0; lane < difference.length; lane++) {
    linear.add(difference[lane] / length, a, lane);
    if (b) linear.add(-difference[lane] / length, b, lane);
  }
  return linear;
}

const normalize: Linearise = (v, _, lane) => {
  const { values } = v;
  const length = Math.hypot(...values);
  const reach = Math.hypot(...v.errors);
  if (!(reach < length / 4)) return LINEAR.start(reach === 0 ? 0 : 2);
  const linear = LINEAR.start(4 * (reach / length) ** 2);
  for (let at = 0; at < values.length; at++)
    linear.add((Number(at === lane) - (values[lane] / length) * (values[at] / length)) / length, v, at);
  return linear;
};

/** By names without `fast_`. */
export const LINEARISERS: Readonly<Record<string, Linearise | undefined>> = {
  cross,
  distance,
  dot,
  length: (v) => distance(v),
  normalize,
};

/** The allowance is in proportion to the result, or to the square of the largest argument, and those may be larger. */
export function allowanceScale(a: Operand, b: Operand): number {
  let error = 0;
  let size = 0;
  for (let lane = 0; lane < a.values.length; lane++) {
    error = Math.max(error, a.errors[lane], b.errors[lane]);
    size = Math.max(size, Math.abs(a.values[lane]), Math.abs(b.values[lane]));
  }
  const growth = error / size;
  return growth < 0.25 ? 2 : Math.min((1 + growth) ** 2 * 2, 1e3);
}

interface LaneBound {
  readonly low: number;
  readonly high: number;
  readonly form: AffineForm | undefined;
  /** Whether more of the error comes from the arguments than from the built-in. */
  readonly isInherited: boolean;
}

/** `value` is the lane in this run, and `allowance` how far the built-in itself may be off. */
export function laneBound(
  linear: Linearised,
  value: number,
  allowance: number,
  type: ScalarName,
  hasForms: boolean,
): LaneBound {
  const { slopes, forms, count, reach, remainder } = linear;
  const form = hasForms ? weightedSum(slopes, forms, count) : undefined;
  const carried = form ? Math.min(Math.abs(form.shift) + form.radius, reach) : reach;
  const rest = remainder + allowance + (carried + remainder) * 2 ** -9 + ulpOf(Math.abs(value) + carried, type);
  return {
    low: roundTo(value - carried - rest, type),
    high: roundTo(value + carried + rest, type),
    form: form && addError(form, rest),
    isInherited: carried + remainder > allowance,
  };
}
