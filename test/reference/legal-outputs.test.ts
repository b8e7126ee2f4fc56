import { expect, test } from "vitest";
import { CL2, defined, GROUP, GROUPS, ints, outOf, run, type Setup } from "./support.js";

const RELAXED = { options: "-cl-fast-relaxed-math" };

/** Whether `out[0]` has more than one legal value. */
function varies(code: string, setup?: Setup): boolean {
  const result = defined(run(code, setup));
  expect(result.ignoreMask[0]).toBeUndefined();
  const { low, high, unbounded } = result.bounds?.buffers[0] ?? {};
  return Boolean(low && high && (unbounded?.[0] || ints(low)[0] !== ints(high)[0]));
}

test.each([
  "out[0] = in[3] * 7 / in[2];",
  "out[0] = as_int(-f[1] * 0.0f);",
  "out[0] = as_int(1.0f + 2.0f * in[3]);",
  "out[0] = as_int(f[1] + f[2]);",
  "out[0] = as_int(f[1] / f[0]) + as_int(sin(f[0]));",
  "out[0] = as_long((double)f[1] / 3.0);",
  "#pragma OPENCL FP_CONTRACT OFF\n@ out[0] = as_int(f[3] * f[7] - f[2]);",
])("is exact, and takes no samples: %s", (code) => {
  expect(varies(code)).toBe(false);
  expect(defined(run(code)).alternatives).toEqual([]);
});

test.each<[string, Setup?]>([
  ["out[0] = as_int(f[3] * f[7] - f[2]);"],
  ["float s = -f[2]; s += f[3] * f[7]; out[0] = as_int(s);"],
  ["out[0] = as_int(f[1] / f[3]);"],
  ["out[0] = 6.0f / in[3];"],
  ["if (sqrt((float)in[4]) < 2) out[0] = 1;"],
  ["out[0] = f[1] * 1e-38f > 0;"],
  ["out[0] = as_int(f[1] + 1e8f - 1e8f);", RELAXED],
  ["out[0] = signbit(f[1] * 0.0f);", { options: "-cl-no-signed-zeros" }],
  ["out[0] = as_int(f[1] + f[7]);", { embedded: true }],
  ["out[0] = as_int(native_sin(f[1]));", { unboundedUlps: 4 }],
])("a correct driver may vary: %s", (code, setup) => {
  expect(varies(code, setup)).toBe(true);
});

test("small whole numbers stay exact under relaxed math", () => {
  expect(varies("out[0] = 1.0f + 2.0f * in[3];", RELAXED)).toBe(false);
});

const X = "float x = native_sin(f[1]);";

test.each<[string, (number | "ignored")[], Setup?]>([
  [`${X} out[0] = x * 100; out[1] = 5;`, ["ignored", 5]],
  [`${X} if (x > 1) out[id] = 1; out[1] = 5;`, ["ignored", 5]],
  [`${X} int n = 0; while (x < 1) { x += 0.5f; n++; } out[0] = n; out[1] = 5;`, ["ignored", 5]],
  [`${X} int n = 0; for (int i = 0; i < 3; i++) { if (x > 1) break; n++; } out[0] = n; out[1] = 5;`, ["ignored", 5]],
  [`${X} int n = 0; x > 1 && n++; out[0] = n; out[1] = 5;`, ["ignored", 5]],
  [`${X} out[1] = 5; if (x < 1) return; out[0] = 1;`, ["ignored", 5]],
  [`int g(float x) { if (x > 1) return 1; return 2; }@ ${X} out[0] = g(x); out[1] = 5;`, ["ignored", 5]],
  [`void g(int *p) { *p = 1; }@ ${X} int n = 0; if (x > 1) g(&n); out[0] = n; out[1] = 5;`, ["ignored", 5]],
  [`${X} int a[2] = {0, 0}; a[x > 1] = 1; out[0] = a[1]; out[1] = 5;`, ["ignored", 5]],
  ["out[0] = isnan(f[0] / f[0]); out[1] = 5;", ["ignored", 5], RELAXED],
  ["out[id] = id ? 5 : get_local_size(0);", ["ignored", 5], { global: [2], local: undefined }],
  ["*(global int3 *)out = 1;", [1, 1, 1, "ignored"]],
  ["struct S { char c; long l; } s; s.c = 0; s.l = 2; *(global struct S *)out = s;", [0, "ignored", 2, 0]],
  ["out[1 + id] = atomic_inc(out);", [4, "ignored", "ignored", "ignored", "ignored", 0], GROUP],
  ["out[atomic_inc((global int *)f)] = id;", ["ignored", "ignored", "ignored", "ignored"], GROUP],
  ["atomic_add(out, id); atomic_dec(out); atomic_max(out + 1, id); atomic_xchg(out + 2, 1);", [20, 7, 1], GROUPS],
  ["atomic_xchg(out, id); atomic_add(out + 1, 1); atomic_min(out + 1, 2);", ["ignored", "ignored"], GROUP],
  ["out[id] = atomic_inc((global int *)f + 4 * id) == 0;", [1, 0], GROUP],
  ["atomic_inc(out); barrier(CLK_GLOBAL_MEM_FENCE); if (!id) out[1] = atomic_inc(out);", [5, 4], GROUP],
  ["int s = atomic_fetch_add((global atomic_int *)out, 2); out[1 + id] = s;", [8, "ignored"], { ...GROUP, ...CL2 }],
])("outputs that are not compared: %s", (code, expected, setup) => {
  expect(outOf(run(code, setup), expected.length)).toEqual(expected);
});

test("of a list that atomics fill, only the count is compared", () => {
  const result = defined(run("int slot = atomic_inc(out); if (slot < 3) f[slot] = id;", GROUPS));
  expect(outOf(result, 1)).toEqual([8]);
  expect(result.ignoreMask[2]?.subarray(0, 12).every(Boolean)).toBe(true);
  expect(result.notes.join()).toContain("order of atomic");
});

test("a sum through compare-and-exchange is no fault", () => {
  const code = "volatile global int *p = out; int old; do old = *p; while (atomic_cmpxchg(p, old, old + 1) != old);";
  expect(outOf(run(code, GROUP), 1)).toEqual(["ignored"]);
});

test("text that depends on a value with no bound is not compared", () => {
  expect(defined(run(`${X} if (x > 1) printf("big");`)).ignoreStdout).toBe(true);
  expect(defined(run(`${X} printf("%d", in[2]);`)).ignoreStdout).toBe(false);
});

test("a fault that only other rounding causes is not reported", () => {
  expect(run("int a[3] = {0}; out[0] = a[(int)ceil(6.0f / in[3])];").status).toBe("unchecked");
  expect(outOf(run("out[0] = 1 / (int)(3.0f / in[3]);"), 1)).toEqual(["ignored"]);
});

test("a sample that fuses a flushed product keeps its sign", () => {
  const code = "float x = 3e-41f, y = in[1]; for (int i = 0; i < 16; i++) out[i] = as_int(x - x * y);";
  const samples = defined(run(code, { options: "-cl-denorms-are-zero" })).alternatives;
  const sizes = samples.flatMap(({ buffers }) => [...new Float32Array(buffers[0].buffer)].map(Math.abs));
  expect(sizes.length).toBeGreaterThan(0);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(Math.fround(3e-41));
});
