// How the errors of their arguments pass through the geometric built-ins.
import type { ScalarName } from "../../../../ir/types.js";
import type { FloatMode } from "../../../../reference/numerics/error-model.js";
import { formatOf, ulpOf } from "../../../../reference/numerics/floats.js";
import { epsilonOf } from "../pure/geometric.js";

/** Above the allowance of `length`, `distance` and `normalize`, but for their `fast_` forms. */
const MOST_DENORMAL_ULPS = 32;

/** For each lane of all arguments in a row: its value in this run, and how far a driver's may be from that. */
export class Operands {
  readonly values: Float64Array;
  readonly errors: Float64Array;
  /** How far a flush may move it, which its affine form does not show. */
  readonly flushErrors: Float64Array;
  /** After `linearise`, the result moves by each error times its slope, and by at most `remainder` more. */
  readonly slopes: Float64Array;
  remainder = NaN;
  /** How far it moves by the slopes, if no errors cancel. */
  reach = NaN;
  private flushed = NaN;
  /** The roundings in the allowance of `dot` and `cross`. Zero for the others. */
  private readonly steps: number;
  private readonly method: (lane: number) => void;

  /** `name` is one that `isGeometric`. */
  constructor(
    name: string,
    private readonly lanes: number,
    count: number,
    private readonly floatMode: FloatMode,
  ) {
    [this.values, this.errors, this.flushErrors, this.slopes] = [0, 1, 2, 3].map(() => new Float64Array(lanes * count));
    const { cross, dot, normalize, distance } = this;
    this.method = { cross, dot, normalize }[name.replace("fast_", "")] ?? distance;
    this.steps = { cross: 3, dot: 2 * lanes - 1 }[name] ?? 0;
  }

  /** For one lane of the result. */
  linearise(lane: number): void {
    const { slopes } = this;
    for (let at = 0; at < slopes.length; at++) slopes[at] = 0;
    this.reach = this.remainder = this.flushed = 0;
    this.method(lane);
    this.remainder += this.flushed;
  }

  /**
   * The allowance for a driver's arguments, from that for the values of this run. It is in proportion to the result, or
   * to the square of the largest argument, and (x + e)² is at most 2x² + 2e².
   */
  allowanceFrom(own: number, type: ScalarName): number {
    const { values, errors } = this;
    let error = 0;
    let size = 0;
    for (let at = 0; at < values.length; at++) {
      if (errors[at] > error) error = errors[at];
      if (Math.abs(values[at]) > size) size = Math.abs(values[at]);
    }
    // Zeros of either sign have no size and no error.
    const growth = error && error / size;
    if (growth < 0.25 && own > 0) return 2 * own;
    // A result of zero may be prescribed, but the denormals beside it are not.
    const scaled = own === 0 ? MOST_DENORMAL_ULPS * ulpOf(0, type) : Math.min((1 + growth) ** 2 * 2, 1e3) * own;
    return scaled + 2 * this.steps * epsilonOf(type) * error * error;
  }

  /** The error of the linearised lane beyond the `carried` one. `allowance` is how far the built-in itself may be off. */
  ownError(value: number, carried: number, allowance: number, type: ScalarName): number {
    const { remainder, reach } = this;
    // A step may overflow, although the errors cancel in the result.
    if (reach + remainder > formatOf(type).max) return Infinity;
    const share = type === "half" ? 2 ** -6 : 2 ** -9;
    return remainder + allowance + (carried + remainder) * share + ulpOf(Math.abs(value) + carried, type);
  }

  private add(slope: number, at: number): void {
    this.slopes[at] = slope;
    this.reach += Math.abs(slope) * this.errors[at];
    this.flushed += Math.abs(slope) * this.flushErrors[at];
  }

  private addProduct(sign: number, i: number, j: number): void {
    const { values, errors } = this;
    this.remainder += errors[i] * errors[j];
    this.add(sign * values[j], i);
    this.add(sign * values[i], j);
  }

  private dot(): void {
    for (let lane = 0; lane < this.lanes; lane++) this.addProduct(1, lane, this.lanes + lane);
  }

  private cross(lane: number): void {
    const j = (lane + 1) % 3;
    const k = (lane + 2) % 3;
    this.addProduct(1, j, this.lanes + k);
    this.addProduct(-1, k, this.lanes + j);
  }

  /** With one argument, it is the length. */
  private distance(): void {
    const { values, errors, lanes } = this;
    const length = this.norm(values, -1);
    const reach = this.norm(errors, 1);
    this.remainder = reach < length / 2 ? reach * (reach / length) : reach;
    for (let lane = 0; reach < length / 2 && lane < lanes; lane++) {
      const slope = this.joined(values, lane, -1) / length;
      this.add(slope, lane);
      if (values.length > lanes) this.add(-slope, lanes + lane);
    }
  }

  private normalize(lane: number): void {
    const { values, errors, lanes } = this;
    const length = this.norm(values, 0);
    const reach = this.norm(errors, 0);
    this.remainder = reach < length / 4 ? 4 * (reach / length) ** 2 : reach === 0 ? 0 : 2;
    // Relaxed math may leave out the test for a vector of zeros.
    if (this.floatMode.relaxed && values.every((value, at) => Math.abs(value) <= errors[at])) this.remainder = Infinity;
    for (let at = 0; reach < length / 4 && at < lanes; at++)
      this.add((Number(at === lane) - (values[lane] / length) * (values[at] / length)) / length, at);
  }

  /** A lane of the first argument, plus that of any second one times `sign`. */
  private joined(numbers: Float64Array, lane: number, sign: number): number {
    if (lane >= this.lanes) return 0;
    return numbers.length > this.lanes ? numbers[lane] + sign * numbers[this.lanes + lane] : numbers[lane];
  }

  private norm(numbers: Float64Array, sign: number): number {
    const at = (lane: number): number => this.joined(numbers, lane, sign);
    return Math.hypot(at(0), at(1), at(2), at(3));
  }
}

export function isGeometric(name: string): boolean {
  return /^(fast_)?(cross|distance|dot|length|normalize)$/.test(name);
}
