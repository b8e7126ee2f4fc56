import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { access, constants, mkdir, mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { findCompiler } from "../device/compiler.js";
import { scratchFolder } from "../device/scratch.js";
import { InputError } from "../errors.js";
import { userCacheFolder } from "../user-folders.js";

const SOURCES = fileURLToPath(new URL("../../native", import.meta.url));
const FLAGS = ["-std=gnu11", "-O2", "-shared", "-fPIC", "-pthread", "-fvisibility=hidden"];

/** The user's cache, or a temporary folder where that cannot be written or named in a list of paths. */
export async function cacheFolder(): Promise<string> {
  const folder = userCacheFolder();
  if (folder.includes(delimiter)) return scratchFolder();
  return mkdir(folder, { recursive: true })
    .then(() => access(folder, constants.W_OK))
    .then(() => folder, scratchFolder);
}

/** Builds a shared library. Paths are relative to `native/`. */
export async function compile(words: readonly string[], library: string): Promise<void> {
  const compiler = findCompiler();
  if (!compiler) {
    throw new InputError(
      "Capture needs a C compiler for its OpenCL layer, and found none. Install gcc or clang, or name one in CC.",
    );
  }
  await promisify(execFile)(compiler, [...FLAGS, ...words, "-o", library], { cwd: SOURCES }).catch((cause: Error) => {
    const remedy = "Install the C library's headers (libc6-dev), or name another compiler in CC.";
    throw new InputError(`${compiler} could not build the OpenCL layer. ${remedy}\n${cause.message}`);
  });
}

/** A folder in the cache, which `build` fills the first time that it is needed with these sources and this `key`. */
export async function buildOnce(
  name: string,
  key: string,
  build: (folder: string, layerSources: readonly string[]) => Promise<void>,
): Promise<string> {
  const files = (await readdir(SOURCES, { recursive: true })).filter((file) => extname(file)).sort();
  const hash = createHash("sha256").update([process.arch, key, ...FLAGS].join(" "));
  for (const file of files) hash.update(await readFile(join(SOURCES, file)));
  const folder = join(await cacheFolder(), `${name}-${hash.digest("hex").slice(0, 16)}`);
  if (existsSync(folder)) return folder;
  // Another capture may be building it too, and must never load half a file.
  const unfinished = await mkdtemp(`${folder}.`);
  const layerSources = [...files.filter((file) => /^[^/]+\.c$/.test(file)), "linux/system.c"];
  try {
    await build(unfinished, layerSources);
    await rename(unfinished, folder);
  } catch (error) {
    await rm(unfinished, { recursive: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

export function isOurLayer(path: string): boolean {
  return /(^|\/)layer-[\da-f]{16}\/layer\.so$|\\clshrink-layer\.dll$/.test(path);
}

export async function layerLibrary(): Promise<string> {
  const libraryIn = (folder: string) => join(folder, "layer.so");
  return libraryIn(await buildOnce("layer", "", (folder, sources) => compile(sources, libraryIn(folder))));
}
