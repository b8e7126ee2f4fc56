import { dirname } from "node:path";
import type { Launch } from "../../case/case.js";

/** Makes the launch's includes findable from the current folder, and gives the launch to build there. */
export function enterSources(launch: Launch, scratch: string): Launch {
  process.chdir(launch.folder ?? scratch);
  if (!launch.folder || !launch.source.includes("include")) return launch;
  return { ...launch, options: `-I ${dirname(launch.file)} ${launch.options}` };
}
