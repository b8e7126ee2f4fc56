import { receiveMessageOnPort } from "node:worker_threads";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { languageOf } from "../../src/languages/registry.js";
import { GroupOrder } from "../../src/reference/group-order.js";
import { interpret } from "../../src/reference/interpret.js";
import { Launcher } from "../../src/reference/launcher.js";
import { ByteSet } from "../../src/reference/parallel/byte-set.js";
import { HelperThreads } from "../../src/reference/parallel/helper-threads.js";
import { takePart } from "../../src/reference/parallel/messages.js";
import { OpenRun } from "../../src/reference/parallel/open-run.js";
import { PartRunner } from "../../src/reference/parallel/part.js";
import { partAt } from "../../src/reference/parallel/partition.js";
import { Reference } from "../../src/reference/reference.js";
import { typeCode } from "../../src/reference/stored-types.js";
import { imageOf } from "./images.js";
import { buffer, defined, faultOf, launchOf, requestFor } from "./support.js";
import { runIn } from "./tiers.js";

const language = await languageOf("k.cl").runtime();
const ITEMS = 120;

function requestOf(code, setup = {}) {
  const items = setup.global?.[0] ?? ITEMS;
  const args = [
    buffer(new Int32Array(items + 8)),
    buffer(Int32Array.from({ length: items }, (_, i) => i)),
    buffer(Float32Array.from({ length: items + 8 }, (_, i) => i / 10)),
  ];
  return requestFor(launchOf(code, { global: [items], local: [2], args, ...setup }), setup);
}

/** Two helpers that take turns on this thread. `isWhole` says that the last run got all its parts from them. */
function split(request) {
  const runners = [0, 1]
    .map(() => new Launcher(request, language))
    .map((one) => new PartRunner(one, new GroupOrder(one)));
  let isWhole = false;
  function* partsOf({ spec, partition, contended }) {
    for (const runner of runners) runner.assumeContention(contended);
    for (let [start, turn] = [0, 0]; start < spec.groups; turn++) {
      const part = structuredClone(runners[turn % 2].run(spec, partAt(partition, start)));
      start = part.end;
      isWhole = part.end === spec.groups && part.ending.status === "ok";
      yield part;
    }
  }
  return {
    result: interpret(request, language, { threads: 2, longSteps: 0, partsOf, startEarly() {}, close() {} }),
    isWhole,
  };
}

/** Neither the numbering of the sources of error means anything, nor whether a store of the declared type is noted. */
function canonical(result) {
  if (result.status !== "ok") return result;
  const sources = result.bounds?.sources.map((source) => JSON.stringify(source));
  const bounds = result.bounds?.buffers.map(
    (one) => one && { ...one, source: [...one.source].map((n) => sources[n - 1]) },
  );
  const declared = ["int", "int", "float"].map(typeCode);
  const stored = result.stored.map((codes, index) => codes?.map((code) => code || declared[index]));
  return JSON.stringify({ ...result, bounds, stored }, (_, value) =>
    value instanceof Uint8Array ? value.join() : value,
  );
}

const INDEPENDENT = [
  "out[id] += in[id] * 3;",
  "f[id] = f[id] * 1.1f + 0.3f;",
  "if (id > 70) f[id] = sin(f[id]) - sin(f[id] + 1e-4f);",
  "if (id == 90) f[id] = native_exp(f[id]);",
  "if (f[id] * 0.1f + 0.2f > 0.7f) out[id] = 1;",
  "if (id % 50 == 0) out[id + (f[id] * 0.1f - f[id] * 0.1f > 0 ? 0 : 0)] = 2;",
  "if (id % 3 == 0) ((global char *)(out + id))[1] = 7;",
  'if (id % 25 == 0) printf("%d %f\\n", id, f[id] * 1.1f + 0.5f);',
  "for (int i = 0; i < id % 7; i++) out[id] ^= out[121] + i;",
  "l[id % 2] = id; barrier(CLK_LOCAL_MEM_FENCE); out[id] += l[1 - id % 2]; barrier(CLK_LOCAL_MEM_FENCE);",
  "if (id % 4 == 0 && id % 3 == 0) *(global float3 *)(f + id) = (float3)(0.5f, NAN, f[id] * 1.1f + 1);",
  "if (id > 80) { int q = 1 / (id - 100); }",
];
const index = fc.integer({ min: 0, max: ITEMS - 1 });
const interfering = fc.oneof(
  fc.tuple(index, index).map(([item, at]) => `if (id == ${item}) out[${at}] = 5;`),
  fc.tuple(index, index).map(([item, at]) => `if (id == ${item}) out[id] = in[out[${at}] - 1];`),
  fc
    .tuple(index, index)
    .map(([a, b]) => `if (id == ${a} || id == ${b}) ((global char *)out)[${4 * ITEMS} + id % 2] = 1;`),
  fc.tuple(index, index).map(([a, b]) => `if (id == ${a}) v[30].x = 1; if (id == ${b}) v[30].y = 1;`),
  fc.tuple(index, index).map(([a, b]) => `if (id == ${a}) v[30].x = 1; if (id == ${b}) out[id] = v[30].y;`),
  fc.tuple(index, index).map(([a, b]) => `if (id == ${a}) ((global int *)in)[0] = 1; if (id == ${b}) out[id] = in[0];`),
  index.map((item) => `if (id == ${item}) out[121] = 1;`),
  index.map((item) => `if (id >= ${item}) out[id] = INT_MAX - 1 + in[id];`),
  index.map((item) => `if (id == ${item}) while (out[122] == 0);`),
  index.map((item) => `if (id >= ${item}) out[id] = atomic_inc(out + 123);`),
  index.map(
    (item) =>
      `l[id % 2] = 0; barrier(CLK_LOCAL_MEM_FENCE); out[id] = atomic_inc(l + (id < ${item}) * (id % 2)); barrier(CLK_LOCAL_MEM_FENCE);`,
  ),
  index.map((item) => `if (id == ${item}) out[id] = mystery(out);`),
  index.map((item) => `if (id == ${item}) out[id] = in[1000];`),
);
const kernelOf = (statements) => `local int l[2]; global int4 *v = (global int4 *)out; ${statements.join("\n")}`;

test.each(INDEPENDENT)("independent groups are split, with the result of one thread: %s", (statement) => {
  const request = requestOf(kernelOf([statement]));
  const { result, isWhole } = split(request);
  expect(isWhole).toBe(true);
  expect(canonical(defined(result))).toEqual(canonical(interpret(request)));
});

test("any launch gives the result of one thread, with its races, faults and step limit", () => {
  const statements = fc
    .tuple(fc.subarray(INDEPENDENT, { maxLength: 3 }), fc.array(interfering, { maxLength: 2 }))
    .chain((lists) => fc.shuffledSubarray(lists.flat(), { minLength: lists.flat().length }));
  const setup = fc.record(
    {
      once: fc.boolean(),
      skipSamples: fc.boolean(),
      maxSteps: fc.integer({ min: 200, max: 3000 }),
      groups: fc.record({ first: fc.array(fc.nat(70), { maxLength: 20 }), only: fc.boolean() }),
      allow: fc.subarray(["data-race", "signed-overflow"]),
    },
    { requiredKeys: ["once"] },
  );
  const statuses = new Set();
  const property = fc.property(statements, setup, (code, rest) => {
    const request = requestOf(kernelOf(code), rest);
    const expected = interpret(request);
    statuses.add(expected.fault?.message.includes("from different work-groups") ? "race" : expected.status);
    expect(canonical(split(request).result)).toEqual(canonical(expected));
  });
  fc.assert(property, { seed: 11, numRuns: 80 });
  expect([...statuses].sort()).toEqual(["fault", "ok", "race", "unchecked"]);
});

const PAGE_INTS = 1024;
const counting = (length) => Float32Array.from({ length }, (_, at) => at + 0.5);

test.each(
  [
    "*p += 1;",
    "((global char *)p)[1] = 7;",
    "vstore4(vload4(0, p - 2) + 1, 0, p - 2);",
    "typedef struct { int a[3]; } S; *(global S *)(p - 1) = *(global const S *)(p + PAGE / 2 - 1);",
    "typedef struct { int a[3]; } S; *(global S *)p = *(global const S *)(p - 3); out[id * PAGE] = 1;",
    "*(global float3 *)q = q[4] * 1.1f + 1;",
    "if (f[1] * 0.1f - f[1] * 0.1f > 0) q[0] = 1; q[-1] = q[-2] * 1.1f + 1;",
    "*p = 1; if (id % 3 == 0) { int n = p[-1]; end: p[-1] = n + *p; if (n < 0) goto end; }",
    "*p = 2; *q = sin(q[-1]) - sin(q[-1] + 1e-3f) > 0.0003f;",
  ].flatMap((code) => ["closures", "generated"].map((tier) => [tier, code])),
)("a part in %s finds the input in each page that it accesses: %s", (tier, code) => {
  const items = 12;
  const data = () => buffer(counting((2 * items + 1) * PAGE_INTS));
  const start = `enum { PAGE = 2 * ${PAGE_INTS} }; global int *p = out + id * PAGE + PAGE / 2; global float *q = f + (p - out);`;
  const request = requestOf(`${start} ${code}`, { global: [items], args: [data(), buffer(new Int32Array(1)), data()] });
  const { result, isWhole } = runIn(tier, () => split(request)).result;
  expect(isWhole).toBe(true);
  expect(canonical(defined(result))).toEqual(canonical(runIn(tier, () => interpret(request)).result));
});

test.each(["closures", "generated"])("a part in %s writes to an image whose other pixels stay", (tier) => {
  const source = `kernel void k(write_only image2d_t out) {
    int y = get_global_id(0); write_imagef(out, (int2)(5, y), y * 0.1f + (y & 1 ? NAN : 1)); write_imagef(out, (int2)(6, y), 1); }`;
  const image = imageOf("2d", { size: [256, 12], data: new Uint8Array(counting(4 * 256 * 12).buffer) });
  const request = requestOf("", { source, global: [12], args: [image] });
  const { result, isWhole } = runIn(tier, () => split(request)).result;
  expect(isWhole).toBe(true);
  expect(canonical(defined(result))).toEqual(canonical(runIn(tier, () => interpret(request)).result));
});

test("`%s` finds its text in a page that its part has not accessed", () => {
  const text = new Uint8Array(3 * 4 * PAGE_INTS);
  text.set(Buffer.from("hello"), 8 * PAGE_INTS);
  const args = [text, new Int32Array(1), new Int32Array(1)].map(buffer);
  const code = `out[id] = 1; if (id == 7) printf("%s", (global char *)(out + ${2 * PAGE_INTS}));`;
  expect(defined(split(requestOf(code, { args, allow: ["printf-format"] })).result).stdout).toBe("hello");
});

test.each(["id >= 70", "id % 8 < 2", "id < 2"])(
  "a launch is split if a local atomic is contended only where %s",
  (where) => {
    const barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    const request = requestOf(
      kernelOf([`l[id % 2] = 0; ${barrier} out[id] = atomic_inc(l + (${where} ? 0 : id % 2));`]),
    );
    const { result, isWhole } = split(request);
    expect(isWhole).toBe(true);
    expect(canonical(defined(result))).toEqual(canonical(interpret(request)));
  },
);

test.each([
  ["out[id] = 1;", { once: true }],
  ["if (id % 3) out[id] = 1; if (id == 3) out[id] = native_sin(2.0f);", {}],
  ["if (id % 3) ((global float *)out)[id] = f[id] / 3;", { skipSamples: true }],
  ["out[id] = 1; if (id < 8) out[120 + id] = 1;", { skipSamples: true }],
  ["f[id] = 1;", {}],
])("what no part writes of an uninitialized buffer is not compared: %s", (code, setup) => {
  const request = requestOf(code, setup);
  request.launch.args[0].uninitialized = true;
  const { result, isWhole } = split(request);
  expect(isWhole).toBe(true);
  expect(defined(result).ignoreMask).toEqual(interpret(request).ignoreMask);
});

test("each part finds an uninitialized buffer unset", () => {
  const request = requestOf("out[id] = id == 100 ? out[121] + 1 : 1;");
  request.launch.args[0].uninitialized = true;
  expect(faultOf(split(request).result)).toEqual(faultOf(interpret(request)));
});

test("the parts cover each group once, and the first and the last are single groups", () => {
  const sizes = { groups: fc.integer({ min: 1, max: 1e5 }), groupItems: fc.integer({ min: 1, max: 1024 }) };
  const property = fc.property(fc.record({ ...sizes, threads: fc.integer({ min: 2, max: 64 }) }), (partition) => {
    const parts = [partAt(partition, 0)];
    while (parts.at(-1).end < partition.groups) parts.push(partAt(partition, parts.at(-1).end));
    expect([parts[0].end, parts.at(-1)]).toEqual([1, { start: partition.groups - 1, end: partition.groups }]);
  });
  fc.assert(property, { seed: 11 });
});

test("steps for each thread cover more groups, but not where one thread has to run them all", () => {
  const groupsOf = (code, stepsArePerThread) =>
    defined(split(requestOf(code, { maxSteps: 100, stepsArePerThread })).result).coverage.groups;
  expect(groupsOf("out[id] = 1;", true)).toBeGreaterThan(1.8 * groupsOf("out[id] = 1;", false));
  expect(groupsOf("atomic_inc(out);", true)).toBe(groupsOf("atomic_inc(out);", false));
});

test("a set of bytes meets a range only if they share a byte", () => {
  const range = fc.tuple(fc.nat(99), fc.integer({ min: 1, max: 70 })).map(([start, size]) => [start, start + size]);
  const property = fc.property(range, range, (a, b) => {
    expect(new ByteSet(200).add(a).intersects(b)).toBe(a[0] < b[1] && b[0] < a[1]);
  });
  fc.assert(property, { seed: 11 });
});

test("helper threads cover a long launch, and find a race between its ends", async () => {
  const reference = new Reference({ jobs: 1, threads: 2 });
  onTestFinished(() => reference.close());
  // The first group is far longer than the others, which makes the launch seem long.
  const slow = "int n = id == 0 ? 9000 : 1; for (int i = 0; i < n; i++) out[id] += id;";
  const setup = { global: [4096], maxSteps: 1e8 };
  const request = requestOf(`${slow} f[id] = f[id] * 1.1f + 1;`, setup);
  expect(canonical(await reference.interpret(request))).toEqual(canonical(interpret(request)));
  const racing = requestOf(`${slow} if (id == 4000) out[9] = 0;`, setup);
  expect(faultOf(await reference.interpret(racing))).toEqual(faultOf(interpret(racing)));
});

test("a launch whose helpers never answer is run by its own thread", () => {
  const request = requestOf("int n = id == 0 ? 9000 : 1; for (int i = 0; i < n; i++) out[id] += id;", {
    global: [4096],
    maxSteps: 1e8,
  });
  const postMessage = vi.fn();
  const helpers = new HelperThreads(request, 4, { postMessage });
  expect(canonical(interpret(request, language, helpers))).toEqual(canonical(interpret(request)));
  expect(postMessage.mock.calls.map(([{ ports }]) => ports.length)).toEqual([3]);
});

test("a launch that is known to be long is split from its start, unless its steps are limited", () => {
  const asksForHelp = (setup) => {
    const request = requestOf("out[id] = 1;", { maxSteps: 1e8, ...setup });
    const postMessage = vi.fn();
    const helpers = new HelperThreads(request, 2, { postMessage });
    expect(canonical(interpret(request, language, helpers))).toEqual(canonical(interpret(request)));
    return postMessage.mock.calls.length > 0;
  };
  const setups = [{}, { expectedSteps: 1e6 }, { expectedSteps: 1e7 }, { expectedSteps: 1e7, maxSteps: 1e6 }];
  expect(setups.map(asksForHelp)).toEqual([false, false, true, false]);
});

const UNBOUNDED = "f[id] = native_exp(f[id]);";

test.each([
  [UNBOUNDED, true],
  ["f[id] = f[id] * 1.1f + 1;", false],
])("the run that follows incomplete bounds starts early: %s", (code, follows) => {
  const request = requestOf(code, { skipSamples: true, maxSteps: 1e8, expectedSteps: 1e7 });
  const helpers = new HelperThreads(request, 2, { postMessage() {} });
  const [startEarly, partsOf] = ["startEarly", "partsOf"].map((method) => vi.spyOn(helpers, method).mock.calls);
  interpret(request, language, helpers);
  expect(partsOf.length).toBe(follows ? 2 : 1);
  expect(startEarly[0]?.[0]).toEqual(partsOf[1]?.[0]);
});

test("the early run stops before one thread runs a launch that cannot be split", () => {
  const code = `${UNBOUNDED} if (id > 60) atomic_inc(out);`;
  const request = requestOf(code, { skipSamples: true, maxSteps: 1e8, expectedSteps: 1e7 });
  const helpers = new HelperThreads(request, 2, { postMessage() {} });
  const spies = [vi.spyOn(OpenRun.prototype, "stop"), vi.spyOn(Launcher.prototype, "launch")];
  onTestFinished(() => vi.restoreAllMocks());
  interpret(request, language, helpers);
  const [stops, launches] = spies.map(({ mock }) => mock);
  expect(stops.contexts.map(({ split }) => split.spec.bounds)).toEqual(["find", undefined]);
  expect(stops.invocationCallOrder[1]).toBeLessThan(launches.invocationCallOrder.at(-2));
});

/** Sixteen threads, and a run that has started early and has one part. `told` gives the runs that helpers have heard of since. */
function startedEarly(ending = { status: "ok", summary: { steps: 1, stdout: "" } }) {
  const postMessage = vi.fn();
  const helpers = new HelperThreads({}, 16, { postMessage });
  onTestFinished(() => helpers.close());
  const partition = { groups: 3, groupItems: 1, threads: 16 };
  const split = { spec: { groups: 3 }, partition, contended: [], budget: 100 };
  const runners = (asked) =>
    [...helpers.partsOf(asked, { run: (_, span) => ({ ...span, by: "own" }) })].map(({ by }) => by);
  const present = helpers.partsOf({ ...split, spec: { groups: 3, bounds: "find" } }, { run: (_, span) => span });
  present.next();
  const [[{ ports }]] = postMessage.mock.calls;
  const told = () => ports.flatMap((port) => receiveMessageOnPort(port)?.message ?? []);
  while (told().length > 0);
  helpers.startEarly(split);
  const [wanted, ...others] = told();
  ports[0].postMessage({ run: wanted.run, part: { ...takePart(wanted), ending, by: "helper" } });
  Array.from(present);
  return { split, wanted, early: 1 + others.length, told, runners };
}

test("a run that two helpers have started early keeps their parts, and all join it", () => {
  const { split, wanted, early, told, runners } = startedEarly();
  expect([early, [...wanted.next]]).toEqual([2, [1]]);
  expect(runners(structuredClone(split))).toEqual(["helper", "own", "own"]);
  expect(told().length).toBe(15);
});

test.each([
  { status: "ok", summary: { steps: 100, stdout: "" } },
  { status: "ok", summary: { steps: 1, stdout: "text" } },
  { status: "dependent" },
])("an early run stops at a part with %j, and goes on from there once it is wanted", (ending) => {
  const { split, wanted, runners } = startedEarly(ending);
  expect(takePart(wanted)).toBeUndefined();
  expect(runners(split)).toEqual(["helper", "own", "own"]);
});

test("an early run is dropped if more sites are contended since", () => {
  const { split, wanted, runners } = startedEarly();
  expect(runners({ ...split, contended: [{}] })).toEqual(["own", "own", "own"]);
  expect(takePart(wanted)).toBeUndefined();
});

test("helper threads that go from one run to another give the result of one thread", async () => {
  const reference = new Reference({ jobs: 1, threads: 3 });
  onTestFinished(() => reference.close());
  const atomic = "l[id % 2] = 0; barrier(CLK_LOCAL_MEM_FENCE); out[id] = atomic_inc(l + (id < 3000) * (id % 2));";
  const long = { global: [4096], skipSamples: true, maxSteps: 1e8, expectedSteps: 1e7 };
  // The first may end before the helpers have started.
  for (const code of [
    atomic,
    atomic,
    "",
    'if (id % 500 == 0) printf("%d\\n", id);',
    "if (id == 3000) out[id] = in[5000];",
  ]) {
    const request = requestOf(kernelOf([UNBOUNDED, code]), long);
    expect(canonical(await reference.interpret(request))).toEqual(canonical(interpret(request)));
  }
});
