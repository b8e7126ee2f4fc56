// Reads what a compiler printed as its process ended.
import { GPU_PROCESS_ENDED } from "./worker/settings.js";

/** Deno asks for a report of its own, and lists its arguments, which are this machine's paths. */
const DENO_BANNER = /^=+\nDeno has panicked[\s\S]*?\nArgs: .*\n+/m;
const PANIC = /^thread .* panicked at (.+?:\d+)(:\d+)/m;
/** The folders above a crate's own, such as `naga-28.0.0`. */
const REGISTRY_FOLDER = /^.*\/(?=[^/]+-\d+\.\d+\.\d+\/)/;

/** All of Rust's panics end alike, and so do Tint's internal errors. Their place in the source tells them apart. */
export function describeCrash(signal: string, log: string): { signal: string; log: string } {
  const [line, path, column] = PANIC.exec(log) ?? [];
  if (line) {
    const place = path.replaceAll("\\", "/").replace(REGISTRY_FOLDER, "");
    const short = log.replace(DENO_BANNER, "").replace(line, () => `panicked at ${place}${column}`);
    return { signal: `a panic at ${place}`, log: short };
  }
  if (log.includes(GPU_PROCESS_ENDED)) return { signal: "the end of its GPU process", log };
  const [, place] = /([\w.]+:\d+) internal compiler error/.exec(log) ?? [];
  return { signal: place ? `an internal compiler error at ${place}` : signal, log };
}
