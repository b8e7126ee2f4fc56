import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { opencl } from "../../src/languages/opencl/language.js";
import { shrink } from "../../src/reduce/search-test-case.js";
import { dialect, launchOf, testCaseOf, trace } from "./support.js";

const SAME_BUG = { kind: "same-bug" };
const OPTIONS = { language: opencl, dialect, jobs: 1, seed: 1 };

function evaluatorOf(isInteresting) {
  const test = async ({ launch }) => (isInteresting(launch.source) ? SAME_BUG : { kind: "no-bug" });
  return { validate: async () => 0, test, probe: test, adopt() {}, trace };
}

describe("in text mode, a keep comment protects", () => {
  test.each([
    ["the line that it ends", "o[0] = f(1, 2) + 3; // clshrink: keep\n"],
    ["the next line", "// clshrink: keep\no[0] = f(1, 2) + 3;\n"],
    ["a statement after blank lines and comments", "/* CLSHRINK : keep */\n\n// why\no[0] = f(1, 2) + 3;\n"],
    ["all lines of the next statement", "// clshrink: keep\no[0] = f(1,\n2)\n+ 3;\n"],
    ["all lines of the statement that it ends", "o[0] = f(1,\n2)\n+ 3; // clshrink: keep\n"],
    ["a loop", "// clshrink: keep\nfor (int i = 0;\ni < 2;\ni++)\n{\no[i] = 1;\no[2] += i;\n}\n"],
    ["both arms of an if", "// clshrink: keep\nif (o[0]) {\no[1] = 1;\n}\nelse\no[1] = 2 + o[2];\n"],
  ])("%s, and no more", async (_, kept) => {
    const launch = launchOf(`kernel void k(global int *o) {\nbefore(1);\n${kept}after(2);\n}\n`);
    const evaluator = evaluatorOf((source) => source.includes("kernel"));
    const { source } = (await shrink({ launch }, evaluator, OPTIONS)).best.launch;
    expect(source).toContain(kept);
    expect(source).not.toMatch(/before|after/);
  });
});

describe("a kernel whose first max() is planted to go wrong", () => {
  const chain = Array.from({ length: 14 }, (_, i) => `int v${i + 1} = max(v${i}, ${i}) + 1;`).join("\n");
  const start = testCaseOf(launchOf(`kernel void k(global int *o) { int v0 = o[0]; ${chain} o[0] = v14; }`));
  const wrong = { argument: 0, byte: 0 };

  /** Runs the reference with and without the fault. */
  async function planted(testCase) {
    const faulty = testCaseOf({ ...testCase.launch, source: testCase.launch.source.replace("max(v0", "min(v0") });
    const [good, bad] = await Promise.all([trace(testCase), trace(faulty)]);
    const byte = good && bad ? (good.buffers[0]?.findIndex((value, at) => value !== bad.buffers[0][at]) ?? -1) : -1;
    return byte < 0 ? { kind: "no-bug" } : { ...SAME_BUG, wrong: { argument: 0, byte } };
  }

  test.each([1, 4])("keeps just that call, with %i jobs", async (jobs) => {
    const { best } = await shrink(
      start,
      { ...evaluatorOf(), test: planted, probe: planted },
      { ...OPTIONS, jobs, wrong },
    );
    expect(best.launch.source.match(/max\(\w*/g)).toEqual(["max(v0"]);
  });

  test.each(["probe", "trace"])("comes back at once when it is aborted in the evaluator's %s", async (method) => {
    const controller = new AbortController();
    const slow = async (...args) => {
      const signal = args.find((each) => each instanceof AbortSignal);
      signal.throwIfAborted();
      setImmediate(() => controller.abort());
      await once(signal, "abort");
      throw signal.reason;
    };
    const evaluator = { ...evaluatorOf(() => false), [method]: slow };
    const { best } = await shrink(start, evaluator, { ...OPTIONS, wrong, signal: controller.signal });
    expect(controller.signal.aborted).toBe(true);
    expect(best.launch.source).toBe(start.launch.source);
  });
});

test("at a fixed point, a larger kernel may lead to a smaller one", async () => {
  const source = "kernel void k(global int *o) { for (int i = 0; i < 2; i++) { *o += *o; ++*o; } }";
  const needsIncrementFirst = (text) =>
    /(for|\+\+\*o).*\*o \+= \*o/s.test(text) && /^(?!.*for).*\+\+\*o|i < 2; i\+\+.*\+\+\*o/s.test(text);
  const onTest = vi.fn();
  const { best } = await shrink(testCaseOf(launchOf(source)), evaluatorOf(needsIncrementFirst), { ...OPTIONS, onTest });
  expect(onTest).toHaveBeenCalledWith("growing step");
  expect(best.launch.source).toMatch(/{\s+\+\+\*o;\s+\*o \+= \*o;\s+}/);
});

test("statistics give each pass's title beside its released name", async () => {
  const start = testCaseOf(launchOf("kernel void k(global int *o) { o[0] = 1; }"));
  const { passes } = await shrink(
    start,
    evaluatorOf((source) => /o.* = 1/.test(source)),
    OPTIONS,
  );
  expect(passes).toContainEqual(expect.objectContaining({ title: "peephole", name: "spelling", successes: 1 }));
});
