import { constantsOf } from "../../case/shader/constants.js";
import type { Dialect } from "../../ir/analysis.js";

/** The `-DNAME=VALUE` words of the options give the values of `override` constants. */
export function dialectOf(options: string): Dialect {
  return { version: 100, addressBits: 32, doubleLiterals: true, overrides: constantsOf(options) };
}
