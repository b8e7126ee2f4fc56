import { firstError, normalizedError } from "../../../oracle/build-log.js";

/** naga's validator first names the function and the expression. The cause ends its last note, or its last line. */
const CAUSE = /^\s*= (.+)$|is invalid: ((?:(?!is invalid: ).)+)$/gm;
/** How naga prints a type or a handle, such as `Some([3])`. */
const DETAILS = /\b\w+\((?:[^()]|\([^()]*\))*\)|\bNone\b|\[\d+\]|\{.*\}/g;

/** What tells one refusal from another, without the places, names and types that change as a shader shrinks. */
export function refusalMessage(log: string): string {
  const cause = log.includes("Shader validation error") ? [...log.matchAll(CAUSE)].at(-1) : undefined;
  return normalizedError((cause?.[1] ?? cause?.[2] ?? firstError(log)).replace(DETAILS, "_"));
}
