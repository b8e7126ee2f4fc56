import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { analyseSource } from "../../src/case/analyse-source.js";
import { findCases } from "../../src/case/find-cases.js";
import { initCase } from "../../src/case/init.js";
import { jsonSchema } from "../../src/case/json-schema.js";
import { loadCase } from "../../src/case/load.js";
import { caseFiles } from "../../src/case/save.js";
import { checkLaunches } from "../../src/case/signature.js";
import { valuesOf } from "../../src/oracle/format-buffer-values.js";
import { layoutsOf } from "../../src/oracle/inspect-kernel.js";
import { zip } from "../../src/record/zip.js";
import { bytesOf, caseText, folderWith, hexOf, loadText, refusal } from "./support.js";

const OUT = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";
const SHADER = `${OUT}\n@compute @workgroup_size(4) fn main() { out[0] = 1; }\n`;
const BUFFER = { group: 0, binding: 0, buffer: "u32", count: 4 };

const filesOf = (keys, source = SHADER) => ({
  "case.json": JSON.stringify({ source: "shader.wgsl", kernel: "main", workgroups: [2], args: [BUFFER], ...keys }),
  "shader.wgsl": source,
});
const load = (keys = {}, source = SHADER, options = {}) => loadCase(folderWith(filesOf(keys, source)), options);
const checked = (c) => ({ ...c, ...checkLaunches(c, analyseSource(c)) });
const saved = (c) => JSON.parse(caseFiles(c).get("case.json"));
/** A shader with these declarations, whose entry point uses `v`. */
const using = (declarations, use = "_ = v;") => `${declarations}\n@compute @workgroup_size(1) fn main() { ${use} }`;

describe("reading", () => {
  test("bindings, constants, sides and the symptom", async () => {
    const c = await load({
      constants: { N: 3, fast: true, 7: "0x10u", gain: "0.5f" },
      options: "enable-dawn-features=a",
      args: [{ group: 1, binding: "2", type: "Read_Only_Storage", buffer: "vec2<i32>", values: [[1, -2]] }],
      bad: "dawn/lavapipe",
      expect: "refusal",
    });
    expect(c).toMatchObject({ global: [2], expect: "refusal", bad: { device: "dawn/lavapipe" } });
    expect(c.options).toBe("-D7=16 -DN=3 -Dfast=1 -Dgain=0.5 enable-dawn-features=a");
    const binding = { group: 1, binding: 2, type: "read-only-storage" };
    expect(c.args).toEqual([{ kind: "buffer", type: "int2", data: bytesOf(Int32Array.of(1, -2)), binding }]);
  });

  test.each([
    [{ buffer: "f16", values: [1, -2] }, "003c00c0"],
    [{ buffer: "vec3u", values: [[1, 2, 3]] }, "01000000020000000300000000000000"],
    [{ buffer: "atomic<u32>", count: 2, ramp: { start: 5 } }, "0500000006000000"],
    [{ buffer: "u32", values: [1, "0.5f", "-1i", "0x1f"] }, "010000000000003fffffffff1f000000"],
    [{ buffer: "f32", values: [1, "-1i", "2u", "inf"] }, "0000803fffffffff020000000000807f"],
    [{ texture: [1, 2], format: "rg8unorm", values: [1, 2, 3, 255] }, "010203ff"],
  ])("the data of %j", async (entry, hex) => {
    expect(hexOf((await load({ args: [{ binding: 0, ...entry }] })).args[0])).toBe(hex);
  });

  test.each([
    [{ global: [8] }, 'global: this key is for OpenCL, and the source is WGSL. Write "workgroups"'],
    [{ workgroups: [0] }, "workgroups[0]: 0 cannot be used here"],
    [{ workgroups: [1, 1, 1, 1] }, "workgroups: [1, 1, 1, 1] is no launch size"],
    [{ constants: { "a b": 1 } }, "constants.a b: this is neither a name nor an @id"],
    [{ constants: { a: "nan" } }, "Give a finite number"],
    [
      { args: [{ scalar: "int", value: 1 }] },
      'args[0].scalar: this key is for OpenCL, and the source is WGSL. Write a "buffer"',
    ],
    [{ args: [{ ...BUFFER, buffer: "float4" }] }, 'Write "vec4f"'],
    [{ args: [{ ...BUFFER, fill: -1 }] }, "args[0].fill: -1 does not fit u32"],
    [{ args: [{ ...BUFFER, type: "uniforn" }] }, 'Did you mean "uniform"?'],
    [{ args: [{ buffer: "u32", count: 1 }] }, "args[0].binding: this key is missing"],
    [{ args: [BUFFER, BUFFER] }, "args[1]: args[0] is at @group(0) @binding(0) already"],
    [{ args: [{ binding: 0, texture: 4, format: "rgba8unrom" }] }, 'Did you mean "rgba8unorm"?'],
  ])("refuses %j", async (keys, message) => {
    const text = await refusal(load(keys));
    expect(text).toContain("case.json:1: ");
    expect(text).toContain(message);
  });

  test("WGSL's keys and options get a message in OpenCL's cases, and the other way round", async () => {
    expect(await refusal(loadText(caseText("", '"workgroups": [1]')))).toContain('write "global" and "local"');
    expect(await refusal(loadText(caseText('{"buffer": "f32", "count": 1}')))).toContain('write "float"');
    expect(await refusal(loadText(caseText(""), {}, { workgroups: [1] }))).toContain("--workgroups is for WGSL");
    expect(await refusal(load({}, SHADER, { global: [8] }))).toContain("give --workgroups");
  });

  test("a recorder's archive reads like a folder", async () => {
    const files = Object.entries(filesOf({ args: [{ binding: 0, buffer: "u32", file: "a.bin" }] }));
    const inside = (folder) =>
      [...files, ["a.bin", Uint8Array.of(1, 2, 3, 4)]].map(([name, data]) => [`${folder}/${name}`, data]);
    const archive = new Uint8Array(await zip(new Map([...inside("001-é"), ...inside("002-b")])).arrayBuffer());
    const folder = folderWith({ "cases.zip": archive, "broken.zip": "PK" });
    const paths = await findCases(join(folder, "cases.zip"));
    expect(paths).toEqual(["001-é", "002-b"].map((name) => join(folder, "cases.zip", name, "case.json")));
    expect(hexOf((await loadCase(paths[0])).args[0])).toBe("01020304");
    expect(await findCases(folder)).toEqual([]);
    expect(await refusal(loadCase(join(folder, "broken.zip")))).toContain("cannot read this archive");
  });
});

describe("saving", () => {
  test("writes plain keys, with the sides as they were", async () => {
    const keys = { constants: { N: 2 }, bad: "dawn", good: { device: "wgpu", env: { A: "1" } }, expect: "refusal" };
    const args = [{ binding: 0, buffer: "vec4f", count: 2, fill: 1.5 }];
    const source = using("override N = 1; @group(0) @binding(0) var<uniform> v: vec4f;").replace("(1)", "(N, 3)");
    expect(saved(checked(await load({ ...keys, args }, source)))).toEqual({
      ...keys,
      source: "shader.wgsl",
      kernel: "main",
      workgroups: [2, 1],
      args: [{ group: 0, binding: 0, type: "uniform", buffer: "f32", count: 8, fill: 1.5 }],
    });
  });

  test("keeps every bit, and lists only what JSON has numbers for", async () => {
    const base = await load();
    const word = fc.oneof(fc.constantFrom(0, 0x80000000, 0x7f800000, 0x7fc00001, 1), fc.nat());
    const type = fc.constantFrom("float", "float4", "int", "uint", "half", "uchar");
    const roundTrip = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 5 }), type, async (words, type) => {
      const c = { ...base, args: [{ ...base.args[0], type, data: bytesOf(Uint32Array.from(words)) }] };
      const [{ values = [], fill = 0 }] = saved(c).args;
      expect([fill, ...values].every((value) => typeof value === "number")).toBe(true);
      expect((await loadCase(folderWith(caseFiles(c)))).args[0].data).toEqual(c.args[0].data);
    });
    await fc.assert(roundTrip, { seed: 1, numRuns: 40 });
  });
});

describe("checking against the shader", () => {
  test("the sizes follow the workgroup size, however often they are checked", async () => {
    const source = `override X = 4; ${SHADER.replace("(4)", "(X, 2)")}`;
    const once = checked(await load({}, source));
    expect(once).toMatchObject({ global: [8, 2], local: [4, 2] });
    expect(checked(once)).toEqual(once);
    expect(checked({ ...once, options: "-DX=3" })).toMatchObject({ global: [6, 2], local: [3, 2] });
  });

  test("what the entry point cannot use is dropped", async () => {
    const args = [1, 2, 3, 0].map((binding) => ({ ...BUFFER, binding }));
    const source = `${SHADER} @group(0) @binding(1) var s: sampler; @group(0) @binding(2) var<storage> unused: u32;`;
    expect(checked(await load({ args }, source)).args.map(({ binding }) => binding)).toEqual([
      { group: 0, binding: 2, type: "read-only-storage" },
      { group: 0, binding: 0, type: "storage" },
    ]);
  });

  test("a texture gets its type, and its access only if it is a storage texture", async () => {
    const source = using(
      "@group(0) @binding(0) var v: texture_2d_array<f32>; @group(0) @binding(1) var w: texture_storage_3d<r32uint, write>;",
      "_ = v; _ = w;",
    );
    const args = ["rgba8unorm", "r32uint"].map((format, binding) => ({ binding, texture: [1, 1, 2], format }));
    const images = checked(await load({ args }, source)).args;
    expect(images.map(({ type, access }) => [type, access])).toEqual([
      ["2d_array", undefined],
      ["3d", "write_only"],
    ]);
  });

  const at0 = (rest) => using(`@group(0) @binding(0) var${rest};`);
  const texture = (format, size = [2, 2]) => ({ args: [{ binding: 0, texture: size, format }] });
  test.each([
    [{ kernel: "mian" }, SHADER, ':2: the shader has no entry point named "mian". Did you mean "main"?'],
    [
      { kernel: "f" },
      `${SHADER}@fragment fn f() {}`,
      ':3: "f" is a fragment stage. clshrink reads vertex and fragment stages',
    ],
    [
      { args: [] },
      SHADER,
      ':1: main uses "out", but "args" has nothing for it. Add {"group": 0, "binding": 0, "buffer"',
    ],
    [
      { args: [{ ...BUFFER, type: "uniform" }] },
      SHADER,
      ':1: args[0]: "out" is a storage buffer, but gets "type": "uniform"',
    ],
    [
      {},
      using("struct S { a: u32, b: array<vec3f> } @group(0) @binding(0) var<storage> v: S;", "_ = v.a;"),
      "at least 32 bytes, but gets 16",
    ],
    [{ args: [{ binding: 0, buffer: "f16", count: 3 }] }, SHADER, "WebGPU binds multiples of 4"],
    [
      {},
      at0(" v: texture_2d<u32>"),
      'takes a texture, but gets a buffer. Write "texture": [16, 16], "format": "rgba32uint"',
    ],
    [texture("r8unorm"), at0(" v: texture_2d<i32>"), "is a texture_2d<i32>, but gets r8unorm"],
    [texture("r8unorm", [2]), at0(" v: texture_2d<f32>"), "[width, height]"],
    [texture("r32sint"), at0(" v: texture_storage_2d<r32uint, write>"), 'Write "format": "r32uint"'],
    [texture("r8unorm"), at0(" v: texture_cube<f32>"), "texture_cube, which a case cannot hold"],
    [{ args: [], constants: { w: 1 } }, using("override v = 1;"), 'no override "w". Did you mean "v"?'],
    [{ args: [], constants: { v: 1 } }, using("@id(5) override v = 1;"), 'WebGPU knows it as "5"'],
    [{ args: [], constants: { v: -1 } }, using("override v = 1u;"), "override v is u32, but gets -1"],
    [
      { args: [] },
      using("override w: u32; override v = w; override unused: f32;"),
      'override w has no value. Add "constants": {"w": 1}',
    ],
  ])("refuses %j: %#", async (keys, source, message) => {
    const text = await refusal(load(keys, source).then(checked));
    expect(text).toMatch(/^shader\.wgsl:\d/);
    expect(text).toContain(message);
  });
});

test("values are read by WGSL's layout", async () => {
  const pathsOf = async (type, count) => {
    const declarations = `struct S { p: vec3u, n: u32, rest: array<vec2u> } @group(0) @binding(0) var<storage> v: ${type};`;
    const launch = checked(await load({ args: [{ ...BUFFER, count, ramp: {} }] }, using(declarations, "_ = &v;")));
    const [layout] = layoutsOf({ launch, analysis: analyseSource(launch) });
    expect(layout.declared).toBe(type);
    return [...valuesOf(launch.args[0].data, layout)].map(({ path, value }) => `${path}=${value}`).join(" ");
  };
  expect(await pathsOf("u32", 2)).toBe("v=0");
  expect(await pathsOf("array<vec3u>", 8)).toBe("v[0].x=0 v[0].y=1 v[0].z=2 v[1].x=4 v[1].y=5 v[1].z=6");
  expect(await pathsOf("S", 8)).toBe(
    "v.p.x=0 v.p.y=1 v.p.z=2 v.n=3 v.rest[0].x=4 v.rest[0].y=5 v.rest[1].x=6 v.rest[1].y=7",
  );
  expect(await pathsOf("mat2x3f", 8)).toMatch(/^v\[0\]\.x=0 \S+ \S+ v\[1\]\.x=\S+ \S+ v\[1\]\.z=\S+$/);
});

describe("a bare shader", () => {
  const source = `struct Params { width: u32, height: i32, gain: f32 }
    struct Item { at: vec3f, hits: atomic<u32> }
    override tile: u32;
    @group(0) @binding(1) var<uniform> params: Params;
    @group(0) @binding(0) var<storage, read_write> items: array<Item>;
    @group(1) @binding(0) var picture: texture_2d<f32>;
    @group(1) @binding(1) var smoothing: sampler;
    @group(2) @binding(0) var<storage> unused: u32;
    @compute @workgroup_size(tile, tile) fn main(@builtin(global_invocation_id) id: vec3u) {
      items[id.y * params.width + id.x].at = textureSampleLevel(picture, smoothing, vec2f(), 0).xyz;
    }`;

  test("is the case that init writes, which fits the schema", async () => {
    const path = join(folderWith({ "blur.wgsl": source }), "blur.wgsl");
    const bare = checked(await loadCase(path));
    const written = await initCase(path);
    expect(checked(await loadCase(written))).toEqual(bare);
    const json = JSON.parse(readFileSync(written, "utf8"));
    expect(z.fromJSONSchema(jsonSchema()).safeParse(json).error).toBeUndefined();
    expect(json).toMatchObject({ source: "blur.wgsl", workgroups: [2, 2], constants: { tile: 8 } });
    expect(json.args.map(({ name }) => name)).toEqual(["items", "params", "picture", "smoothing"]);
    expect(json.args[1]).toMatchObject({ type: "uniform", values: [16, "16i", expect.stringMatching(/^[\d.]+f$/)] });
    expect((await loadCase(path, { seed: 1 })).args[0].data).not.toEqual(bare.args[0].data);
  });

  test("gets one workgroup along an axis that it does not look at", async () => {
    const sizes = async (text, options) => checked(await loadCase(folderWith({ "a.wgsl": text }), options)).global;
    expect(await sizes(SHADER)).toEqual([4]);
    expect(await sizes(SHADER, { workgroups: [3] })).toEqual([12]);
    expect(
      await sizes(`${OUT} @compute @workgroup_size(2, 2) fn m(@builtin(workgroup_id) g: vec3u) { out[g.y] = 1; }`),
    ).toEqual([2, 16]);
  });

  test("is found only if it has a compute stage, and belongs to no case", async () => {
    const folder = folderWith({
      "a.wgsl": SHADER,
      "draw.wgsl": "@fragment fn f() {}",
      "b/case.json": "{}",
      "b/shader.wgsl": SHADER,
    });
    expect(await findCases(folder)).toEqual([join(folder, "a.wgsl"), join(folder, "b/case.json")]);
    expect(await refusal(loadCase(join(folder, "draw.wgsl")))).toContain("runs only @compute ones");
  });
});
