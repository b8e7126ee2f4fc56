import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { scratchFolder } from "./device/scratch.js";

let temporaryHome: string | undefined;

/** The user of a service or a batch job may have none, and gets a temporary one. */
export function homeFolder(): string {
  try {
    return homedir();
  } catch {
    temporaryHome ??= scratchFolder();
    return temporaryHome;
  }
}

/** clshrink's folder in the user's cache. It may not exist. */
export function userCacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return resolve(
    XDG_CACHE_HOME || (process.platform === "win32" && LOCALAPPDATA) || join(homeFolder(), ".cache"),
    "clshrink",
  );
}
