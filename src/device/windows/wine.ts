// Wine's OpenCL.dll leads to Linux drivers, which know neither drive letters nor the working folder.
import { IS_WINDOWS, windowsFunction } from "./api.js";

const moduleNamed = windowsFunction("kernel32.dll", "void *GetModuleHandleA(const char *)");
const addressOf = windowsFunction("kernel32.dll", "void *GetProcAddress(void *, const char *)");
const unixName = windowsFunction("kernel32.dll", "const char *wine_get_unix_file_name(str16)");

export function isWine(): boolean {
  return IS_WINDOWS && Boolean(addressOf(moduleNamed("ntdll.dll"), "wine_get_version"));
}

/** The absolute path of something that exists, as a driver's compiler can open it. */
export function pathForDriver(path: string): string {
  return (isWine() && unixName(path)) || path;
}
