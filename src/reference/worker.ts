// The entry of a reference thread. What it throws ends the thread, and reaches `Reference` with its stack.
import { totalmem } from "node:os";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { languageOf } from "../languages/registry.js";
import { interpret } from "./interpret.js";
import { HelperThreads } from "./parallel/helper-threads.js";
import { bufferBytesOf, releaseBuffersOf } from "./release-buffers.js";
import type { ReferenceRequest } from "./result.js";
import { transferablesOf, withoutInputs } from "./transport.js";

/** Each helper has its own copy of the buffers that it writes. */
const MOST_HELPER_BYTES = totalmem() / 4;

const port = parentPort as MessagePort;
port.on("message", async (request: ReferenceRequest) => {
  const language = await languageOf(request.file ?? "").runtime();
  const threads = Math.min(workerData.threads, Math.floor(MOST_HELPER_BYTES / bufferBytesOf(request)));
  const helpers = threads > 1 ? new HelperThreads(request, threads, port) : undefined;
  const result = withoutInputs(interpret(request, language, helpers), request);
  port.postMessage(result, transferablesOf(result));
  releaseBuffersOf(request);
});
port.postMessage("ready");
