// Finds the Vulkan drivers and the other back ends that a WebGPU implementation can run on.
import { existsSync, readFileSync } from "node:fs";
import { machine } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { decodeText } from "../../text.js";
import { homeFolder } from "../../user-folders.js";
import type { Environment } from "../worker-process.js";
import type { CompilerName, Installed } from "./names.js";
import { namesIn, pathsIn, searchFolders } from "./search-path.js";
import { cachedVersion, versionInFile } from "./versions.js";

const MANIFESTS = "vulkan/icd.d";
const SYSTEM_FOLDERS = ["/etc", "/usr/local/share", "/usr/share", "/usr/local/nvidia/share"];
/** Browsers bring SwiftShader. */
const BROWSER_MANIFESTS = [
  "/usr/lib/chromium",
  "/usr/lib/chromium-browser",
  "/usr/lib64/chromium-browser",
  "/opt/google/chrome",
].map((folder) => `${folder}/vk_swiftshader_icd.json`);
const LIBRARY_FOLDERS = [`/usr/lib/${machine()}-linux-gnu`, "/usr/lib64", "/usr/lib"];

interface Family {
  readonly name: string;
  readonly library: RegExp;
  /** That of its hardware on the PCI bus. */
  readonly vendorId?: string;
  /** What the adapter of a driver for the CPU calls itself. */
  readonly software?: RegExp;
  readonly install: string;
}

const MESA = "the package mesa-vulkan-drivers";
/** The best come first. */
export const VULKAN_FAMILIES: readonly Family[] = [
  { name: "nvidia", library: /nvidia|nvoglv/, vendorId: "0x10de", install: "NVIDIA's graphics driver" },
  { name: "radv", library: /vulkan_radeon/, vendorId: "0x1002", install: MESA },
  { name: "amdvlk", library: /amdvlk/, vendorId: "0x1002", install: "AMD's graphics driver" },
  { name: "intel", library: /vulkan_intel\./, vendorId: "0x8086", install: MESA },
  { name: "hasvk", library: /vulkan_intel_hasvk/, vendorId: "0x8086", install: MESA },
  { name: "nvk", library: /vulkan_nouveau/, vendorId: "0x10de", install: MESA },
  { name: "lavapipe", library: /vulkan_lvp/, software: /llvmpipe/i, install: MESA },
  { name: "swiftshader", library: /swiftshader/, software: /swiftshader/i, install: "the package chromium" },
];

/** Each back end's name in each implementation that has it. */
export const BACKENDS = {
  vulkan: { dawn: "vulkan", wgpu: "vulkan", chromium: "vulkan" },
  metal: { dawn: "metal", wgpu: "metal", chromium: "metal" },
  d3d12: { dawn: "d3d12", wgpu: "dx12", chromium: "d3d12" },
  d3d11: { dawn: "d3d11" },
  opengles: { dawn: "opengles", wgpu: "gl" },
  opengl: { dawn: "opengl" },
} as const satisfies Record<string, Partial<Record<CompilerName, string>>>;
export type Backend = keyof typeof BACKENDS;

export interface Driver extends Installed {
  readonly backend: Backend;
  /** Those of a Vulkan driver. */
  readonly manifest?: string;
  readonly library?: string;
}

export function backendIn(compiler: CompilerName, { backend }: Pick<Driver, "backend">): string | undefined {
  return (BACKENDS[backend] as Partial<Record<CompilerName, string>>)[compiler];
}

/** Chromium takes only a GPU or its own SwiftShader. */
export function canUse(compiler: CompilerName, driver: Driver): boolean {
  return backendIn(compiler, driver) !== undefined && !(compiler === "chromium" && driver.name === "lavapipe");
}

/** Debian 12's lavapipe lacks a feature that Dawn requires. A side may still name the pair, and gets Dawn's reason. */
export function isOffered(compiler: CompilerName, driver: Driver): boolean {
  const isTooOld =
    compiler === "dawn" && driver.name === "lavapipe" && Number.parseInt(driver.version() ?? "", 10) <= 22;
  return canUse(compiler, driver) && !isTooOld;
}

export function familyOf({ name }: Pick<Driver, "name">): Family | undefined {
  return VULKAN_FAMILIES.find((family) => family.name === name);
}

/** All that a side may name. A side whose own `env` names manifests gets no other Vulkan driver. */
export function candidateDrivers(environment: Environment, side: Environment = {}): Driver[] {
  const own = namedManifests(side);
  const vulkan = [...new Set(own.length > 0 ? own : manifestsOf(environment))].flatMap(readManifest);
  const rank = ({ name }: Driver) => VULKAN_FAMILIES.findIndex((family) => family.name === name);
  const backends = (Object.keys(BACKENDS) as Backend[]).map((name) => ({
    name,
    backend: name,
    version: () => undefined,
  }));
  return [...vulkan.sort((a, b) => rank(a) - rank(b)), ...backends];
}

/** Whether it is likely to have an adapter, judged without loading it. Mesa installs a driver for every make of GPU. */
export function seemsUsable(driver: Driver): boolean {
  if (process.platform === "darwin") return driver.manifest !== undefined || driver.name === "metal";
  if (process.platform === "win32") return driver.manifest !== undefined || /^(?:d3d1.|vulkan)$/.test(driver.name);
  if (!driver.manifest) return driver.name.startsWith("opengl") && findLibrary("libEGL.so.1") !== undefined;
  const family = familyOf(driver);
  if (family?.software) return true;
  if (driver.name === "nvidia") return existsSync("/dev/nvidiactl");
  const nodes = namesIn("/dev/dri").filter((name) => name.startsWith("renderD"));
  return nodes.some((node) => readText(`/sys/class/drm/${node}/device/vendor`) === family?.vendorId);
}

/** Only Linux tells. WSL has `dxg`. */
export function mayHaveGpu(): boolean {
  return process.platform !== "linux" || ["dri", "nvidiactl", "dxg"].some((name) => existsSync(`/dev/${name}`));
}

function findLibrary(name: string): string | undefined {
  return LIBRARY_FOLDERS.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

function namedManifests({ VK_DRIVER_FILES, VK_ICD_FILENAMES }: Environment): string[] {
  return manifestsListed(VK_DRIVER_FILES || VK_ICD_FILENAMES);
}

function manifestsListed(list?: string): string[] {
  return pathsIn(list).flatMap((path) => (path.endsWith(".json") ? [path] : manifestsIn(path)));
}

function manifestsOf(environment: Environment): string[] {
  const searched = searchFolders(environment).flatMap((folder) => [folder, join(folder, "share", MANIFESTS)]);
  const data = [join(homeFolder(), ".local/share"), ...pathsIn(environment.XDG_DATA_DIRS), ...SYSTEM_FOLDERS];
  const folders = [...searched, ...data.map((folder) => join(folder, MANIFESTS))];
  const added = manifestsListed(environment.VK_ADD_DRIVER_FILES);
  return [...namedManifests(environment), ...added, ...folders.flatMap(manifestsIn), ...BROWSER_MANIFESTS];
}

/** Those for 32-bit programs are left out. */
function manifestsIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) => (/(?<!i[36]86|32)\.json$/.test(name) ? [join(folder, name)] : []));
}

/** Nothing for a file that is no manifest, or whose library is gone. */
function readManifest(manifest: string): Driver[] {
  const written = libraryIn(manifest);
  if (!written) return [];
  const isBare = basename(written) === written;
  const library = isBare ? findLibrary(written) : resolve(dirname(manifest), written);
  if (!isBare && library && !existsSync(library)) return [];
  const file = basename(written).toLowerCase();
  const known = VULKAN_FAMILIES.find((family) => family.library.test(file));
  const name = known?.name ?? file.replace(/^(?:lib)?(?:vulkan_)?|\..*/g, "");
  return [{ name, backend: "vulkan", manifest, library, version: versionOf(name, library) }];
}

function versionOf(name: string, library?: string): Driver["version"] {
  if (name === "nvidia") return () => readText("/sys/module/nvidia/version");
  if (!library || !basename(library).includes("vulkan_")) return () => undefined;
  return cachedVersion(library, () => versionInFile(library, "Mesa "));
}

function libraryIn(manifest: string): string | undefined {
  try {
    const { library_path } = JSON.parse(readText(manifest) ?? "").ICD;
    return typeof library_path === "string" ? library_path : undefined;
  } catch {
    return undefined;
  }
}

function readText(file: string): string | undefined {
  try {
    return decodeText(readFileSync(file)).trim();
  } catch {
    return undefined;
  }
}
