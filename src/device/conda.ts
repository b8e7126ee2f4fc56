import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { Environment } from "./worker-process.js";

/** A driver from conda needs conda's C++ library, but Node would have loaded the system's first. */
export function condaRuntime(library: string): Environment {
  if (!isAbsolute(library)) return {};
  for (let prefix = dirname(library); prefix !== dirname(prefix); prefix = dirname(prefix)) {
    const runtime = join(prefix, "lib/libstdc++.so.6");
    if (existsSync(join(prefix, "conda-meta")) && existsSync(runtime)) {
      return { LD_PRELOAD: `${runtime} ${process.env.LD_PRELOAD ?? ""}`.trim() };
    }
  }
  return {};
}
