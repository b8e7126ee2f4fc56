import { preprocessorOptions } from "../../case/build-options.js";
import type { Dialect } from "../../ir/analysis.js";

/** The `-DNAME=VALUE` words of the options give the values of `override` constants. */
export function dialectOf(options: string): Dialect {
  const definitions = preprocessorOptions(options).filter(({ flag }) => flag === "-D");
  const overrides = definitions.map(({ value: definition }) => {
    const [name, value = "1"] = definition.split("=");
    return [name, value === "true" ? 1 : value === "false" ? 0 : Number(value || Number.NaN)];
  });
  return { version: 100, addressBits: 32, doubleLiterals: true, overrides: Object.fromEntries(overrides) };
}
