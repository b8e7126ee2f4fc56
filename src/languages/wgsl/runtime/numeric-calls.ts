// Calls of the built-ins that take and give scalars and vectors.
import type { Overload } from "../../../ir/analysis.js";
import type { Numeric } from "../../../ir/types.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { type Cell, cellsOf, type Numbers, type RuntimeValue } from "../../../reference/runtime/values.js";
import { blankVector, laneAt } from "../../../reference/vectors.js";
import { Arithmetic, fromCells } from "./arithmetic.js";
import { isBasic } from "./basic-functions.js";
import { LANE_FORMULAS, type LaneFormula, VECTOR_FORMULAS, type VectorFormula } from "./formulas.js";
import { bitcast, PACKING } from "./packing.js";

const BY_LANE = new Map(Object.entries(LANE_FORMULAS));
const BY_VECTOR = new Map(Object.entries({ ...VECTOR_FORMULAS, ...PACKING }));

export function numericFor({ overload, site }: CallSite): Builtin | undefined {
  const { name, params, result } = overload;
  const [first] = params;
  if (first?.kind !== "numeric" || result.kind !== "numeric") return undefined;
  const math = new Arithmetic(site, first.element);
  const whole = vectorFormulaOf(overload);
  if (whole) return (args, run) => fromCells(whole(math.in(run), ...(args as Numbers[]).map(cellsOf)));
  const basic: LaneFormula | undefined = isBasic(name, first.element)
    ? (m, ...args) => m.call(name, ...args)
    : undefined;
  const formula = BY_LANE.get(name) ?? basic;
  return formula && ((args, run) => laneByLane(math.in(run), formula, args, result.lanes));
}

function vectorFormulaOf({ name, params, result }: Overload): VectorFormula | undefined {
  return name === "bitcast" ? bitcast(params[0] as Numeric, result as Numeric) : BY_VECTOR.get(name);
}

/** A scalar argument stands for itself in every lane. */
export function laneByLane(m: Arithmetic, formula: LaneFormula, args: readonly RuntimeValue[], lanes: number): Numbers {
  if (lanes === 1) return formula(m, ...(args as Cell[]));
  const cells = blankVector<Cell>(lanes);
  for (let lane = 0; lane < lanes; lane++) cells[lane] = formula(m, ...args.map((arg) => laneAt(arg as Numbers, lane)));
  return cells;
}
