import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** clshrink's folder in the user's cache. It may not exist. */
export function userCacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return resolve(
    XDG_CACHE_HOME || (process.platform === "win32" && LOCALAPPDATA) || join(homedir(), ".cache"),
    "clshrink",
  );
}
