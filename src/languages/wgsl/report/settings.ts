// Changes that need no edit of the source: Dawn's toggles.
import { joinOptions, splitOptions, withoutPreprocessorOptions } from "../../../case/build-options.js";
import { addOptions } from "../../../oracle/side-model.js";
import type { OpenSide } from "../../../oracle/verdict-types.js";
import type { SettingChange } from "../../../report/language-reports.js";
import type { KernelFiles } from "../../../source/kernel-files.js";
import { withoutOptions } from "../../../source/options.js";
import { backendOf, implementationOf, partsOf } from "./sides.js";

/** Each changes the code that Tint writes, and not what a shader that stays in bounds means. */
const TOGGLES = [
  { flag: "enable-dawn-features=disable_robustness" },
  { flag: "disable-dawn-features=enable_integer_range_analysis_in_robustness" },
  { flag: "enable-dawn-features=scalarize_max_min_clamp", needs: /\b(?:min|max|clamp)\s*\(/ },
  { flag: "disable-dawn-features=use_vulkan_memory_model", backend: "vulkan" },
  {
    flag: "disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension",
    backend: "vulkan",
    needs: /<\s*workgroup/,
  },
  { flag: "enable-dawn-features=vulkan_polyfill_switch_with_if", backend: "vulkan", needs: /\bswitch\b/ },
];

export function settingsOf({ launch }: KernelFiles, { side }: OpenSide): SettingChange[] {
  const options = addOptions(launch.options, side.options);
  const removals = [...new Set(splitOptions(withoutPreprocessorOptions(options)))].map((word) => ({
    change: "Run without",
    setting: word,
    variant: { options: withoutOptions(options, [word]) },
  }));
  const parts = partsOf(side);
  // In a browser, each set of flags would take a start of its own.
  if (!parts || implementationOf(parts) !== "dawn") return removals;
  const additions = TOGGLES.filter(({ flag }) => !options.includes(flag.split("=")[1]))
    .filter(
      ({ needs, backend }) =>
        (needs?.test(launch.source) ?? true) && (!backend || backend === backendOf(parts.driver ?? "")),
    )
    .map(({ flag }) => ({
      change: "Run with",
      setting: flag,
      variant: { sideOptions: joinOptions([...splitOptions(side.options ?? ""), flag]) },
    }));
  return [...removals, ...additions];
}
