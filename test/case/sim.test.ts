import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { caseFiles } from "../../src/case/save.js";
import { interpret } from "../../src/reference/interpret.js";
import { requestFor } from "../reference/support.js";
import { folderWith, hexOf, refusal } from "./support.js";

const TYPES = "typedef long int64_t; typedef struct { int a; char b; } S;";

function load(parameter, entry, body = "", start = "", items = 1) {
  const files = {
    "k.cl": `${TYPES}\nkernel void k(${parameter}) { ${body} }\n`,
    "k.sim": `${start}k.cl\nk\n${items} 1 1\n1 1 1\n${entry}\n`,
  };
  return loadCase(join(folderWith(files), "k.sim"));
}

describe("values are those that oclgrind-kernel reads", () => {
  test.each([
    ["global uint *p", "<size=4 fill=-1>", "ffffffff"],
    ["global ushort *p", "<size=4> -2 010", "feff0a00"],
    ["global ulong *p", "<size=8 hex fill=-10>", "f0ffffffffffffff"],
    ["global uint *p", "<size=12 range=-1:1:1>", "ffffffff0000000001000000"],
    ["global char *p", "<size=3 range=2:-2:-2>", "0200fe"],
    ["global int64_t *p", "<size=8 fill=1>", "0100000001000000"],
    ["global float *p", "<size=0 fill=0>", "00"],
    ["short3 v", "<size=6> 1 2 3", "0100020003000000"],
    ["S v", "<size=5 char> 1 0 0 0 2", "0100000002000000"],
    ["int v", "<size=8> 5 6", "05000000"],
  ])("%s: %s", async (parameter, entry, hex) => expect(hexOf((await load(parameter, entry)).args[0])).toBe(hex));

  test("a range of floats is a running sum", async () => {
    const { data } = (await load("global float *p", "<size=32 range=0:0.1:0.7>")).args[0];
    expect(new Uint32Array(data.buffer)[7]).toBe(0x3f333334);
  });

  test("a range of integers ends at its end", async () => {
    const [starts, steps] = [fc.integer({ min: -99, max: 99 }), fc.constantFrom(1, 3, -1, -7)];
    const types = fc.constantFrom(["int", Int32Array], ["uint", Int32Array], ["long", BigInt64Array]);
    const property = fc.asyncProperty(types, starts, steps, fc.nat(9), async ([type, View], start, step, last) => {
      const header = `<size=${(last + 1) * View.BYTES_PER_ELEMENT} range=${start}:${step}:${start + step * last}>`;
      const values = [...new View((await load(`global ${type} *p`, header)).args[0].data.buffer)].map(Number);
      expect(values).toEqual(Array.from({ length: last + 1 }, (_, index) => start + step * index || 0));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test.each([
    ["int4 v", "<size=12> 1 2 3", /k\.sim:5: size=12 leaves a part of "v" without a value\. Write size=16/],
    ["global ushort *p", "<size=2 fill=-65536>", /65536 does not fit ushort/],
    ["global int *p", "<size=4 range=1:0:1>", /does not give 1 element/],
    ["global int *p", "<size=4 ro wo fill=0>", /ro and wo exclude each other/],
  ])("%s: %s is refused", async (parameter, entry, pattern) =>
    expect(await refusal(load(parameter, entry))).toMatch(pattern),
  );
});

test("the first line may give build options", async () => {
  const c = await load("int v", "<size=4> 1", "", "# ARGS: --build-options -cl-std=CL2.0\n");
  expect(c.options).toBe("-cl-std=CL2.0");
});

// The last work-item makes the mistake, when the reference has long been running generated code.
test.each([
  ["ro fill=0", "p[i] = 1", "constant-write"],
  ["ro fill=0", "x = p[i]", undefined],
  ["wo fill=0", "x = p[i]", "write-only-read"],
  ["wo fill=0", "atomic_inc(p + i)", "write-only-read"],
  ["wo fill=0", "p[i] = 1", undefined],
  ["noinit", "p[i] += 1", "uninitialized"],
  ["noinit", "p[i] = 1, p[i] += 1", undefined],
])("with %s, `%s` is the fault %s, also once the case is saved", async (flags, statement, kind) => {
  const body = `int i = get_global_id(0), x = 0; for (int n = 0; n < 50; n++) x += n; if (i == 1999) ${statement};`;
  const c = await load("global int *p", `<size=8000 ${flags}>`, body, "", 2000);
  const saved = await loadCase(folderWith(caseFiles(c)));
  expect(saved.args).toEqual(c.args);
  const outcome = interpret(requestFor(saved));
  expect([outcome.status, outcome.fault?.kind]).toEqual([kind ? "fault" : "ok", kind]);
});
