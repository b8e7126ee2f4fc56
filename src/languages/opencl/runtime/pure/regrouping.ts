import type { ScalarName } from "../../../../ir/types.js";
import { sumsExactly } from "../../../../reference/bounds/arithmetic.js";
import type { LaneFunction } from "../../../../reference/builtins/lanewise.js";
import { regroupedSumError } from "../../../../reference/compile/floats.js";

/** Under relaxed math, `mad` or `fma` is a step of a sum that may be made in any order. */
export function regroupable(type: ScalarName, multiplyAdd: LaneFunction<number, number>): LaneFunction<number, number> {
  return (x, y, z, context) => {
    const { model } = context;
    const value = multiplyAdd(x, y, z, context);
    if (!model.floatMode.relaxed || (sumsExactly(x) && sumsExactly(y) && sumsExactly(z))) return value;
    return model.within(value, regroupedSumError(x * y, z, value, type), type);
  };
}
