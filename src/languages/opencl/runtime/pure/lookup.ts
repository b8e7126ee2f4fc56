// Finds the implementation of a built-in that touches no memory.
import type { Overload } from "../../../../ir/analysis.js";
import { isFloat, type Lane } from "../../../../ir/types.js";
import { asType } from "../../../../reference/builtins/bits.js";
import {
  type Binding,
  bindingOf,
  floatwise,
  lanewise,
  type Maker,
  type PureBuiltin,
} from "../../../../reference/builtins/lanewise.js";
import { converterOf, fitsInteger } from "../../../../reference/numerics/convert.js";
import type { Rounding } from "../../../../reference/numerics/floats.js";
import { GEOMETRIC_BUILTINS } from "./geometric.js";
import { INTEGER_BUILTINS } from "./integer.js";
import { MATH_BUILTINS } from "./math.js";
import { RELATIONAL_BUILTINS } from "./relational.js";
import { ROUNDED_BUILTINS } from "./transcendental.js";

const COMMON = { ...MATH_BUILTINS, ...ROUNDED_BUILTINS, ...GEOMETRIC_BUILTINS, ...RELATIONAL_BUILTINS };
const ON_FLOATS = new Map(Object.entries(COMMON));
const ON_INTEGERS = new Map(Object.entries({ ...RELATIONAL_BUILTINS, ...INTEGER_BUILTINS, nan: MATH_BUILTINS.nan }));

function conversion(binding: Binding): PureBuiltin {
  const { name, type, params, result } = binding;
  const saturate = name.includes("_sat");
  const rounding = /rt[ezpn]$/.exec(name)?.[0] as Rounding | undefined;
  const convert = converterOf(type, result.element, { rounding, saturate });
  if (!isFloat(params[0])) return lanewise<Lane>(binding, convert);
  if (saturate || isFloat(result)) return floatwise(binding, convert);
  return floatwise(binding, (x, _y, _z, { model, lane }) => {
    if (!fitsInteger(x, result.element, rounding)) {
      model.unspecified("conversion-range", lane, `${name}(${x}) is outside the range of ${result.element}`);
    }
    return convert(x);
  });
}

function makerOf({ name, params: [first] }: Overload): Maker | undefined {
  if (first?.kind !== "numeric") return undefined;
  if (name.startsWith("convert_")) return conversion;
  if (name.startsWith("as_")) return asType;
  return (isFloat(first) ? ON_FLOATS : ON_INTEGERS).get(name);
}

export function pureBuiltin(overload: Overload): PureBuiltin | undefined {
  return makerOf(overload)?.(bindingOf(overload));
}
