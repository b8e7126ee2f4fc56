import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { caseFiles } from "../../src/case/save.js";
import { interpret } from "../../src/reference/interpret.js";
import { outOf, requestFor } from "../reference/support.js";
import { folderWith, refusal } from "./support.js";

const FIXTURES = "test/case/fixtures/intercept";
const PRINTED = new Map(
  [...readFileSync(`${FIXTURES}/printed.txt`, "utf8").matchAll(/(\w+) (.*)/g)].map(([, kernel, numbers]) => [
    kernel,
    numbers.split(" ").map(Number),
  ]),
);
const LEFT_OUT = {
  indirect: /argument 1 holds pointers/,
  rows: /argument 1 is a 1-D image array, whose pixels the Intercept Layer fails to read/,
  unset: /argument 1 was set both to a buffer and to a null pointer.*Delete Pre\/\S+_Arg_1_\S+ if it was null/,
  clone: /argument 0 is not recorded.*clCloneKernel/,
  distance: /argument 2 has the data of argument 1 from byte 128 on.*overlapping sub-buffers/,
};

/** Loads a copy of a kernel's dump. `change` gives a file's new contents, or null to delete it. */
function load(kernel, change = (_name, _data) => undefined) {
  const own = readdirSync(`${FIXTURES}/Replay`).find((name) => name.endsWith(`_${kernel}`));
  const folder = join(FIXTURES, "Replay", own);
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  const files = names.map((name) => {
    const data = readFileSync(join(folder, name));
    const changed = change(name, data);
    return [name, changed === undefined ? data : changed];
  });
  return loadCase(folderWith(new Map(files.filter(([, data]) => data !== null))));
}

const without = (pattern) => (name) => (pattern.test(name) ? null : undefined);
const replay = async (loading) => outOf(interpret(requestFor(await loading)), 4);

test.each([...PRINTED].filter(([kernel]) => !LEFT_OUT[kernel]))("%s replays to %j", async (kernel, numbers) => {
  const c = await load(kernel);
  expect(await replay(c)).toEqual(numbers);
  expect(await replay(loadCase(folderWith(caseFiles(c))))).toEqual(numbers);
});

test.each(Object.entries(LEFT_OUT))("%s is left out, with the cause", async (kernel, pattern) => {
  expect(await refusal(load(kernel))).toMatch(pattern);
});

test("deleting a file says whether the buffer or the null pointer came last", async () => {
  expect(await replay(load("unset", without(/^Pre.*_Arg_1_/)))).toEqual(PRINTED.get("unset"));
  expect(await replay(load("unset", without(/^Local1/)))).toEqual([0, 1, 4, 9]);
  expect(await refusal(load("reset", without(/^Post/)))).toMatch(/both to a buffer and to a null pointer/);
});

test("a source that cannot be read still gives the arguments", async () => {
  const needsHeader = (name, data) => (name === "kernel.cl" ? `#include "absent.h"\n${data}` : undefined);
  expect((await load("row", needsHeader)).args).toMatchObject([{ kind: "buffer" }, { size: [3] }, { kind: "sampler" }]);
  expect((await load("mixed", needsHeader)).args[4]).toMatchObject({ kind: "scalar", data: new Uint8Array(8) });
  expect(await refusal(load("clone", needsHeader))).toMatch(LEFT_OUT.clone);
});

test("overlapping sub-buffers are left out if the launch has written their shared bytes", async () => {
  const written = (offsets) => (name, data) => {
    const offset = offsets[/^Post.*_Arg_(\d)_/.exec(name)?.[1]];
    return offset === undefined ? undefined : data.fill(255, offset, offset + 4);
  };
  expect(await refusal(load("windows", written({ 1: 132, 2: 4 })))).toMatch(LEFT_OUT.distance);
  expect(await replay(load("windows", written({ 1: 132 })))).toEqual(PRINTED.get("windows"));
  expect(await replay(load("windows", written({ 1: 0 })))).toEqual(PRINTED.get("windows"));
});

test("buffers that are unrelated, copies or fills are not taken to overlap", async () => {
  const data = fc.uint8Array({ minLength: 256, maxLength: 256 });
  const fills = fc.uint8Array({ minLength: 4, maxLength: 4 }).map((word) => Buffer.alloc(256, word));
  const pairs = fc.oneof(
    fc.tuple(data, data),
    data.map((one) => [one, one]),
    fills.map((one) => [one, one.subarray(128)]),
  );
  const property = fc.asyncProperty(pairs, async (pair) => {
    const c = await load("distance", (name) => pair[/_Arg_(\d)_/.exec(name)?.[1] - 1]);
    expect(c.args.map(({ kind }) => kind)).toEqual(["buffer", "buffer", "buffer"]);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test("a dump with no launch names what the layer does not record", async () => {
  const folder = folderWith({ "clintercept_report.txt": "Total Enqueues: 2\n" });
  expect(await refusal(loadCase(folder))).toMatch(/recorded no launch.*clEnqueueTask/);
});
