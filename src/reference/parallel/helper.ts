// The entry of a helper thread. It gets a port for each long launch, and takes turns among them, part by part.
import { setImmediate } from "node:timers/promises";
import { type MessagePort, parentPort } from "node:worker_threads";
import { languageOf } from "../../languages/registry.js";
import { GroupOrder } from "../group-order.js";
import { Launcher } from "../launcher.js";
import { releaseBuffersOf } from "../release-buffers.js";
import type { ReferenceRequest } from "../result.js";
import { type PartMessage, type PartsWanted, takePart } from "./messages.js";
import { type Part, PartRunner } from "./part.js";

/**
 * V8 drops the optimized code for a class once a collection finds none of its objects. So the launch that ended last
 * stays until another has run a part.
 */
let ended: { readonly request: ReferenceRequest; readonly runner: Promise<PartRunner> } | undefined;

function releaseEnded(): void {
  if (ended) releaseBuffersOf(ended.request);
  ended = undefined;
}

function transferablesOf({ ending }: Part): ArrayBuffer[] {
  const outputs = ending.status === "ok" ? ending.summary.outputs : [];
  const arrays = outputs.flatMap(({ bounds, ...own }) => Object.values({ ...own, ...bounds }));
  return arrays.flatMap((array) => (array ? [array.buffer as ArrayBuffer] : []));
}

function serve(port: MessagePort, request: ReferenceRequest): void {
  const opening = languageOf(request.file ?? "")
    .runtime()
    .then((language) => {
      const launcher = new Launcher(request, language);
      return new PartRunner(launcher, new GroupOrder(launcher));
    });
  const reply = (message: PartMessage, transfer?: ArrayBuffer[]): void => port.postMessage(message, transfer);
  // The latest comes first. Once that has no part left, the helper goes back to the one before.
  const runs: PartsWanted[] = [];
  const runParts = async (): Promise<void> => {
    const runner = await opening;
    for (let wanted = runs.at(-1); wanted; wanted = runs.at(-1)) {
      runner.assumeContention(wanted.contended);
      const span = takePart(wanted);
      if (!span) {
        runs.pop();
        continue;
      }
      const part = runner.run(wanted.spec, span);
      reply({ run: wanted.run, part }, transferablesOf(part));
      releaseEnded();
      await setImmediate();
    }
  };
  port.on("message", (wanted: PartsWanted) => {
    const isIdle = runs.length === 0;
    runs.push(wanted);
    if (isIdle) runParts().catch((error) => reply({ error }));
  });
  port.once("close", () => {
    runs.length = 0;
    port.removeAllListeners("message");
    releaseEnded();
    ended = { request, runner: opening };
  });
}

parentPort?.on("message", (port: MessagePort) => port.once("message", (request) => serve(port, request)));
