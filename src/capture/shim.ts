import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile, rm, symlink } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { promisify } from "node:util";
import { buildOnce, compile } from "./layer.js";

const LOADER = "libOpenCL.so.1";
/** The shim's name for the loader, since its own is `LOADER`. */
const LOADER_LINK = "libclshrink-loader.so";

/** The loader that the dynamic linker gives a program that has no search path of its own. */
async function findLoader(folders: readonly string[], cwd: string): Promise<string | undefined> {
  const { stdout } = await promisify(execFile)("/sbin/ldconfig", ["-p"]).catch(() => ({ stdout: "" }));
  const cached = stdout.match(/libOpenCL\.so\.1 \(.*64.*\) => (.*)/)?.slice(1) ?? [];
  return [...folders.map((folder) => resolve(cwd, folder, LOADER)), ...cached].find(existsSync);
}

/** The shim exports calls of OpenCL 3.0, so the loader behind it must have them. */
function needsShim(loader: Buffer): boolean {
  return !loader.includes("OPENCL_LAYERS") && loader.includes("clCreateBufferWithProperties");
}

async function buildShim(folder: string, layerSources: readonly string[], loader: string): Promise<void> {
  const link = join(folder, LOADER_LINK);
  // Linking against the loader itself would record its own name, so an empty library takes its place until then.
  await compile(["-xc", "/dev/null", `-Wl,-soname,${LOADER_LINK}`], link);
  const linking = [`-Wl,-soname,${LOADER},-rpath,$ORIGIN,--version-script,linux/versions.map,--no-as-needed`, link];
  await compile(
    [...layerSources, "shim/shim.c", "linux/shim.c", `-DLOADER="${LOADER_LINK}"`, ...linking, "-ldl"],
    join(folder, LOADER),
  );
  await rm(link);
  await symlink(loader, link);
  await symlink(LOADER, join(folder, "libOpenCL.so"));
}

/** The variable that puts the layer in front of a loader without layers, such as CUDA's. Other loaders need none. */
export async function shimEnvironment(env: NodeJS.ProcessEnv, cwd = "."): Promise<NodeJS.ProcessEnv> {
  const folders = env.LD_LIBRARY_PATH ? env.LD_LIBRARY_PATH.split(delimiter) : [];
  const loader = await findLoader(folders, cwd);
  if (!loader || !needsShim(await readFile(loader))) return {};
  const shim = await buildOnce("shim", loader, (folder, sources) => buildShim(folder, sources, loader));
  return { LD_LIBRARY_PATH: [shim, ...folders].join(delimiter) };
}
