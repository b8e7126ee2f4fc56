// Runs the script under Node or Deno, or the page in a browser, whichever a side is.
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { removeFolder } from "../../../device/cleanup.js";
import { Pool } from "../../../device/pool.js";
import { scratchFolder } from "../../../device/scratch.js";
import { readOptions } from "../../../device/webgpu/options.js";
import type { WorkerSettings } from "../../../device/webgpu/worker/settings.js";
import { addOptions } from "../../../oracle/side-model.js";
import type { OpenSide } from "../../../oracle/verdict-types.js";
import type { BugContext } from "../../../report/bug-context.js";
import type { Reproducer, Verification } from "../../../report/language-reports.js";
import { type Invocation, verifyOnBothSides } from "../../../report/run-reproducer.js";
import { COMMANDS } from "./reproducers/script.js";
import { implementationOf, partsOf } from "./sides.js";

const OPEN_PAGE = fileURLToPath(new URL("../../../../dist/device/webgpu/worker/open-page.js", import.meta.url));

export function verified({ side }: OpenSide) {
  const implementation = implementationOf(partsOf(side) ?? { compiler: "dawn" });
  if (implementation === "chromium")
    return { name: "repro.html", isBuilt: false, command: "chromium --enable-unsafe-webgpu repro.html" };
  return { name: "repro.mjs", isBuilt: false, command: implementation === "wgpu" ? COMMANDS.deno : COMMANDS.node };
}

async function invocationOn(
  { side, device }: OpenSide,
  folder: string,
  files: readonly Reproducer[],
  context: BugContext,
): Promise<Invocation | undefined> {
  if (!partsOf(side) || !(device instanceof Pool)) return undefined;
  const { runtime, args = [], environment } = device.setup.command;
  const settings: WorkerSettings = JSON.parse(args[0]);
  const { flags } = readOptions(addOptions(context.session.case.options, side.options));
  await mkdir(join(folder, "node_modules"), { recursive: true });
  for (const { name, text } of files) await writeFile(join(folder, name), text);
  const [page, script] = [join(folder, "repro.html"), join(folder, "repro.mjs")];
  if (settings.compiler === "chromium")
    return { command: [process.execPath, OPEN_PAGE, args[0], page, ...flags], environment };
  if (runtime) return { command: [...runtime, script], environment };
  await symlink(settings.package ?? "", join(folder, "node_modules", "webgpu"), "junction");
  // Even an empty argument replaces the flags that the script has.
  return {
    command: [process.execPath, script, ...flags, settings.backend ? `backend=${settings.backend}` : ""],
    environment,
  };
}

export async function verify(files: readonly Reproducer[], context: BugContext): Promise<Verification> {
  const folder = scratchFolder();
  try {
    const invoke = (open: OpenSide) =>
      invocationOn(open, join(folder, open === context.wrong ? "bad" : "good"), files, context);
    return (
      (await verifyOnBothSides(context, invoke)) ?? {
        status: "not run",
        reason: "the device is not a WebGPU device of this machine",
      }
    );
  } finally {
    removeFolder(folder);
  }
}
