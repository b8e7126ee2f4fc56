import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** clshrink's folder in the user's cache. It may not exist. */
export function userCacheFolder(): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "clshrink");
}
