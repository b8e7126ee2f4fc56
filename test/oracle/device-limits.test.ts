// A failure is a driver bug only if the device promised to run the kernel.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { opencl } from "../../src/languages/opencl/language.js";
import { sideResultOf } from "../../src/oracle/classify-symptom.js";
import { exceededGroupSize, fittingGroupSize } from "../../src/oracle/fit-work-group-size.js";
import { SideModel } from "../../src/oracle/side-model.js";
import { check } from "../../src/triage/check.js";
import { caseOf, crashed, interpret, maxAsMin, refused, reporting, SCORES, zeros } from "./planted.js";

const CL3 = { options: "-cl-std=CL3.0" };
const kernel = (body, before = "", params = "") => `${before}\nkernel void k(global int *out${params}) {\n${body}\n}`;
const model = await SideModel.open(undefined, opencl);
const read = (c) => model.read(c);
const device = (run, info = reporting()) => ({
  name: "planted",
  describe: async () => info,
  run: async (launch, options) => run(launch, options),
});
const refusedRun = (error, kernel?) => ({ status: "refused", stage: "run", error, log: "", kernel });
const isUnoptimized = ({ options }) => options.includes("-cl-opt-disable");
const ONCE = { runs: 1, oclgrind: false, jobs: 1 };

describe("features", () => {
  const HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable";
  const atomic = (order, scope) => `atomic_load_explicit((global atomic_int *)out, memory_order_${order}${scope});`;
  it.each([
    ["cl_khr_fp64", kernel("*out = (double)*out / 3;")],
    ["cl_khr_fp16", kernel("half h = *out; *out = h * h;", HALF)],
    ["cl_khr_int64_base_atomics", kernel("atom_inc((global ulong *)out);")],
    ["cl_khr_subgroups", kernel("*out = get_sub_group_id();")],
    ["cl_khr_3d_image_writes", kernel("", "", ", write_only image3d_t image")],
    ["__opencl_c_read_write_images", kernel("", "", ", read_write image2d_t image")],
    ["__opencl_c_work_group_collective_functions", kernel("*out = work_group_any(*out);")],
    ["__opencl_c_program_scope_global_variables", kernel("static int count; *out = count;")],
    ["__opencl_c_generic_address_space", kernel("int *p = out; *p = 1;")],
    ["__opencl_c_generic_address_space", kernel("*out = first(out);", "int first(int *p) { return *p; }")],
    ["__opencl_c_atomic_order_acq_rel", kernel(atomic("acquire", ", memory_scope_work_group"))],
    ["__opencl_c_atomic_scope_device", kernel(atomic("relaxed", ""))],
  ])("a planted refusal is a bug only with %s (%#)", (name, source) => {
    const parsed = read(caseOf(source, [zeros(2)], CL3));
    const without = sideResultOf(refused("error: no"), undefined, parsed, reporting());
    expect([without.refusalReason, without.symptom]).toEqual([expect.stringContaining(name), undefined]);
    const offering = reporting({ features: ["__opencl_c_images", "__opencl_c_int64", name] }, [name]);
    expect(sideResultOf(refused("error: no"), undefined, parsed, offering).symptom?.kind).toBe("refusal");
  });

  it.each([
    kernel("int own = 1; *out = first(&own);", "int first(int *p) { return *p; }"),
    kernel("*out = vload_half(0, (global half *)out);"),
    kernel("*out = work_group_any(1);", "int work_group_any(int x) { return x; }"),
    kernel("*out = atomic_add(out, TABLE[0]);", "constant int TABLE[1] = {1};"),
  ])("sees no need of a feature in a kernel that only looks so (%#)", (source) => {
    const parsed = read(caseOf(source, [zeros(1)], CL3));
    expect(sideResultOf(refused("error: no"), undefined, parsed, reporting()).refusalReason).toBeUndefined();
  });

  it.each([
    ["1.1", "`static`", kernel("*out = one();", "static int one(void) { return 1; }")],
    ["1.1", "`popcount`", kernel("*out = popcount(*out);")],
    ["1.1", "#pragma", kernel("*out = (double)*out / 3;")],
    ["1.0", "`int3`", kernel("int3 v = *out; *out = v.z;")],
  ])("OpenCL C %s may refuse what needs %s, and the next version may not", (version, cause, source) => {
    const parsed = read(caseOf(source, [zeros(1)]));
    const resultOn = (newest) => {
      const info = reporting({ languageVersions: ["1.0", newest] }, ["cl_khr_fp64"]);
      return sideResultOf(refused("error: no"), undefined, parsed, info);
    };
    expect(resultOn(version).refusalReason).toContain(cause);
    expect(resultOn(version === "1.0" ? "1.1" : "1.2").symptom?.kind).toBe("refusal");
  });

  it("does not believe a log that misses what the device reports", () => {
    const parsed = read(caseOf(kernel("*out = work_group_any(*out);"), [zeros(1)], CL3));
    const info = reporting({ features: ["__opencl_c_work_group_collective_functions"] });
    const log = "error: implicit declaration of function 'work_group_any' is invalid in OpenCL";
    expect(sideResultOf(refused(log), undefined, parsed, info).symptom?.kind).toBe("refusal");
  });

  it("allows a refusal of a language version, but no wrong result in it", async () => {
    const c = { ...SCORES, options: "-cl-std=CL2.0" };
    expect(await check(c, { ...ONCE, bad: device(() => refused("error: no")), good: "reference" })).toMatchObject({
      verdict: "legal-difference",
      summary: "planted did not run the kernel, and need not: it does not offer OpenCL C 2.0.",
    });
    expect((await check(c, { ...ONCE, bad: device(maxAsMin), good: "reference" })).verdict).toBe("driver-bug");
  });

  it("leaves undecided a wrong result from a feature that it does not report", async () => {
    const c = { ...SCORES, ...CL3, source: SCORES.source.replace("total = 0", "total = work_group_any(0)") };
    expect(await check(c, { ...ONCE, bad: device(maxAsMin), good: "reference" })).toMatchObject({
      verdict: "undecided",
      reason: expect.stringContaining("collective functions"),
    });
  });
});

describe("memory", () => {
  const staged = (count) => kernel("", "", "").replace("{\n", `{ local int t[${count}]; t[0] = 1; *out = t[0];`);
  const wrong = { differences: [{ type: "int", significant: true }], differing: 1, identical: false };
  it.each([
    ["local memory", (count) => caseOf(staged(count), [zeros(1)]), 12 << 10],
    [
      "local memory",
      (count) => caseOf(kernel("", "", ", local int *t"), [zeros(1), { kind: "local", bytes: 4 * count }]),
      12 << 10,
    ],
    ["constant memory", (count) => caseOf(kernel("", "", ", constant int *t"), [zeros(1), zeros(count)]), 16 << 10],
  ])("too much %s allows a refusal, a crash and a wrong output (%#)", (what, make, most) => {
    for (const outcome of [refusedRun("CL_OUT_OF_RESOURCES"), { ...crashed(), stage: "run" }, { status: "ok" }]) {
      const checked = (count) => sideResultOf(outcome, wrong, read(make(count)), reporting());
      expect(checked(most + 1).refusalReason).toContain(what);
      expect(checked(most).symptom).toBeDefined();
    }
  });
});

describe("an unoptimized build that is refused", () => {
  const INLINE = { ...SCORES, source: `inline ${SCORES.source}` };
  const LOG = "ptxas fatal   : Unresolved extern function 'weigh'";
  const linking = (optimized, log = LOG) =>
    device((launch) => (isUnoptimized(launch) ? refused(log) : optimized(launch)));

  it("gives way to the reference, and the optimized one is checked", async () => {
    expect(await check(INLINE, { ...ONCE, device: linking(interpret) })).toMatchObject({
      verdict: "agree",
      sides: { good: { device: "reference" } },
      notes: [expect.stringMatching(/reference is the good side.*weigh is `inline` with no/)],
    });
    expect(await check(INLINE, { ...ONCE, device: linking(maxAsMin) })).toMatchObject({
      verdict: "driver-bug",
      wrong: "bad",
    });
  });

  it("is a bug of its own if it has no cause and the user named that side", async () => {
    const bad = linking(interpret);
    expect((await check(SCORES, { ...ONCE, device: bad })).notes).toEqual([expect.stringContaining("bug of its own")]);
    const good = { device: bad, options: "-cl-opt-disable" };
    expect(await check(SCORES, { ...ONCE, bad, good })).toMatchObject({ verdict: "driver-bug", wrong: "good" });
    expect((await check(INLINE, { ...ONCE, bad, good })).verdict).toBe("agree");
  });
});

describe("a work-group size that does not fit", () => {
  const limited = (run) =>
    device((launch) =>
      launch.local[0] > 256 ? refusedRun("CL_OUT_OF_RESOURCES", { maxWorkGroupSize: 256 }) : run(launch),
    );
  const storing = (index, value) =>
    caseOf(kernel(`int i = ${index}; out[i] = max(${value}, 1);`), [zeros(1536)], { global: [1536], local: [768] });

  it.each(["get_global_id(0)", "get_group_id(0) * get_local_size(0) + get_local_id(0)"])(
    "is replaced where the index is %s",
    async (index) => {
      expect(await check(storing(index, "i"), { ...ONCE, device: limited(interpret) })).toMatchObject({
        verdict: "agree",
        notes: [expect.stringMatching(/work-groups of 256.*768.*256 work-items for this kernel/)],
      });
      expect((await check(storing(index, "i"), { ...ONCE, device: limited(maxAsMin) })).verdict).toBe("driver-bug");
    },
  );

  it("does not allow a crash, once the driver has taken it", () => {
    const outcome = { ...crashed(), stage: "run", kernel: { maxWorkGroupSize: 256 } };
    expect(sideResultOf(outcome, undefined, read(storing("0", "i")), reporting()).symptom?.kind).toBe("crash");
  });

  it("stays if the result depends on it", async () => {
    const c = storing("get_global_id(0)", "(int)get_local_id(0)");
    expect(await check(c, { ...ONCE, device: limited(interpret) })).toMatchObject({
      verdict: "legal-difference",
      reason: expect.stringContaining("work-group size is 768"),
      summary: expect.stringMatching(/did not run the kernel.*Nor did/),
    });
  });

  it("always has a replacement that fits and divides the launch", () => {
    const axis = fc.tuple(fc.integer({ min: 1, max: 4096 }), fc.integer({ min: 1, max: 9000 }));
    const fits = (axes, maxWorkGroupSize) => {
      const shape = { local: axes.map(([local]) => local), global: axes.map(([, global]) => global) };
      const side = { info: reporting(), kernel: { maxWorkGroupSize } };
      return exceededGroupSize({ ...shape, local: fittingGroupSize(shape, [side]) }, side) === undefined;
    };
    const axes = fc.array(axis, { minLength: 1, maxLength: 3 });
    fc.assert(fc.property(axes, fc.integer({ min: 1, max: 2000 }), fits), { seed: 1 });
  });
});
