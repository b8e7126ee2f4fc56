import type { LanguageChecks } from "../../../oracle/language-checks.js";
import { allowedFailure, missingFeature, unmetNeed } from "./allowed-failures.js";
import { refusalMessage } from "./refusal-message.js";

const NOTHING = async () => undefined;

/** WGSL has no macros, no printing and no unoptimized build, and no outside tool finds its faults. */
export const checks: LanguageChecks = {
  unoptimizedOption: "",
  strictOption: "",
  trivialLaunch: (value) => ({
    source: `@group(0) @binding(0) var<storage, read_write> out: i32;\n@compute @workgroup_size(1) fn k() { out = ${value}; }\n`,
    file: "trivial.wgsl",
    kernel: "k",
    options: "",
    global: [1],
    args: [
      { kind: "buffer", type: "int", data: new Uint8Array(4), binding: { group: 0, binding: 0, type: "storage" } },
    ],
  }),
  refusalMessage,
  keepsSignedZeros: () => false,
  printedTextMode: () => "free",
  usesSubGroups: () => false,
  groupSizeDependence: () => "certain",
  predefinedMacros: NOTHING,
  dialectDifference: ({ analysis: { dialect } }, other) =>
    JSON.stringify(dialect.overrides) === JSON.stringify(other.overrides)
      ? undefined
      : "they give an override different values",
  missingFeature,
  unmetNeed,
  allowedFailure,
  checkWithCompiler: NOTHING,
  createSimulator: () => ({ warm() {}, check: NOTHING, close: NOTHING }),
};
