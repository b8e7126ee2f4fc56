// Override constants, which a Launch keeps as -DNAME=VALUE in its options.
import { joinOptions, preprocessorOptions } from "../build-options.js";
import { parseReal } from "../numbers.js";

/** NaN for a value that is no number. Where a name is given twice, the last value holds. */
export function constantsOf(options: string): Record<string, number> {
  const defined = preprocessorOptions(options).filter(({ flag }) => flag === "-D");
  return Object.fromEntries(
    defined.map(({ value: word }) => {
      const [name, value = "1"] = word.split(/=(.*)/s);
      return [name, constantFrom(value) ?? Number.NaN];
    }),
  );
}

export function constantFrom(written: string | number | boolean): number | undefined {
  const text = `${written}`.trim().toLowerCase();
  if (text === "true" || text === "false") return Number(text === "true");
  return parseReal(text.replace(/(?<=[\da-f])[iu]$/, ""));
}

export function optionsWith(constants: Readonly<Record<string, number>>, flags: string): string {
  const words = Object.entries(constants).map(([name, value]) => `-D${name}=${value}`);
  return `${joinOptions(words)} ${flags}`.trim();
}
