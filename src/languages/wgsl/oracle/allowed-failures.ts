// Tells an implementation that wrongly fails on a shader from one that never promised to run it.
import { textureFormatOf } from "../../../case/texture-formats.js";
import type { Outcome } from "../../../device/device.js";
import { kernelDefinitionOf } from "../../../oracle/inspect-kernel.js";
import type { ParsedLaunch, SideInfo } from "../../../oracle/verdict-types.js";
import { featuresOf, languageExtensionsOf } from "../extensions.js";
import { exceededDeviceLimit } from "./limits.js";

/** The shortest of the systems' limits on one dispatch: that of Windows. */
const WATCHDOG_SECONDS = 2;
/** An implementation that has no such feature says so in these words. */
const NOT_OFFERED =
  /not (yet )?(support|implemented)|unsupported|unimplemented|requires? .*(feature|extension|capabilit)|compatibility mode|GPUTextureFormat/i;

/** A WebGPU feature that an `enable` directive needs and the device does not report. */
export function missingFeature({ analysis }: ParsedLaunch, info?: SideInfo): string | undefined {
  const missing = featuresOf(analysis).find((feature) => !info?.extensions.includes(feature));
  return missing && `it does not offer the feature ${missing}`;
}

/** It excuses only a refusal: an implementation that accepts the shader must run it rightly. */
function missingExtension({ analysis }: ParsedLaunch, info?: SideInfo): string | undefined {
  const missing = languageExtensionsOf(analysis).find((name) => !info?.extensions.includes(name));
  return missing && `it does not offer the language extension ${missing}`;
}

/** Which sampler meets which texture is left to the implementation's message. */
function unfilterable({ launch: { args } }: ParsedLaunch, log: string, info?: SideInfo): string | undefined {
  if (!/filter/i.test(log) || !args.some((one) => one.kind === "sampler" && one.filter === "linear")) return undefined;
  const pattern = info?.extensions.includes("float32-filterable") ? /int$|^depth/ : /int$|^depth|32float$/;
  const formats = args.flatMap((one) => (one.kind === "image" && !one.access && textureFormatOf(one)) || []);
  const format = formats.find((name) => pattern.test(name));
  return format && `a linear sampler cannot filter its ${format} textures`;
}

export function unmetNeed(outcome: Outcome, parsed: ParsedLaunch, info?: SideInfo): string | undefined {
  if (outcome.status !== "refused") return undefined;
  return (
    missingFeature(parsed, info) ??
    missingExtension(parsed, info) ??
    (info?.limits && exceededDeviceLimit(parsed, info.limits))
  );
}

export function allowedFailure(outcome: Outcome, parsed: ParsedLaunch, info?: SideInfo): string | undefined {
  if (outcome.status !== "refused") return undefined;
  const kernel = kernelDefinitionOf(parsed);
  const problems = [...parsed.analysis.problems, ...((kernel && parsed.analysis.pipelineErrorsOf?.(kernel)) ?? [])];
  const error = problems.find(({ severity }) => severity === "error");
  if (error) return `the shader is not valid (${error.message})`;
  if (outcome.error === "GPUOutOfMemoryError") return "it has too little memory";
  if (outcome.error === "GPUDeviceLost" && info?.type === "gpu" && (outcome.seconds?.run ?? 0) >= WATCHDOG_SECONDS)
    return "the system resets a GPU that is busy for so long";
  if (problems.some(({ code }) => code === "immediate_address_space")) return "a case gives no immediate data";
  const exceeded = parsed.analysis.problems.find(({ code }) => code === "limit");
  const unmet = unmetNeed(outcome, parsed, info) ?? unfilterable(parsed, outcome.log, info) ?? exceeded?.message;
  if (unmet) return unmet;
  const hasTextures = parsed.launch.args.some(({ kind }) => kind === "image");
  const isOptional = hasTextures || info?.version.includes("compatibility");
  return isOptional && NOT_OFFERED.test(outcome.log) ? "it lacks a feature that the dispatch needs" : undefined;
}
