import { createRequire } from "node:module";
import { join } from "node:path";
import type Koffi from "koffi";

export const IS_WINDOWS = process.platform === "win32";

export function systemFolder(): string {
  return join(process.env.SystemRoot ?? "C:\\Windows", "System32");
}

// biome-ignore lint/suspicious/noExplicitAny: the signature's text gives the types.
type NativeFunction = (...args: any[]) => any;

/** A function in one of the system's DLLs. It is bound at its first call, so that other systems load nothing. */
export function windowsFunction(library: string, signature: string): NativeFunction {
  let bound: NativeFunction | undefined;
  return (...args) => {
    bound ??= (createRequire(import.meta.url)("koffi") as typeof Koffi).load(library).func(signature);
    return bound(...args);
  };
}
