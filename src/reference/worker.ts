// The entry of a reference thread.
import { parentPort } from "node:worker_threads";
import { examine } from "./examine.js";
import { type Question, transferablesOf, withArguments, withoutInputs } from "./transport.js";

let kept = new Map<number, Uint8Array | undefined>();

parentPort?.on("message", ({ request: sent, big }: Question) => {
  kept = new Map(big.flatMap((entry) => (entry ? [[entry.id, entry.data ?? kept.get(entry.id)] as const] : [])));
  const args = sent.launch.args.map((argument, index) => {
    const data = big[index] && kept.get(big[index].id);
    return data ? { ...argument, data } : argument;
  });
  const request = withArguments(sent, args);
  const answer = withoutInputs(examine(request), request);
  parentPort?.postMessage(answer, transferablesOf(answer));
});
