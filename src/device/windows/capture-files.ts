// The layer's DLL and its launcher, which scripts/build-windows-layer.js makes.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const built = (name: string) => fileURLToPath(new URL(`../../../dist/windows/${name}`, import.meta.url));

export const LAYER_DLL = built("clshrink-layer.dll");
export const LAUNCHER = built("clshrink-launch.exe");

/** Undefined if both are there. */
export function missingCaptureFile(): { message: string; remedy: string } | undefined {
  const missing = [LAYER_DLL, LAUNCHER].find((path) => !existsSync(path));
  if (!missing) return undefined;
  return {
    message: `Capture needs ${missing}, which is missing. clshrink was built without MinGW-w64, or a virus scanner removed it.`,
    remedy: "Install clshrink again from a packed release, or with x86_64-w64-mingw32-gcc on the PATH.",
  };
}
