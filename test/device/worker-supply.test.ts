import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import { WorkerSupply } from "../../src/device/worker-supply.js";

const settle = () => new Promise(setImmediate);

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  return () => vi.useRealTimers();
});

/** Its workers become ready only when the test says so. The first one is. */
async function supplyOf(jobs, isGpu = true) {
  const workers = [];
  const starting = [];
  const create = () => {
    const worker = { alive: true, used: false, stop: () => Object.assign(worker, { alive: false }) };
    workers.push(worker);
    return worker;
  };
  const start = () =>
    new Promise((resolve, reject) => {
      const worker = create();
      starting.push((error) => (error ? reject(error) : resolve(worker)));
    });
  const warmUp = async (worker) => Object.assign(worker, { used: true });
  const supply = new WorkerSupply(jobs, Promise.resolve(create()), { isGpu, start, warmUp });
  const acquire = async (fresh = false) => {
    const worker = await supply.acquire({ fresh }, new AbortController().signal);
    return Object.assign(worker, { wasUsed: worker.used, used: true });
  };
  const finishStart = (error?) => {
    starting.shift()?.(error);
    return settle();
  };
  await settle();
  return { supply, workers, starting, acquire, finishStart };
}

test("a run takes a worker that becomes free while another is still starting", async () => {
  const { supply, starting, acquire } = await supplyOf(2);
  const first = await acquire();
  const second = acquire();
  supply.release(first);
  expect([await second, starting.length]).toEqual([first, 1]);
});

test("a CPU's workers all start at once", async () => {
  const { supply, starting } = await supplyOf(16, false);
  void supply.warm();
  expect(starting).toHaveLength(15);
});

test("a GPU's workers start a few at once and then one by one, until there is one for each job", async () => {
  const { supply, workers, starting, finishStart } = await supplyOf(16);
  const warm = supply.warm();
  expect(starting).toHaveLength(2);
  vi.advanceTimersToNextTimer();
  expect(starting).toHaveLength(3);
  while (starting.length > 0) await finishStart();
  await warm;
  expect(workers.filter(({ used }) => used)).toHaveLength(15);
});

test("a reserved run finds its unused worker ready, and no other is started", async () => {
  const { supply, workers, acquire, finishStart } = await supplyOf(2);
  supply.release(await acquire());
  supply.reserve(2);
  await finishStart();
  await finishStart();
  supply.release(await acquire());
  const fresh = await Promise.all([acquire(true), acquire(true)]);
  expect([fresh.map(({ wasUsed }) => wasUsed), workers.length]).toEqual([[false, false], 3]);
});

test("a worker that fails to start fails the run that waits, and is not started again for no run", async () => {
  const { supply, starting, acquire, finishStart } = await supplyOf(2);
  await acquire();
  supply.reserve(1);
  const waiting = expect(acquire()).rejects.toThrow("planted");
  while (starting.length > 0) await finishStart(new Error("planted"));
  await waiting;
});

test("in any order of events, each run is served, alone in its worker, and a fresh run in an unused one", async () => {
  const events = fc.array(fc.constantFrom("run", "fresh", "end", "crash", "ready", "reserve", "warm"), {
    maxLength: 40,
  });
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 6 }),
    events,
    fc.boolean(),
    async (jobs, order, isGpu) => {
      const { supply, workers, starting, acquire, finishStart } = await supplyOf(jobs, isGpu);
      const running = [];
      const served = [];
      let open = 0;
      const run = async (fresh) => {
        open++;
        const worker = await acquire(fresh);
        served.push(worker.alive && !running.includes(worker) && !(fresh && worker.wasUsed));
        running.push(worker);
      };
      const end = (crashes) => {
        if (running.length === 0) return;
        open--;
        supply.release(Object.assign(running.shift(), { alive: !crashes }));
      };
      for (const event of order) {
        if ((event === "run" || event === "fresh") && open < jobs) void run(event === "fresh");
        if (event === "end" || event === "crash") end(event === "crash");
        if (event === "reserve") supply.reserve(1);
        if (event === "warm") void supply.warm();
        await (event === "ready" ? finishStart() : settle());
      }
      for (; starting.length + running.length > 0; await finishStart()) end(false);
      expect([open, served.includes(false)]).toEqual([0, false]);
      expect(workers.filter(({ alive, used }) => alive && used).length).toBeLessThanOrEqual(jobs + 1);
    },
  );
  await fc.assert(property, { seed: 1 });
});
