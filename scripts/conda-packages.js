// The programs that the tests need and Debian lacks. Each goes from conda-forge into a folder of clshrink's cache.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "clshrink");

/** `file` shows that the package is there. */
const PACKAGES = [
  { name: "deno=2.8.0", folder: "webgpu/deno-2.8.0", file: "bin/deno" },
  { name: "mesa-lavapipe=26.2.3", folder: "webgpu/lavapipe-26", file: "lib/libvulkan_lvp.so" },
];

/** What cannot be installed is named, and the caller goes on. */
export function installCondaPackages() {
  for (const { name, folder, file } of PACKAGES) {
    const prefix = join(CACHE, folder);
    if (existsSync(join(prefix, file))) continue;
    const words = ["create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", name];
    console.error(`Installing ${name} with micromamba.`);
    if (spawnSync("micromamba", words, { stdio: "inherit" }).status === 0) continue;
    console.error(`It could not be installed. With micromamba on PATH, run: micromamba ${words.join(" ")}\n`);
  }
}
