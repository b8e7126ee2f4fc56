import { setFlagsFromString } from "node:v8";

/** Left alone, V8 lets the heap grow to four times what is live, and a large kernel leaves much garbage. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=50");
}

/** While launches stream through, the heap is small, and their buffers would start a full collection every few. */
export function collectRarely(): void {
  setFlagsFromString("--heap-growing-percent=400");
}

/**
 * Node 20 has one optimizing compiler, which is slow and starts early. In a command of a few seconds it would take a
 * fifth of the CPU time, mostly for functions that are soon done with. Later versions lack the flag.
 */
export function optimizeLater(): void {
  if (process.versions.v8.startsWith("11.3.")) setFlagsFromString("--ticks-before-optimization=30");
}
