// Whether a candidate can run with the original's launch, as it must for a script that has that launch built in.
import { withoutPreprocessorOptions } from "../../case/build-options.js";
import { type Launch, workgroupsOf } from "../../case/case.js";
import { constantsOf } from "../../case/shader/constants.js";
import { isShader } from "../../case/source-name.js";
import { digestLaunch } from "../digest.js";

export function keepsLaunch(candidate: Launch, original: Launch): boolean {
  const parts = new Set(partsOf(original));
  return partsOf(candidate).every((part) => parts.has(part));
}

/** A shader sets its own workgroup size, and need not declare every binding and override that it is given. */
function partsOf(launch: Launch): string[] {
  const bare = { ...launch, source: "", options: withoutPreprocessorOptions(launch.options) };
  if (!isShader(launch.file)) return [digestLaunch(bare)];
  const counts = workgroupsOf(launch);
  const dispatch = { ...bare, global: [0, 1, 2].map((axis) => counts[axis] ?? 1), local: undefined, args: [] };
  return [
    digestLaunch(dispatch),
    ...launch.args.map((argument) => digestLaunch({ ...dispatch, args: [argument] })),
    ...Object.entries(constantsOf(launch.options)).map(([name, value]) => `${name}=${value}`),
  ];
}
