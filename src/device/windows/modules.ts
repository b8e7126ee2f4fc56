import { windowsFunction } from "./api.js";

const listModules = windowsFunction("kernel32.dll", "int K32EnumProcessModules(intptr_t, void *, uint32_t, void *)");
const fileNameOf = windowsFunction("kernel32.dll", "uint32_t GetModuleFileNameW(uint64_t, void *, uint32_t)");

const THIS_PROCESS = -1;
const MOST_MODULES = 4096;
const LONGEST_PATH = 32767;

/** The paths of this process's DLLs. Node's `process.report` has them too, but takes seconds to load their symbols. */
export function loadedModules(): string[] {
  const modules = new BigUint64Array(MOST_MODULES);
  listModules(THIS_PROCESS, modules, modules.byteLength, new Uint32Array(1));
  const path = Buffer.alloc(2 * LONGEST_PATH);
  const pathOf = (module: bigint) => path.toString("utf16le", 0, 2 * fileNameOf(module, path, LONGEST_PATH));
  return [...modules].filter(Boolean).map(pathOf);
}
