// The entry of a reference thread.
import { parentPort } from "node:worker_threads";
import type { Request } from "./examination.js";
import { examine } from "./examine.js";
import { transferablesOf, withoutInputs } from "./transport.js";

parentPort?.on("message", (request: Request) => {
  const answer = withoutInputs(examine(request), request);
  parentPort?.postMessage(answer, transferablesOf(answer));
});
