import koffi from "koffi";
import { IS_WINDOWS } from "./windows/api.js";
import { recordExit } from "./windows/exit-code.js";

const RLIMIT_CORE = 4;
const SEM_NO_DIALOGS = 0x8003;

/** Crashes are routine here: they must leave no core file and open no dialog. */
export function crashQuietly(scratch: string): void {
  if (!IS_WINDOWS) return void koffi.load(null).func("int setrlimit(int, void *)")(RLIMIT_CORE, new BigUint64Array(2));
  koffi.load("kernel32.dll").func("uint32_t SetErrorMode(uint32_t)")(SEM_NO_DIALOGS);
  recordExit(scratch);
}
