// Changes that need no edit of the source: another local size, and each build option.
import { joinOptions, splitOptions, withoutPreprocessorOptions } from "../../../case/build-options.js";
import { requiredGroupSize } from "../../../case/signature.js";
import { product } from "../../../ir/product.js";
import { addOptions } from "../../../oracle/side-model.js";
import type { OpenSide } from "../../../oracle/verdict-types.js";
import type { SettingChange } from "../../../report/language-reports.js";
import type { KernelFiles } from "../../../source/kernel-files.js";
import { withoutOptions } from "../../../source/options.js";
import { languageVersionOf } from "../oracle/optional-features.js";
import { usesFloats } from "./rewrites/floats.js";

const OPTIONS = ["-cl-opt-disable", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"];
const FLOAT_OPTIONS = [
  "-cl-mad-enable",
  "-cl-denorms-are-zero",
  "-cl-fp32-correctly-rounded-divide-sqrt",
  "-cl-fast-relaxed-math",
];

export function settingsOf(source: KernelFiles, side: OpenSide): SettingChange[] {
  return [...optionSettings(source, side), ...sizeSettings(source, side)];
}

/** A driver need not even refuse an option of a version that it does not offer. */
function isOffered(option: string, offered: readonly string[] | undefined): boolean {
  const needed = languageVersionOf(option) ?? (option.includes("correctly-rounded") ? "1.2" : undefined);
  return needed === undefined || (offered?.includes(needed) ?? true);
}

function optionSettings(source: KernelFiles, { side, info }: OpenSide): SettingChange[] {
  const options = addOptions(source.launch.options, side.options);
  const words = splitOptions(options);
  const removals = [...new Set(splitOptions(withoutPreprocessorOptions(options)))].map((word) => ({
    change: "Build without",
    setting: word,
    variant: { options: withoutOptions(options, [word]) },
  }));
  const nameOf = (word: string) => word.split("=")[0];
  const additions = [...OPTIONS, ...(usesFloats(source) ? FLOAT_OPTIONS : [])]
    .filter((word) => !words.includes(word) && isOffered(word, info?.capabilities?.languageVersions))
    .map((word) => ({
      change: "Build with",
      setting: word,
      variant: { options: joinOptions([...words.filter((other) => nameOf(other) !== nameOf(word)), word]) },
    }));
  return [...removals, ...additions];
}

function sizeSettings(source: KernelFiles, { info }: OpenSide): SettingChange[] {
  const { kernel } = source;
  if (!kernel || requiredGroupSize(kernel, source.analysis)) return [];
  const { global, local } = source.launch;
  const [width, ...others] = local ?? global.map(() => 1);
  const room = (info?.maxWorkGroupSize ?? Infinity) / product(others);
  return [...new Set([1, width / 2, width * 2])]
    .filter((size) => size !== local?.[0] && Number.isInteger(size) && size <= room && global[0] % size === 0)
    .map((size) => ({
      change: "Launch with local size",
      setting: [size, ...others].join(" x "),
      variant: { local: [size, ...others] },
    }));
}
