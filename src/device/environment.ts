// What the environment of any worker holds.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { Environment } from "./worker-process.js";

const FOLDER_VARIABLES = ["TMPDIR", "TMP", "TEMP", "XDG_CACHE_HOME"];

/** Keeps a worker's files in `folder`, also those of the variables `more`, and keeps the user's settings for Node out. */
export function isolation(folder: string, more: readonly string[]): Environment {
  return {
    NODE_OPTIONS: "",
    // Node would read the certificates as it starts, and a worker has no use for them.
    NODE_EXTRA_CA_CERTS: undefined,
    MESA_SHADER_CACHE_DISABLE: "true",
    ...Object.fromEntries([...FOLDER_VARIABLES, ...more].map((name) => [name, folder])),
  };
}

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
