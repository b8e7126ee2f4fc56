import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { userCacheFolder } from "../../user-folders.js";
import { condaRuntime, isolation } from "../environment.js";
import type { Environment } from "../worker-process.js";
import type { Driver } from "./drivers.js";

/** What the user's own environment may change. Rusticl lists no device unless it is told to. */
const DEFAULTS = { RUSTICL_ENABLE: "llvmpipe,radeonsi,iris,nouveau,panfrost,asahi" };

/** What only a side may change. With caches on, thousands of candidates would fill the user's disk. */
const SETTINGS = {
  POCL_KERNEL_CACHE: "0",
  CUDA_CACHE_DISABLE: "1",
  NEO_CACHE_PERSISTENT: "0",
  AMD_COMGR_CACHE: "0",
  // All long calls into the driver then come from one thread.
  UV_THREADPOOL_SIZE: "1",
};

/** The environment of a worker that loads only `driver`, and keeps its files in `folder`. */
export function prepareEnvironment(driver: Driver, side: Environment, folder: string): Environment {
  return {
    ...DEFAULTS,
    ...process.env,
    ...SETTINGS,
    ...isolation(folder, ["POCL_CACHE_DIR", "CUDA_CACHE_PATH"]),
    ...condaRuntime(driver.library),
    ...side,
    // The side's own values for these have chosen `driver`.
    ...(driver.library && { OCL_ICD_VENDORS: writeVendors(driver, folder), OCL_ICD_FILENAMES: undefined }),
  };
}

/** Undefined if the user has turned NVIDIA's cache off, or the side has its own settings for it. */
export function contextCacheFolder(side: Environment): string | undefined {
  const isSet = process.env.CUDA_CACHE_DISABLE === "1" || Object.keys(side).some((name) => /^CUDA_CACHE_/.test(name));
  return isSet ? undefined : join(userCacheFolder(), "contexts");
}

/** A folder of `.icd` files is the one way to choose drivers that every loader understands. */
function writeVendors({ library }: Driver, folder: string): string {
  const vendors = join(folder, "vendors/");
  mkdirSync(vendors);
  writeFileSync(join(vendors, "chosen.icd"), `${library}\n`);
  return vendors;
}
