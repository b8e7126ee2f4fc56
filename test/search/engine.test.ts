import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { BatchValidator } from "../../src/reduce/engine/batch-validator.js";
import { search } from "../../src/reduce/engine/search.js";
import { precedes } from "../../src/reduce/engine/search-problem.js";

/** Deleting from a list of numbers, with a planted bug that needs some of them. */
function listProblem(needed, { isValid = () => true, delay = () => 0 } = {}) {
  const log = { tested: [], accepted: [] };
  const problem = {
    tiers: 1,
    edits: async (list) =>
      list.map((item) => ({
        key: `${item}`,
        pass: "delete",
        gain: 1,
        risk: 3 / list.length,
        span: [item, item + 1],
        exhaustive: true,
      })),
    apply: (list, edits) => list.filter((item) => !edits.some(({ key }) => key === `${item}`)),
    key: (list) => list.join(),
    rank: (list) => [list.length],
    size: (list) => list.length,
    validate: async (list) => (isValid(list) ? list : undefined),
    async test(list) {
      log.tested.push(list);
      await new Promise((resolve) => setTimeout(resolve, delay()));
      return needed.every((item) => list.includes(item)) ? list : undefined;
    },
    onBest: (list) => void log.accepted.push(list),
  };
  return { problem, log };
}

const upTo = (length) => Array.from({ length }, (_, item) => item);

test("ends at exactly what is needed, only ever shrinks, and tests nothing twice", async () => {
  const needs = fc.uniqueArray(fc.nat(59), { maxLength: 5 });
  const property = fc.asyncProperty(needs, fc.constantFrom(1, 2, 4, 16), fc.nat(), async (needed, jobs, seed) => {
    let turn = seed;
    const { problem, log } = listProblem(needed, { delay: () => turn++ % 3 });
    const best = await search(upTo(60), problem, { jobs, seed });
    expect(best).toEqual(needed.toSorted((a, b) => a - b));
    expect(new Set(log.tested.map(String)).size).toBe(log.tested.length);
    for (const [index, list] of log.accepted.slice(1).entries()) {
      expect(precedes([list.length], [log.accepted[index].length])).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("reaches a fixed point whenever results arrive, also while it chooses a batch", async () => {
  const pauses = fc.array(fc.nat(12), { minLength: 7, maxLength: 20 });
  const needs = fc.uniqueArray(fc.nat(7), { maxLength: 3 });
  const property = fc.asyncProperty(needs, pauses, async (needed, ticks) => {
    let turn = 0;
    const late = async (value) => {
      for (let tick = ticks[turn++ % ticks.length]; tick > 0; tick--) await undefined;
      return value;
    };
    const { problem } = listProblem(needed);
    const quick = {
      ...problem,
      tiers: 2,
      edits: (list, tier) => late(problem.edits(list.filter((item) => item % 2 === tier))),
      validate: late,
      test: (list) => late(needed.every((item) => list.includes(item)) ? list : undefined),
    };
    expect(await search(upTo(8), quick, { jobs: 2, seed: 1 })).toEqual(needed.toSorted((a, b) => a - b));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("ends where no single edit succeeds, with any jobs, also where edits that succeed alone fail together", async () => {
  const clauses = fc.array(fc.uniqueArray(fc.nat(23), { minLength: 1, maxLength: 3 }), { maxLength: 5 });
  const pauses = fc.array(fc.nat(4), { minLength: 5, maxLength: 11 });
  const property = fc.asyncProperty(clauses, pauses, fc.constantFrom(2, 4, 16), async (needs, ticks, jobs) => {
    const showsBug = (list) => needs.every((anyOf) => anyOf.some((item) => list.includes(item)));
    let [turn, running] = [0, 0];
    const { problem, log } = listProblem([]);
    async function test(list, _, signal) {
      expect(++running).toBeLessThanOrEqual(jobs);
      for (let tick = ticks[turn++ % ticks.length]; tick > 0; tick--) await nextTurn();
      running--;
      signal.throwIfAborted();
      return showsBug(list) ? list : undefined;
    }
    const best = await search(upTo(24), { ...problem, test }, { jobs, seed: 1 });
    expect([best, ...log.accepted].every(showsBug)).toBe(true);
    expect(best.filter((item) => showsBug(best.filter((other) => other !== item)))).toEqual([]);
    expect(running).toBe(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

/** How many tests follow one another, where all take equally long. */
async function roundsOf(start, problem, jobs) {
  let [rounds, waiting, done] = [0, [], false];
  const test = async (list) => {
    await new Promise((resolve) => waiting.push(resolve));
    return problem.isInteresting(list) ? list : undefined;
  };
  const best = search(start, { ...problem, test }, { jobs, seed: 1 }).finally(() => (done = true));
  while (!done) {
    for (let tick = 0; tick < 200; tick++) await nextTurn();
    if (waiting.length > 0) rounds++;
    for (const resolve of waiting.splice(0)) resolve();
  }
  return { best: await best, rounds };
}

test("16 jobs need less than a quarter of the rounds of one", async () => {
  const needed = [3, 41, 42, 87, 120, 166];
  const problem = { ...listProblem([]).problem, isInteresting: (list) => needed.every((item) => list.includes(item)) };
  const [one, many] = [await roundsOf(upTo(200), problem, 1), await roundsOf(upTo(200), problem, 16)];
  expect(many.best).toEqual(needed);
  expect(many.rounds).toBeLessThan(one.rounds / 4);
});

test("tests an edit that only exists after another while that one is being tested", async () => {
  const { problem } = listProblem([]);
  const lastOnly = async (list) => (await problem.edits(list)).slice(-1).map((edit) => ({ ...edit, risk: 0.1 }));
  const chain = { ...problem, edits: lastOnly, isInteresting: (list) => list.length > 0 };
  const { best, rounds } = await roundsOf(upTo(21), chain, 8);
  expect(best).toEqual([0]);
  expect(rounds).toBeLessThanOrEqual(4);
});

test("aborts the probe of a head that fails its own test", async () => {
  const { problem } = listProblem([5]);
  const signals = [];
  const slowTest = async (...args) => {
    await new Promise((resolve) => setTimeout(resolve, 5));
    return problem.test(...args);
  };
  const probe = ({ candidate }, signal) => {
    if (candidate.includes(5) || signals.length > 0) return undefined;
    signals.push(signal);
    return once(signal, "abort").then(() => signal.throwIfAborted());
  };
  expect(await search(upTo(40), { ...problem, test: slowTest, probe }, { jobs: 4, seed: 1 })).toEqual([5]);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
}, 10_000);

test("finds 4 needed items among 1,000 in under 80 tests", async () => {
  const { problem, log } = listProblem([3, 410, 411, 870]);
  await search(upTo(1000), problem, { jobs: 1, seed: 1 });
  expect(log.tested.length).toBeLessThan(80);
});

test("spends no test on a candidate that the validate rejects", async () => {
  const isValid = (list) => !list.includes(20) || list.includes(7);
  const { problem, log } = listProblem([20], { isValid });
  const best = await search(upTo(40), problem, { jobs: 2, seed: 1 });
  expect(best).toEqual([7, 20]);
  expect(log.tested.every(isValid)).toBe(true);
});

test("gives the best so far when aborted", async () => {
  const controller = new AbortController();
  const { problem } = listProblem([5, 150]);
  const best = await search(
    upTo(200),
    { ...problem, onBest: () => controller.abort() },
    { jobs: 2, seed: 1, signal: controller.signal },
  );
  expect(best).toEqual(expect.arrayContaining([5, 150]));
  expect(best.length).toBeGreaterThan(2);
  expect(best.length).toBeLessThan(200);
});

test("passes on an error of the test", async () => {
  const { problem } = listProblem([]);
  const broken = { ...problem, test: () => Promise.reject(new Error("the device is gone")) };
  await expect(search(upTo(10), broken, { jobs: 2, seed: 1 })).rejects.toThrow("the device is gone");
});

test("tries an edit of the whole candidate before a batch of safer edits that gain less", async () => {
  const { problem, log } = listProblem([5]);
  const bold = { key: "bold", pass: "bold", gain: 99, risk: 0.9, span: [0, 100], alone: true };
  const edits = async (list, tier) => [
    ...(list.length === 100 ? [bold] : []),
    ...(await problem.edits(list, tier)).slice(-3).map((edit) => ({ ...edit, gain: 1, risk: 0.001 })),
  ];
  const apply = (list, chosen) => (chosen.includes(bold) ? [5] : problem.apply(list, chosen));
  await search(upTo(100), { ...problem, edits, apply }, { jobs: 1, seed: 1 });
  expect(log.tested[0]).toEqual([5]);
});

test("does not validate again what is left of a batch whose first half was valid", async () => {
  const { problem } = listProblem([], { isValid: (list) => list.includes(3) });
  const apply = vi.fn((list, edits) => list.filter((item) => !edits.includes(item)));
  const validator = new BatchValidator({ ...problem, apply }, { count() {} });
  const base = { candidate: [0, 1, 2, 3], isStale: () => false, onInvalid: vi.fn() };
  expect((await validator.add(base, { candidate: base.candidate, edits: [] }, [0, 1, 2, 3])).candidate).toEqual([3]);
  expect([apply.mock.calls.length, base.onInvalid.mock.calls]).toEqual([3, [[3]]]);
});
