import { isDeepStrictEqual } from "node:util";
import type { Analysis, Dialect } from "./analysis.js";
import type { Program } from "./tree.js";

type Analyse = (program: Program, dialect: Dialect) => Analysis;

/** A reduction asks several times for each candidate's types. It keeps old trees, so these must not keep theirs. */
export function remembering(analyse: Analyse): Analyse {
  const known = new WeakMap<Program, WeakRef<Analysis>>();
  return (program, dialect) => {
    const earlier = known.get(program)?.deref();
    if (earlier && isDeepStrictEqual(earlier.dialect, dialect)) return earlier;
    const analysis = analyse(program, dialect);
    known.set(program, new WeakRef(analysis));
    return analysis;
  };
}

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && /call stack/.test(error.message);
}
