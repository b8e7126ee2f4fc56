// The one place that knows which languages there are.
import type { Language } from "./language.js";
import { opencl } from "./opencl/language.js";
import { wgsl } from "./wgsl/language.js";

const LANGUAGES: readonly Language[] = [opencl, wgsl];

/** The language of a source file. OpenCL C also comes in files such as `.ocl` and `.h`, so it is the default. */
export function languageOf(file: string): Language {
  return LANGUAGES.find(({ extension }) => file.toLowerCase().endsWith(extension)) ?? opencl;
}
