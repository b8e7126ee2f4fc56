import { readFileSync } from "node:fs";
import koffi from "koffi";
import { IS_WINDOWS } from "../../windows/api.js";
import { loadedModules } from "../../windows/modules.js";

const flushes = IS_WINDOWS ? windowsFlushes() : [flushAll(null)];

function flushAll(library: string | null): () => void {
  const flush = koffi.load(library).func("int fflush(void *)");
  return () => flush(null);
}

/** A driver may use either of the system's C libraries. The file of `recordExit` must not be flushed. */
function windowsFlushes(): (() => void)[] {
  const runtime = koffi.load("ucrtbase.dll");
  const flush = runtime.func("int fflush(void *)");
  const streams = [1, 2].map((descriptor) => runtime.func("void *__acrt_iob_func(uint32_t)")(descriptor));
  return [...streams.map((stream) => () => flush(stream)), flushAll("msvcrt.dll")];
}

/** Pushes out what a driver printed through the C library. */
export function flushStreams(): void {
  for (const flush of flushes) flush();
}

export function loadedLibraries(): Set<string> {
  if (process.platform === "linux") {
    return new Set(readFileSync("/proc/self/maps", "utf8").match(/\/.*\.so(\.[\d.]+)?$/gm));
  }
  if (IS_WINDOWS) return new Set(loadedModules());
  return new Set((process.report.getReport() as { sharedObjects: string[] }).sharedObjects);
}

/** Why a library does not load, in the system's words. The OpenCL loader keeps that to itself. */
export function loadFailure(library: string): string | undefined {
  try {
    koffi.load(library);
    return undefined;
  } catch (error) {
    return reasonOf(error);
  }
}

export function reasonOf(error: unknown): string {
  return (error as Error).message.replace("Failed to load shared library: ", "");
}
