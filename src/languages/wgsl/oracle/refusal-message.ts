import { normalizedError } from "../../../oracle/build-log.js";

/** The lines in which naga says what is wrong: its first line names only the function. */
const CAUSE = /^\s*= (?:note: )?(.+)$/gm;

/** What tells one refusal from another, without the places, names and types that change as a shader shrinks. */
export function refusalMessage(log: string): string {
  const causes = [...log.matchAll(CAUSE)].map(([, cause]) => cause);
  const lines = log.split("\n").filter((line) => /error: \S/i.test(line));
  const last = causes.at(-1) ?? lines.at(0) ?? log;
  return normalizedError(last.replace(/\b\w+\((?:[^()]|\([^()]*\))*\)|\bNone\b|\[\d+\]|\{.*\}/g, "_"));
}
