import { InputError } from "../errors.js";
import type { Place } from "./tree.js";

/** Bounds on a program, which keep the time, memory and stack of every later step in hand. */
export const LIMITS = {
  "source size": { most: 32_000_000, unit: "characters, counting each #include", remedy: "Pass big tables in buffers" },
  "include depth": { most: 200, unit: "files", remedy: "Give a header that includes itself an include guard" },
  "include count": { most: 20_000, unit: "inclusions", remedy: "Give the headers include guards" },
  "macro depth": { most: 400, unit: "macros within macros", remedy: "Expand some of them by hand" },
  "macro expansion": { most: 10_000_000, unit: "steps", remedy: "Use a loop or a function in place of the macro" },
  "program size": { most: 2_000_000, unit: "tokens after preprocessing", remedy: "Leave out unused code" },
  nesting: { most: 1000, unit: "levels of brackets, statements and operators", remedy: "Split this into parts" },
} as const;

export function enforce(name: keyof typeof LIMITS, amount: number, at: Place): void {
  if (amount > LIMITS[name].most) throw limitError(name, at);
}

export function limitError(name: keyof typeof LIMITS, at: Place): InputError {
  const { most, unit, remedy } = LIMITS[name];
  return errorAt(at, `over the ${name} limit of ${most.toLocaleString("en")} ${unit}. ${remedy}.`);
}

export function errorAt(at: Place | undefined, message: string): InputError {
  return new InputError(at ? `${at.file}:${at.line}: ${message}` : message);
}
