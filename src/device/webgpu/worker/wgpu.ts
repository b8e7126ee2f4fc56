// wgpu, in the Deno that runs this worker.
import { Buffer } from "node:buffer";
import { openRunner } from "./dispatch.js";
import type { Implementation } from "./implementation.js";
import type { WorkerSettings } from "./settings.js";

declare const navigator: { readonly gpu: GPU };

/**
 * Deno waits for the device within `mapAsync`, and then sleeps for 10 ms before it settles the promise. These versions
 * were seen to give the data before that. The specification does not promise it, so no other is trusted to.
 */
const READS_EARLY = /^2\.8\./;

export async function load({ version }: WorkerSettings): Promise<Implementation> {
  // It is no global before Deno 2.4.
  globalThis.Buffer ??= Buffer;
  const { deno = "" } = process.versions;
  return {
    platform: () => `wgpu ${version ? `${version} ` : ""}(Deno ${deno})`,
    open: () => openRunner(navigator.gpu, { readsEarly: READS_EARLY.test(deno) }),
  };
}
