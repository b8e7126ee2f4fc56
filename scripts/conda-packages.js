// The programs that the tests need and Debian lacks. Each goes from conda-forge into a folder of clshrink's cache.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { nameProcessor } from "./old-pocl.js";
import { succeeds } from "./succeeds.js";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "clshrink");
export const OLD_POCL_VENDORS = join(CACHE, "pocl-1.3/etc/OpenCL/vendors");

/** `file` shows that the package is there. `finish` gets its folder once it is installed. */
const PACKAGES = [
  { name: "deno=2.8.0", folder: "webgpu/deno-2.8.0", file: "bin/deno" },
  { name: "deno=2.1.10", folder: "webgpu/deno-2.1.10", file: "bin/deno" },
  { name: "mesa-lavapipe=26.2.3", folder: "webgpu/lavapipe-26", file: "lib/libvulkan_lvp.so" },
  { name: "pocl=1.3", folder: "pocl-1.3", file: "lib/libpocl.so", finish: nameProcessor },
];

/** What cannot be installed is named, and the caller goes on. A `finish` waits for the promise of the system's tools. */
export async function installCondaPackages(systemPackages) {
  for (const { name, folder, file, finish } of PACKAGES) {
    const prefix = join(CACHE, folder);
    if (existsSync(join(prefix, file))) continue;
    const words = ["create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", name];
    console.error(`Installing ${name} with micromamba.`);
    if (!(await succeeds("micromamba", words)))
      console.error(`It could not be installed. With micromamba on PATH, run: micromamba ${words.join(" ")}\n`);
    else if (finish) await systemPackages.then(() => finish(prefix));
  }
}
