// The operators on one integer lane.
import { ON_INTEGERS } from "../../ir/operators.js";
import type { ArithmeticOperator } from "../../ir/tree.js";
import type { Lane, ScalarName } from "../../ir/types.js";
import { INTEGERS, wrapperOf } from "../numerics/convert.js";
import { quoteSite, type Site } from "../runtime/faults.js";
import type { Run } from "../runtime/run.js";
import { type Cell, taint } from "../runtime/values.js";

export type LaneOperator<Operand = Lane> = (a: Operand, b: Operand, run: Run) => Cell;
type Exact<T> = Readonly<Record<ArithmeticOperator, (a: T, b: T) => T>>;

/** Results before they wrap. A product of numbers may have lost low bits, but then it does not fit anyway. */
const NARROW: Exact<number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => (a < 0 ? a >> b : a >>> b),
};

/** The commonest operators, each in one step. */
const UINT: Partial<Exact<number>> = {
  "+": (a, b) => (a + b) >>> 0,
  "-": (a, b) => (a - b) >>> 0,
  "*": (a, b) => Math.imul(a, b) >>> 0,
  "&": (a, b) => (a & b) >>> 0,
  "|": (a, b) => (a | b) >>> 0,
  "^": (a, b) => (a ^ b) >>> 0,
};

/** The count of a shift has the type of the value shifted. */
export function integerOperator(operator: ArithmeticOperator, element: ScalarName, site: Site): LaneOperator {
  const { bits, signed, min, max } = INTEGERS[element];
  const wrap = wrapperOf(element);
  const exact = (bits === 64 ? ON_INTEGERS : NARROW)[operator] as (a: Lane, b: Lane) => Lane;
  const shown = (a: Lane, b: Lane): string => `${quoteSite(site)} is ${a} ${operator} ${b}`;
  const overflow: LaneOperator = (a, b, run) => {
    if (!run.options.rules.signedOverflowWraps)
      run.raise("signed-overflow", site, () => `${shown(a, b)}, which does not fit ${element}`);
    if (bits < 64) return wrap(operator === "*" ? Math.imul(a as number, b as number) : exact(a, b));
    return wrap(ON_INTEGERS[operator](BigInt(a), BigInt(b)));
  };
  switch (operator) {
    case "<<":
    case ">>":
      if (bits === 64) return (a, b) => wrap(exact(a, (b as bigint) & 63n));
      return (a, b) => wrap(exact(a, (b as number) & (bits - 1)));
    case "/":
    case "%":
      return (a, b, run) => {
        const divisor = Number(b);
        if (divisor !== 0 && !(divisor === -1 && a === min)) return wrap(exact(a, b));
        if (run.options.rules.divisionIsTotal) return operator === "/" ? a : wrap(0);
        return taint(wrap(0), run.unspecified("division-by-zero", site, `${shown(a, b)}, which has no value`));
      };
    case "+":
    case "-":
    case "*":
      if (!signed) break;
      return (a, b, run) => {
        const result = exact(a, b);
        if (result >= min && result <= max) return typeof result === "number" ? result | 0 : result;
        return overflow(a, b, run);
      };
  }
  return (element === "uint" && (UINT[operator] as LaneOperator | undefined)) || ((a, b) => wrap(exact(a, b)));
}
