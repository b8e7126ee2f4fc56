// Operators and basic functions on single lanes. A formula that is written with them inherits their taint and bounds.
import type { BinaryOperator } from "../../../ir/tree.js";
import { numeric, type ScalarName } from "../../../ir/types.js";
import { addError, combined } from "../../../reference/bounds/affine.js";
import type { FloatOperation } from "../../../reference/bounds/arithmetic.js";
import { between, errorOf, highOf, Inexact, isBounded, lowOf, magnitudeOf } from "../../../reference/bounds/inexact.js";
import { pureCall } from "../../../reference/builtins/pure-calls.js";
import { operatorOf } from "../../../reference/compile/operators.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { roundTo, ulpOf } from "../../../reference/numerics/floats.js";
import type { Site } from "../../../reference/runtime/faults.js";
import type { Run } from "../../../reference/runtime/run.js";
import { type Cell, causeOf, laneOf, type Numbers, taint } from "../../../reference/runtime/values.js";
import { blankVector } from "../../../reference/vectors.js";
import { BASIC_FUNCTIONS, type BasicFunction, overloadOf } from "./basic-functions.js";

export type Vector = readonly Cell[];

export function fromCells(cells: Vector): Numbers {
  if (cells.length === 1) return cells[0];
  const vector = blankVector<Cell>(cells.length);
  for (let lane = 0; lane < cells.length; lane++) vector[lane] = cells[lane];
  return vector;
}

/** The operations of one expression on one scalar type. */
export class Arithmetic {
  run!: Run;
  readonly site: Site;
  readonly add = this.operator("+");
  readonly subtract = this.operator("-");
  readonly multiply = this.operator("*");
  readonly divide = this.operator("/");
  readonly less = this.operator("<");
  readonly and = this.operator("&");
  readonly or = this.operator("|");
  readonly xor = this.operator("^");
  readonly shiftLeft = this.operator("<<");
  private readonly functions: Partial<Record<BasicFunction, Builtin>> = {};
  private readonly others: Partial<Record<ScalarName, Arithmetic>> = {};

  constructor(
    private readonly siteOf: CallSite["site"],
    readonly type: ScalarName,
  ) {
    this.site = siteOf({ scalar: true });
  }

  /** Call it before the operations of each evaluation. */
  in(run: Run): this {
    this.run = run;
    return this;
  }

  /** The same expression's operations on another type. */
  on(type: ScalarName): Arithmetic {
    this.others[type] ??= new Arithmetic(this.siteOf, type);
    return this.others[type].in(this.run);
  }

  /** Undefined but in a bounds run. */
  get operation(): FloatOperation | undefined {
    const { causes, floatMode } = this.run.choices;
    return causes && { type: this.type, site: this.site, contracts: true, floatMode, causes };
  }

  call(name: BasicFunction, ...args: Cell[]): Cell {
    this.functions[name] ??= pureCall(
      { overload: overloadOf(name, this.type, args.length), site: this.siteOf },
      BASIC_FUNCTIONS,
    );
    return this.functions[name]?.(args, this.run) as Cell;
  }

  negate(x: Cell): Cell {
    return this.subtract(-0, x);
  }

  dot(a: Vector, b: Vector): Cell {
    let sum = this.multiply(a[0], b[0]);
    for (let lane = 1; lane < a.length; lane++) sum = this.add(sum, this.multiply(a[lane], b[lane]));
    return sum;
  }

  /** Where the condition may go either way, the bound holds both values. */
  select(no: Cell, yes: Cell, condition: Cell): Cell {
    const [picked, cause] = [laneOf(condition) ? yes : no, causeOf(condition)];
    if (!(cause && condition instanceof Inexact && isBounded(no) && isBounded(yes))) return taint(picked, cause);
    return between(laneOf(picked), cause, Math.min(lowOf(no), lowOf(yes)), Math.max(highOf(no), highOf(yes)));
  }

  /** The value with a further error of this size. */
  widened(cell: Cell, absolute: number): Cell {
    if (absolute === 0) return cell;
    const { type, site } = this;
    const { choices } = this.run;
    const value = laneOf(cell) as number;
    if (!choices.causes) return taint(choices.within(value, { absolute }, type), causeOf(cell));
    if (!isBounded(cell)) return cell;
    const error = addError(combined(1, errorOf(cell)), absolute + ulpOf(magnitudeOf(cell) + absolute, type));
    const cause = causeOf(cell) ?? choices.causes.at("accuracy", site);
    return between(value, cause, roundTo(lowOf(cell) - absolute, type), roundTo(highOf(cell) + absolute, type), error);
  }

  /** The result of a formula, with its bound, but with the value that is nearest to the exact one. A sample keeps its own. */
  centred(cell: Cell, exact: number): Cell {
    const { choices } = this.run;
    const value = roundTo(exact, this.type);
    if (!Number.isFinite(value) || !(choices.isUsual || choices.causes)) return cell;
    if (!choices.causes || !isBounded(cell)) return taint(value, causeOf(cell));
    const error = combined(1, errorOf(cell));
    error.shift += Number(laneOf(cell)) - value;
    return between(value, causeOf(cell) ?? choices.causes.at("accuracy", this.site), lowOf(cell), highOf(cell), error);
  }

  private operator(symbol: BinaryOperator): (a: Cell, b: Cell) => Cell {
    let operate: ReturnType<typeof operatorOf> | undefined;
    return (a, b) => {
      operate ??= operatorOf(symbol, numeric(this.type), this.site);
      return operate(a, b, this.run) as Cell;
    };
  }
}
