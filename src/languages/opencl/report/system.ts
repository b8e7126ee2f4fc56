import { basename } from "node:path";
import type { Side } from "../../../case/case.js";
import { candidateDrivers, expandEnvironment, installedDrivers } from "../../../device/local.js";
import type { OpenSide } from "../../../oracle/verdict-types.js";
import { code, joined } from "../../../report/document.js";
import type { SystemRow } from "../../../report/language-reports.js";

const COMPILER_LIBRARY = /llvm|clang/i;

export function describeSystem({ info, side }: OpenSide, host: readonly SystemRow[], here: string): SystemRow[] {
  const names = (texts: readonly string[]) => joined(texts.map(code));
  const libraries = [...new Set(info?.libraries.map((path) => basename(path)))].sort();
  const compilers = libraries.filter((name) => COMPILER_LIBRARY.test(name));
  const icds = icdsOf(side);
  return [
    ["Device", info && `${info.device} (${info.type}, ${info.addressBits}-bit${info.embedded ? ", embedded" : ""})`],
    ["Platform", info?.platform],
    ["OpenCL version", info?.version],
    ["Driver version", info?.driverVersion],
    ["LLVM", libraries.length > 0 && (compilers.length > 0 ? names(compilers) : "not loaded as a shared library")],
    ...host,
    [`Installed ICDs${here}`, icds.length > 0 && names(icds)],
    ["Loaded libraries", libraries.length > 0 && names(libraries)],
  ];
}

/** Each installable client driver's file, and the library that it names. */
function icdsOf(side: Side): string[] {
  const drivers = [...installedDrivers(), ...candidateDrivers(expandEnvironment(side))];
  const icds = drivers.flatMap(({ origin, library }) =>
    origin && library ? `${basename(origin)}: ${basename(library)}` : [],
  );
  return [...new Set(icds)];
}
