// The entry of a helper thread. It gets a port for each long launch, and takes turns among them, part by part.
import { setImmediate } from "node:timers/promises";
import { type MessagePort, parentPort } from "node:worker_threads";
import { languageOf } from "../../languages/registry.js";
import { GroupOrder } from "../group-order.js";
import { Launcher } from "../launcher.js";
import { releaseBuffersOf } from "../release-buffers.js";
import type { ReferenceRequest } from "../result.js";
import { type PartMessage, type PartsWanted, takePart } from "./messages.js";
import { PartRunner } from "./part.js";

/**
 * V8 drops the optimized code for a class once a collection finds none of its objects. So the last launch stays until
 * the next has ended, or the helper has.
 */
const kept: { runner?: Promise<PartRunner> } = {};

function serve(port: MessagePort, request: ReferenceRequest): void {
  const opening = languageOf(request.file ?? "")
    .runtime()
    .then((language) => {
      const launcher = new Launcher(request, language);
      return new PartRunner(launcher, new GroupOrder(launcher));
    });
  let isOpen = true;
  const reply = (message: PartMessage, transfer?: ArrayBuffer[]): void => port.postMessage(message, transfer);
  // The latest comes first. Once that has no part left, the helper goes back to the one before.
  const runs: PartsWanted[] = [];
  const runParts = async (): Promise<void> => {
    for (const runner = await opening; isOpen; await setImmediate()) {
      const wanted = runs[runs.length - 1];
      const { run, spec } = wanted;
      runner.assumeContention(wanted.contended);
      const span = takePart(wanted);
      if (!span) return void runs.pop();
      const part = runner.run(spec, span);
      const outputs = part.ending.status === "ok" ? part.ending.summary.outputs : [];
      const arrays = outputs.flatMap(({ bounds, ...own }) => Object.values({ ...own, ...bounds }));
      reply(
        { run, part },
        arrays.flatMap((array) => (array ? [array.buffer as ArrayBuffer] : [])),
      );
    }
  };
  port.on("message", (wanted: PartsWanted) => {
    runs.push(wanted);
    runParts().catch((error) => reply({ error }));
  });
  port.once("close", () => {
    isOpen = false;
    port.removeAllListeners("message");
    kept.runner = opening;
    releaseBuffersOf(request);
  });
}

parentPort?.on("message", (port: MessagePort) => port.once("message", (request) => serve(port, request)));
