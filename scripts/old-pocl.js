// Lets conda-forge's PoCL 1.3, the old driver of the tests, run on a processor that came after it.
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** `llvm::sys::getHostCPUName()` */
const HOST_CPU_NAME = "_ZN4llvm3sys14getHostCPUNameEv";

function outputOf(program, ...words) {
  const { stdout, stderr, error } = spawnSync(program, words, { encoding: "utf8", maxBuffer: 2 ** 28 });
  if (error) throw error;
  return stdout + stderr;
}

/**
 * Its LLVM 8 calls a newer processor "generic", and then builds nothing. No setting overrides that, and the library
 * binds its own symbols, so the function is overwritten with one that names an older processor.
 */
export function nameProcessor(prefix) {
  if (!outputOf(join(prefix, "bin/clang"), "-march=native", "-###", "-c", "-xc", "-").includes('"x86-64"')) return;
  // It must fit the library of built-ins, which PoCL chooses by the processor's features.
  const name = /\bavx512f\b/.test(readFileSync("/proc/cpuinfo", "utf8")) ? "skylake-avx512" : "haswell";
  const path = realpathSync(join(prefix, "lib/libpocl.so"));
  const [address] = outputOf("nm", "--dynamic", path).match(new RegExp(`^\\w+(?= T ${HOST_CPU_NAME}$)`, "m"));
  // lea rax, [rip + 6]; mov edx, length; ret
  const code = [0x48, 0x8d, 0x05, 6, 0, 0, 0, 0xba, name.length, 0, 0, 0, 0xc3, ...Buffer.from(`${name}\0`)];
  const library = readFileSync(path);
  library.set(code, Number.parseInt(address, 16));
  // A new file, since the old one may be a hard link into micromamba's cache.
  writeFileSync(`${path}.new`, library);
  renameSync(`${path}.new`, path);
}
