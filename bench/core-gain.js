// What the cores gain on a loop that shares nothing. Virtual cores gain less where two share a physical one.
import { once } from "node:events";
import { isMainThread, parentPort, Worker } from "node:worker_threads";

/** Its sums are independent, so it keeps a core's units busy. */
function loop(count) {
  let [a, b, c, d, e, f] = [0, 0, 0, 0, 0, 0];
  for (let i = 0; i < count; i++) {
    a = (a + i) | 0;
    b ^= i;
    c = (c - i) | 0;
    d ^= a;
    e = (e + b) | 0;
    f ^= c;
  }
  return d + e + f;
}

async function secondsOn(workers) {
  const start = performance.now();
  for (const worker of workers) worker.postMessage(2e8);
  await Promise.all(workers.map((worker) => once(worker, "message")));
  return (performance.now() - start) / 1000;
}

export async function coreGain(cores) {
  const workers = Array.from({ length: cores }, () => new Worker(new URL(import.meta.url)));
  // V8 optimizes the loop in the first run, and the function in the second.
  await secondsOn(workers);
  await secondsOn(workers);
  const gain = (cores * (await secondsOn(workers.slice(0, 1)))) / (await secondsOn(workers));
  await Promise.all(workers.map((worker) => worker.terminate()));
  return gain;
}

if (!isMainThread) parentPort.on("message", (count) => parentPort.postMessage(loop(count)));
