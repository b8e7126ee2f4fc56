// What the cores gain on a loop that shares nothing. Virtual cores gain less where two share a physical one.
import { once } from "node:events";
import { isMainThread, parentPort, Worker } from "node:worker_threads";

const LOOP_MS = 500;

/** Its sums are independent, so it keeps a core's units busy. */
function loop() {
  let [a, b, c, d, e, f] = [0, 0, 0, 0, 0, 0];
  for (let i = 0; i < 10_000; i++) {
    a = (a + i) | 0;
    b ^= i;
    c = (c - i) | 0;
    d ^= a;
    e = (e + b) | 0;
    f ^= c;
  }
  return d ^ e ^ f;
}

function loopsUntil(end) {
  let [count, sum] = [0, 0];
  for (; Date.now() < end; count++) sum ^= loop();
  // The sum is given so that V8 must compute it.
  return { count, sum };
}

async function loopsOn(workers) {
  const end = Date.now() + LOOP_MS;
  for (const worker of workers) worker.postMessage(end);
  const counts = await Promise.all(workers.map((worker) => once(worker, "message")));
  return counts.reduce((sum, [{ count }]) => sum + count, 0);
}

export async function coreGain(cores) {
  const workers = Array.from({ length: cores }, () => new Worker(new URL(import.meta.url)));
  // The threads start in the first run, and V8 optimizes in the second.
  await loopsOn(workers);
  await loopsOn(workers);
  const gain = (await loopsOn(workers)) / (await loopsOn(workers.slice(0, 1)));
  await Promise.all(workers.map((worker) => worker.terminate()));
  return gain;
}

if (!isMainThread) parentPort.on("message", (end) => parentPort.postMessage(loopsUntil(end)));
