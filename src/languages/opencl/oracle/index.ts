import { requiredGroupSize } from "../../../case/signature.js";
import type { Dialect } from "../../../ir/analysis.js";
import { splitTokens } from "../../../ir/tokens.js";
import type { Node } from "../../../ir/tree.js";
import { nodesOf } from "../../../ir/walk.js";
import { kernelDefinitionOf, reachableNodes } from "../../../oracle/inspect-kernel.js";
import type { LanguageChecks } from "../../../oracle/language-checks.js";
import type { ParsedLaunch } from "../../../oracle/verdict-types.js";
import { stringValue } from "../literals.js";
import { allowedFailure, unmetNeed } from "./allowed-failures.js";
import { checkWithClang, Oclgrind } from "./external-checks.js";
import { missingFeature } from "./optional-features.js";
import { predefinedMacros } from "./predefined-macros.js";

/** The least that a full-profile device must be able to print in one launch. */
const PRINTF_BUFFER_BYTES = 1 << 20;
const OBSERVES_GROUP = /^get_(\w*local_\w+|group_id|num_groups)$|(work|sub)_group|barrier/;
const DOUBLE_LITERAL = /^((?=\.?\d)(?!0x)[\d.]*[.e][-+\d.e]*|0x[\da-f.]*p[-+]?\d+)l?$/i;

export const checks: LanguageChecks = {
  unoptimizedOption: "-cl-opt-disable",
  strictOption: "-cl-fp32-correctly-rounded-divide-sqrt",
  trivialLaunch: (value) => ({
    source: `kernel void k(global int *out) { *out = ${value}; }\n`,
    file: "trivial.cl",
    kernel: "k",
    options: "",
    global: [1],
    args: [{ kind: "buffer", type: "int", data: new Uint8Array(4) }],
  }),
  keepsSignedZeros: (options) => !/-cl-(no-signed-zeros|unsafe-math-optimizations|fast-relaxed-math)/.test(options),
  printedTextMode: (parsed, stdout) =>
    stdout.length >= PRINTF_BUFFER_BYTES ? "free" : stdout && sharesLines(parsed) ? "pieces" : "lines",
  usesSubGroups: (parsed) =>
    reachableNodes(parsed).some((node) => node.kind === "Call" && /sub_group/.test(node.callee)),
  groupSizeDependence,
  predefinedMacros,
  dialectDifference,
  missingFeature: (parsed, info) => missingFeature(parsed.analysis, reachableNodes(parsed), info),
  unmetNeed,
  allowedFailure,
  checkWithCompiler: checkWithClang,
  createSimulator: (options) => new Oclgrind(options),
};

function sharesLines({ launch, analysis }: ParsedLaunch): boolean {
  if (launch.global.every((size) => size === 1)) return false;
  return nodesOf(analysis.program).some((node) => {
    const format = node.kind === "Call" && node.callee === "printf" ? node.args.at(0) : undefined;
    return format !== undefined && !(format.kind === "String" && stringValue(format.text).endsWith("\n"));
  });
}

function groupSizeDependence(parsed: ParsedLaunch) {
  const { analysis, launch } = parsed;
  const entry = kernelDefinitionOf(parsed);
  if (!entry || requiredGroupSize(entry, analysis)) return "certain";
  const mayObserve = (node: Node) =>
    node.kind.startsWith("Opaque") ||
    (node.kind === "Variable" && analysis.storageOf(node)?.space === "local") ||
    (node.kind === "Call" && OBSERVES_GROUP.test(node.callee));
  const hasLocalArgument = launch.args.some(({ kind }) => kind === "local");
  return hasLocalArgument || reachableNodes(parsed).some(mayObserve) ? "possible" : "none";
}

function dialectDifference({ text, analysis: { dialect } }: ParsedLaunch, other: Dialect): string | undefined {
  const literal = splitTokens(text).find((token) => DOUBLE_LITERAL.test(token.text));
  const [bits, otherBits] = [dialect.addressBits, other.addressBits];
  if (literal && dialect.doubleLiterals !== other.doubleLiterals) return `${literal.text} is a double on only one`;
  if (bits !== otherBits) return `they have ${bits} and ${otherBits} address bits`;
  return dialect.version === other.version ? undefined : "they compile different versions of OpenCL C";
}
