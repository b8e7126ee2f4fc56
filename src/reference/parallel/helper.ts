// The entry of a helper thread. It gets a port for each long launch, and takes turns among them, part by part.
import { setImmediate } from "node:timers/promises";
import { type MessagePort, parentPort } from "node:worker_threads";
import { languageOf } from "../../languages/registry.js";
import { GroupOrder } from "../group-order.js";
import { Launcher } from "../launcher.js";
import { releaseBuffersOf } from "../release-buffers.js";
import { type Assignment, type PartMessage, type PartsWanted, wake } from "./messages.js";
import { PartRunner } from "./part.js";

function serve(port: MessagePort, { request, signal }: Assignment): void {
  const opening = languageOf(request.file ?? "")
    .runtime()
    .then((language) => {
      const launcher = new Launcher(request, language);
      launcher.tiers.assumeLong();
      return new PartRunner(launcher, new GroupOrder(launcher));
    });
  let isOpen = true;
  const reply = (message: PartMessage, transfer?: ArrayBuffer[]): void => {
    port.postMessage(message, transfer);
    wake(signal);
  };
  const runParts = async ({ run, spec, size, next }: PartsWanted): Promise<void> => {
    for (const runner = await opening; isOpen; await setImmediate()) {
      const start = size * Atomics.add(next, 0, 1);
      if (start < 0 || start >= spec.groups) return;
      const part = runner.run(spec, { start, end: Math.min(start + size, spec.groups) });
      const outputs = part.ending.status === "ok" ? part.ending.summary.outputs : [];
      const arrays = outputs.flatMap(({ bounds, ...own }) => Object.values({ ...own, ...bounds }));
      reply(
        { run, part },
        arrays.flatMap((array) => (array ? [array.buffer as ArrayBuffer] : [])),
      );
    }
  };
  port.on("message", (wanted: PartsWanted) => runParts(wanted).catch((error) => reply({ error })));
  port.once("close", () => {
    isOpen = false;
    port.removeAllListeners("message");
    releaseBuffersOf(request);
  });
}

parentPort?.on("message", (port: MessagePort) => port.once("message", (assignment) => serve(port, assignment)));
