// Finds the values of the macros that a driver predefines, for those names that a source depends on.
import type { Launch } from "../case/case.js";
import { probeMacros } from "../device/macros.js";
import { InputError } from "../errors.js";
import { withoutPreprocessorOptions } from "../language/options.js";
import { readProgram } from "../language/read.js";
import { addOptions } from "./semantics.js";
import type { Bench } from "./sides.js";

/** Reserved names, those of extensions and versions, and the few others that drivers are known to define. */
const MAY_BE_PREDEFINED = /^(_|cl(es)?_|CL_|CLK_|FP_FAST_|(DBL|HALF)_|POCL_|LLVM_|NV_|AMD_)/;
const GUARD = /^[ \t]*#[ \t]*(?:ifndef[ \t]+|if[ \t]+!\s*defined[ \t(]*)(\w+).*\s*#[ \t]*define[ \t]+\1\b(?:[ \t]+1)?[ \t]*\r?$/gm;
const CONDITION = /^[ \t]*#[ \t]*(?:el)?if.*/gm;

/** Undefined if the source depends on none, which costs no build. */
export async function macrosOf(bench: Bench, launch: Launch): Promise<ReadonlyMap<string, string> | undefined> {
  if (bench.isReference) return undefined;
  const asked = new Set<string>();
  let macros: Map<string, string> | undefined;
  // The answers may lead into branches that ask for more.
  for (;;) {
    const options = addOptions(launch.options, bench.side.options);
    const names = namesIn({ ...launch, options }, macros).filter((name) => !asked.has(name));
    if (names.length === 0) return macros;
    for (const name of names) asked.add(name);
    macros = new Map([...(macros ?? []), ...(await probeMacros(bench, names, withoutPreprocessorOptions(launch.options)))]);
  }
}

function namesIn(launch: Launch, macros?: ReadonlyMap<string, string>): string[] {
  const { consulted, files } = consult(launch, macros);
  const guards = new Set([...files.values()].flatMap((text) => [...text.matchAll(GUARD)].map(([, name]) => name)));
  return [...consulted].filter((name) => MAY_BE_PREDEFINED.test(name) && !guards.has(name));
}

function consult(launch: Launch, macros?: ReadonlyMap<string, string>) {
  try {
    return readProgram(launch, macros);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // An #error may only be reached for want of the driver's macros. If not, the next reading throws it again.
    const consulted = new Set(launch.source.match(CONDITION)?.join(" ").match(/\w+/g));
    return { consulted, files: new Map([[launch.file, launch.source]]) };
  }
}
