// Builds repro.c and runs it, as its reader will.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeFolder } from "../../../device/cleanup.js";
import { findCompiler } from "../../../device/compiler.js";
import { chooseDevice, expandEnvironment } from "../../../device/local.js";
import { Pool, type PoolSetup } from "../../../device/pool.js";
import { scratchFolder } from "../../../device/scratch.js";
import { systemFolder } from "../../../device/windows/api.js";
import { InputError } from "../../../errors.js";
import { addOptions } from "../../../oracle/side-model.js";
import type { OpenSide } from "../../../oracle/verdict-types.js";
import type { BugContext } from "../../../report/bug-context.js";
import type { Reproducer, Verification } from "../../../report/language-reports.js";
import { execute, verifyOnBothSides } from "../../../report/run-reproducer.js";
import type { StandaloneCase } from "../../../report/standalone.js";

const COMPILE_SECONDS = 120;
const SDK_VARIABLES = ["OPENCL_SDK", "CUDA_PATH", "INTELOCLSDKROOT", "OCL_ROOT"];

export async function verifyRepro(
  [{ text: source }]: readonly Reproducer[],
  context: BugContext,
  standalone: StandaloneCase,
): Promise<Verification> {
  const compiler = findCompiler();
  if (!compiler) return { status: "not built", reason: "there is no C compiler" };
  const folder = scratchFolder();
  try {
    await writeFile(join(folder, "repro.c"), source);
    const program = join(folder, "repro.exe");
    const command = [compiler, "repro.c", ...openCLFlags(), "-o", "repro.exe"];
    const built = await execute(command, folder, { ...process.env, TMPDIR: folder }, COMPILE_SECONDS, context.limits);
    if (built.status === 0) return await runOnBothSides(program, context, standalone);
    const reason = /^.*(?:error|cannot find).*$/m.exec(built.output)?.[0] ?? "the compiler failed";
    return { status: "not built", reason };
  } finally {
    removeFolder(folder);
  }
}

function openCLFlags(): string[] {
  if (process.platform === "darwin") return ["-framework", "OpenCL"];
  if (process.platform !== "win32") return ["-lOpenCL"];
  // MinGW has neither headers nor a library for OpenCL, but links with the DLL itself.
  const sdks = SDK_VARIABLES.flatMap((name) => process.env[name] || []);
  return [...sdks.map((sdk) => `-I${join(sdk, "include")}`), join(systemFolder(), "OpenCL.dll")];
}

async function runOnBothSides(program: string, context: BugContext, standalone: StandaloneCase): Promise<Verification> {
  const { other } = context;
  const otherDevice = `${other.info?.platform}: ${other.info?.device}`;
  const asOther = [program, otherDevice, addOptions(standalone.options, standalone.good.options)];
  const verification = await verifyOnBothSides(context, async (open) => {
    const setup = open.device instanceof Pool ? open.device.setup : await setupByName(open);
    return setup && { command: open === other ? asOther : [program], environment: setup.command.environment };
  });
  return verification ?? { status: "not run", reason: "the device is not an OpenCL device of this machine" };
}

/** The caller's own device may stand for a driver of this machine. */
async function setupByName({ side, info }: OpenSide): Promise<PoolSetup | undefined> {
  if (!info) return undefined;
  const choice = await chooseDevice(side.device, expandEnvironment(side)).catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  await choice?.worker.stop();
  return choice && choice.info.platform === info.platform ? choice : undefined;
}
