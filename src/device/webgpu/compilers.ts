// Finds the implementations of WebGPU. Each is named for the WGSL compiler that it brings.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type { Environment } from "../worker-process.js";
import type { CompilerName, Installed } from "./names.js";
import { pathsIn, searchFolders } from "./search-path.js";
import { cachedVersion, versionInFile } from "./versions.js";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
/** Those that are not on PATH. */
const BROWSER_PLACES = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];

export interface Compiler extends Installed {
  readonly name: CompilerName;
  /** Deno, or the browser. */
  readonly program?: string;
  /** The folder of the npm package `webgpu`, or of `playwright-core`. */
  readonly package?: string;
}

export function installedCompilers(environment: Environment): Compiler[] {
  const folders = searchFolders(environment);
  const onPath = [...folders.flatMap((folder) => [join(folder, "bin"), folder]), ...pathsIn(environment.PATH)];
  const dawns = packagesNamed("webgpu", folders).map(
    (folder): Compiler => ({
      name: "dawn",
      package: folder,
      version: () => JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).version,
    }),
  );
  // Deno holds the paths of its sources. Since 0.8, naga is released with wgpu and under its version.
  const denos = distinctFiles(programsNamed(["deno"], onPath)).map(
    (program): Compiler => ({
      name: "wgpu",
      program,
      version: cachedVersion(program, () => versionInFile(program, "naga-")),
    }),
  );
  const [playwright] = packagesNamed("playwright-core", folders);
  const browsers = distinctFiles(playwright ? [...programsNamed(BROWSERS, onPath), ...BROWSER_PLACES] : []).map(
    (program): Compiler => ({
      name: "chromium",
      program,
      package: playwright,
      version: cachedVersion(program, () => browserVersion(program)),
    }),
  );
  return [...dawns, ...denos, ...browsers];
}

/** Those in the folders, beside clshrink, and in the current folder's project. */
function packagesNamed(name: string, folders: readonly string[]): string[] {
  const nearest = (from: string) =>
    createRequire(from)
      .resolve.paths(name)
      ?.map((modules) => join(modules, name))
      .find((folder) => existsSync(folder)) ?? [];
  const places = folders.map((folder) => join(folder, "node_modules", name));
  const all = [...places, ...[import.meta.url, resolve("package.json")].flatMap(nearest)];
  return [...new Set(all.filter((folder) => existsSync(join(folder, "package.json"))))];
}

function programsNamed(names: readonly string[], folders: readonly string[]): string[] {
  const suffix = process.platform === "win32" ? ".exe" : "";
  return folders.flatMap((folder) => names.map((name) => join(folder, name + suffix)));
}

/** Links are kept as they are: a program may act on the name that it is called by. */
function distinctFiles(paths: readonly string[]): string[] {
  const files = paths.filter((path) => existsSync(path) && statSync(path).isFile());
  const targets = files.map((file) => realpathSync(file));
  return files.filter((_, index) => targets.indexOf(targets[index]) === index);
}

function browserVersion(program: string): string | undefined {
  // There it would open a window.
  if (process.platform === "win32") return undefined;
  return spawnSync(program, ["--version"], { encoding: "utf8", timeout: 20_000 }).stdout?.match(/\d+(?:\.\d+)+/)?.[0];
}
