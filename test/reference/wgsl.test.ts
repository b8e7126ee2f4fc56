import { describe, expect, test } from "vitest";
import { defined, faultOf, ints, outOf } from "./support.js";
import { bound, inBothTiers } from "./wgsl.js";

const run = (code, setup) => inBothTiers(code, setup).result;

const MIN = -(2 ** 31);
const BUMP = "var<private> p: i32; fn bump() -> i32 { p += 10; return 1; }";
const WAIT = "var<private> p: i32; fn wait() -> i32 { workgroupBarrier(); p += 10; return 1; }";

describe("values", () => {
  test.each([
    ["out[0] = 2147483647 + n[1]; out[1] = 65537 * (n[1] << 16); out[2] = -out[0];", [MIN, 65536, MIN]],
    ["out[0] = 7 / n[0]; out[1] = 7 % n[0]; out[2] = -2147483648 / -n[1]; out[3] = -7 % n[4];", [7, 0, MIN, -3]],
    [
      "out[0] = 1 << u32(n[1] + 32); out[1] = -8 >> u32(n[1]); out[2] = i32(0x80000000u >> u32(n[15] + 16));",
      [2, -4, 1],
    ],
    ["out[0] = i32(1e20 * f[5]); out[1] = i32(u32(-f[15])); out[2] = i32(-1e20 * f[5]);", [2147483520, 0, MIN]],
    ["for (var i = 0; i < 3; i++) { var x: i32; var a: array<i32, 2>; x++; a[1]++; out[i] = x + a[1]; }", [2, 2, 2]],
    ["var<workgroup> w: array<i32, 4>; var<private> p = vec2(3, 4); # out[0] = w[2] + p.y;", [4]],
    [
      "let v = vec3(n[1], 2, 3) > vec3(2); var b = !v & vec3(true); b.z |= v.z; out[0] = dot(vec3i(b), vec3(1, 2, 4));",
      [7],
    ],
    ["let v = select(vec2(1, 2), vec2(3, 4), vec2(n[0] == 0, false)); out[0] = v.x; out[1] = v.y;", [3, 2]],
    ["var a = array(1, 2); let b = a; a[0] = 5; var c = a; c[1] = 7; out[0] = b[0] + a[1] + c[0];", [8]],
    [
      "fn g(a: array<i32, 2>) -> array<i32, 2> { return array(a[1], a[0]); } # out[0] = g(g(array(n[1], 2)))[n[1]];",
      [2],
    ],
    ["struct S { a: i32, b: i32 } # var s = S(1, n[2]); s = S(s.b, s.a); out[0] = s.a; out[1] = s.b + S().a;", [2, 1]],
    [
      "const T = array(vec2(1, 2), vec2(3, 4)); # out[0] = T[n[1]].y; out[1] = T[0][n[1]]; const k = 6; out[2] = k;",
      [4, 2, 6],
    ],
    [
      "var v = vec3(1); var a = array(v, v); let p = &a; let q = &v; p[1].z = 4; q[n[1]] = 5; q.x = 2; out[0] = a[1].z + v.y + v.x;",
      [11],
    ],
    [
      "var m = mat2x3f(1, 2, 3, 4, 5, 6); m[1].x = f32(n[7]); let v = m * vec2f(1, 2); out[0] = i32(v.x); out[1] = i32((v * m).y);",
      [15, 255],
    ],
    [
      "var m = mat2x2f(1, 2, 3, 4); m *= m; m += 2 * transpose(m); out[0] = i32(m[0][1]); out[1] = i32((m - m * 2)[1].y);",
      [40, -66],
    ],
    [
      "var i = 0; loop { let k = i * 2; var a = array(k); if i == 1 { continue; } out[i] = 5; continuing { out[i] += a[0]; i++; break if k == 4; } }",
      [5, 2, 9, 0],
    ],
    [
      "for (var i = 0; i < 4; i++) { switch i { case 0, 2 { out[i] = 1; } case 3 { continue; } default { out[i] = 2; break; } } out[i] += 10; }",
      [11, 12, 11, 0],
    ],
    ["out[0] = i32(arrayLength(&out)); _ = n[1]; _ = &f;", [16]],
    [
      "out[0] = extractBits(-n[8], 2, 3); out[1] = insertBits(n[1], -1, 4, 2); out[2] = firstLeadingBit(-n[1]);",
      [-2, 49, -1],
    ],
    [
      "out[0] = extractBits(-1, u32(n[15]) * 3, 9); out[1] = insertBits(0, -1, 30, u32(n[9])); out[2] = abs(out[1] * 2);",
      [0, -(2 ** 30), MIN],
    ],
    ["let r = frexp(f[15]); out[0] = r.exp; out[1] = i32(modf(vec2(f[15])).whole.y);", [1, 1]],
  ])("%s", (code, expected) => expect(outOf(run(code), expected.length)).toEqual(expected));

  test("an override takes the value of the options", () => {
    const code =
      "override A = 2; @id(7) override B: f32 = 1; override C = A * 3; # out[0] = C; out[1] = i32(B * f32(n[2]));";
    expect(outOf(run(code), 2)).toEqual([6, 2]);
    expect(outOf(run(code, { options: "-DA=5 -D7=4" }), 2)).toEqual([15, 8]);
  });

  test("each invocation has its own private variables, and each workgroup fresh memory", () => {
    const code = `var<private> p = 1; var<workgroup> w: atomic<i32>;
      # p += id; atomicAdd(&w, 1); workgroupBarrier(); out[id] = 10 * p + atomicLoad(&w);`;
    expect(outOf(run(code, { size: 2, groups: 2 }), 4)).toEqual([12, 22, 32, 42]);
  });
});

describe("order of evaluation", () => {
  test.each([
    [`${BUMP} # p += bump(); out[0] = p;`, [1]],
    [`${BUMP} # out[0] = p + bump() + p;`, [11]],
    [`${BUMP} # out[p] = bump(); out[1] = vec2(p, 0)[bump() - 1];`, [1, 10]],
    [
      "var<private> a: array<i32, 1>; fn g() -> i32 { a[0] = 5; return 0; } fn h(x: array<i32, 1>, y: i32) -> i32 { return x[0]; } # out[0] = h(a, g());",
      [0],
    ],
    [
      "var<private> m: mat2x2f; fn g() -> mat2x2f { m[0].x = 5; return mat2x2f(); } # m += g(); out[0] = i32(m[0].x); out[1] = i32((m + g())[0].x);",
      [0, 0],
    ],
    [`${WAIT} # p += wait(); out[0] = p; out[1] = p + wait(); out[2] = max(p, wait());`, [1, 2, 11]],
    [`${WAIT} # out[p] = wait(); var a = array<array<i32, 2>, 11>(); a[p][wait()] = 3; out[1] = a[10][1];`, [1, 3]],
  ])("%s", (code, expected) => expect(outOf(run(code), expected.length)).toEqual(expected));
});

describe("buffers", () => {
  const after = (declarations, code, words) => {
    const extra = [bound(3, new Int32Array(words).fill(9))];
    const result = defined(
      run(`${declarations} @group(0) @binding(3) var<storage, read_write> b: B; # ${code}`, { extra }),
    );
    expect(result.ignoreMask[3]).toBeUndefined();
    return ints(result.buffers[3]);
  };

  test("a store to a 3-vector leaves its neighbour", () => {
    expect(after("struct B { v: vec3i, w: i32 }", "b.v = vec3(1, 2, 3);", 4)).toEqual([1, 2, 3, 9]);
  });

  test("a store leaves padding", () => {
    const types = "struct B { @size(8) a: i32, @align(16) v: array<vec3i, 2> }";
    expect(after(types, "b = B(1, array(vec3(2), vec3(n[3])));", 12)).toEqual([1, 9, 9, 9, 2, 2, 2, 9, 3, 3, 3, 9]);
  });

  test("arrayLength counts whole elements after the members before them", () => {
    expect(after("struct B { @align(256) n: u32, v: array<vec3i> }", "b.n = arrayLength(&b.v);", 67)[0]).toBe(15);
  });

  test("the trace names buffers by their argument", () => {
    const { trace } = defined(run("out[id] = n[id + 2];", { size: 4, trace: { watch: { argument: 0, byte: 8 } } }));
    expect(trace.touched).toEqual([
      { start: 0, end: 16, read: false, written: true },
      { start: 8, end: 24, read: true, written: false },
      undefined,
    ]);
    expect(trace.writer.globalId).toEqual([2]);
  });
});

describe("cooperation", () => {
  const W = "var<workgroup> w: array<i32, 4>; var<workgroup> a: atomic<i32>; #";
  test.each([
    [`${W} w[id] = id; workgroupBarrier(); out[id] = w[3 - id];`, [3, 2, 1, 0]],
    ["out[id + 4] = id; storageBarrier(); out[id] = out[7 - id];", [3, 2, 1, 0]],
    [`${W} w[id] = id; let all = workgroupUniformLoad(&w); w[3 - id] = 9; out[id] = all[3 - id];`, [3, 2, 1, 0]],
    [`${W} atomicMax(&a, id); out[id] = workgroupUniformLoad(&a);`, [3, 3, 3, 3]],
    [`${W} out[id] = atomicAdd(&a, 1);`, ["ignored", "ignored", "ignored", "ignored"]],
    [`${W} if id == 0 { while !atomicCompareExchangeWeak(&a, 0, 7).exchanged {} out[0] = atomicLoad(&a); }`, [7]],
  ])("%s", (code, expected) => expect(outOf(run(code, { size: 4 }), expected.length)).toEqual(expected));

  test("a weak exchange may fail", () => {
    const { alternatives } = defined(run(`${W} out[0] = i32(atomicCompareExchangeWeak(&a, 0, 7).exchanged);`));
    expect(new Set(alternatives.map(({ buffers }) => ints(buffers[0])[0]))).toEqual(new Set([0, 1]));
  });

  test("built-in inputs come in a struct too, and those of subgroups are unknown", () => {
    const code = `enable subgroups; struct In { @builtin(workgroup_id) w: vec3u, @builtin(local_invocation_index) i: u32, @builtin(subgroup_size) s: u32 }
      @compute @workgroup_size(1, 2) fn other(v: In, @builtin(num_workgroups) count: vec3u) {
        out[v.w.x * 2 + v.i] = i32(select(count.x, select(v.s, subgroupAdd(1u), v.i == 0), v.w.x == 1)); } #`;
    expect(outOf(run(code, { kernel: "other", groups: 2 }), 4)).toEqual([2, 2, "ignored", "ignored"]);
  });
});

describe("faults", () => {
  test.each([
    ["out-of-bounds", "out[n[1] * 16] = 1;", "writes at index 16 of `out`, which has 16 elements"],
    ["out-of-bounds", "out[0] = n[-n[1]];", "reads at index -1 of `n`"],
    [
      "out-of-bounds",
      "var a: array<array<i32, 2>, 2>; out[0] = a[0][n[2]];",
      "index 2 of `a[0]`, which has 2 elements",
    ],
    ["out-of-bounds", "var m: mat2x2f; m[n[2]].x = 1;", "which has 2 columns"],
    ["out-of-bounds", "let v = vec3(1); out[0] = v[n[3]];", "component 3 of a vector of 3"],
    ["out-of-bounds", "const T = array(1, 2); out[0] = T[n[2]];", "index 2 of `T`"],
    ["data-race", "out[0] = id;", "invocation (1) writes it"],
    ["data-race", "var<workgroup> w: i32; # if id == 0 { w = 1; } storageBarrier(); out[id] = w;", "no barrier"],
    ["data-race", "out[id] = 1; workgroupBarrier(); out[id + 2] = out[1 - id];", "no barrier"],
    ["data-race", "out[id] = 1; textureBarrier(); out[id + 2] = out[1 - id];", "no barrier"],
    ["data-race", "var<workgroup> v: vec2i; # v[id] = 1;", "`v`"],
    ["endless-loop", "var i = 0; loop { i ^= 1; continuing { break if i == 2; } }", "never ends"],
  ])("%s in %s", (kind, code, words) => {
    const fault = faultOf(run(code, { size: 2 }));
    expect(fault).toMatchObject({ kind, file: "s.wgsl", line: 6, message: expect.stringContaining(words) });
    expect(fault.message + fault.hint).not.toMatch(/work-|fence|lane/);
  });

  test("a pointer beyond an array does no harm until it is used", () => {
    expect(defined(run("let p = &out[n[2] * 100]; out[0] = 1;")).toleratedFaults).toEqual([]);
  });
});

describe("textures", () => {
  const image = (binding, size, channel, array) => ({
    kind: "image",
    size,
    order: "RGBA",
    channel,
    data: new Uint8Array(array.buffer),
    binding: { group: 0, binding },
  });
  const ramp = Float32Array.from({ length: 32 }, (_, i) => i);
  const sampler = {
    kind: "sampler",
    normalized: true,
    addressing: "repeat",
    filter: "nearest",
    binding: { group: 0, binding: 5 },
  };
  const extra = [image(3, [2, 2, 2], "FLOAT", ramp), image(4, [2, 1], "UNSIGNED_INT8", new Uint8Array(8)), sampler];
  const withTextures = (code, setup) =>
    run(
      `@group(0) @binding(3) var t: texture_2d_array<f32>; @group(0) @binding(5) var s: sampler;
      @group(0) @binding(4) var u: texture_storage_2d<rgba8uint, read_write>; # ${code}`,
      { extra, ...setup },
    );

  test("loads, samples and sizes", () => {
    const code = `out[0] = i32(textureLoad(t, vec2(1, 0), 1, 0).y); out[1] = i32(textureDimensions(u).x + 10 * textureNumLayers(t));
      out[2] = i32(textureSampleLevel(t, s, vec2(1.25, 0.25), 0, 0, vec2(0, 1)).x);`;
    expect(outOf(withTextures(code), 3)).toEqual([21, 22, 8]);
  });

  test("a store is undone when generated code bails out", () => {
    const code =
      "let old = textureLoad(u, vec2(0)); textureStore(u, vec2(0), old + 1); var h = array(1h, 2h); out[0] = i32(h[id]);";
    expect(defined(withTextures(code)).buffers[4][0]).toBe(1);
  });

  test("a store outside the texture does nothing, and a load there is a fault", () => {
    const { buffers } = defined(withTextures("textureStore(u, vec2(id + 1, 0), vec4u(1, 2, 3, 300));", { size: 2 }));
    expect([...buffers[4]]).toEqual([0, 0, 0, 0, 1, 2, 3, 255]);
    expect(faultOf(withTextures("_ = textureLoad(t, vec2(0), n[2], 0);")).kind).toBe("image-bounds");
    expect(faultOf(withTextures("_ = textureLoad(t, vec2(0), 0, n[1]);")).kind).toBe("image-bounds");
  });

  test.each([
    ["rgba8unorm", "UNORM_INT8", 1, Number.NaN],
    ["rgba16float", "HALF_FLOAT", 2, 70_000],
  ])("a float that %s cannot take leaves its channel open", (format, channel, bytes, value) => {
    const code = `@group(0) @binding(3) var t: texture_storage_2d<${format}, write>;
      # textureStore(t, vec2(0), vec4(f[0], 1, 1, 1));`;
    const extra = [image(3, [1, 1], channel, new Uint8Array(4 * bytes))];
    const { ignoreMask, notes } = defined(run(code, { floats: [value], extra }));
    expect([ignoreMask[3][0], ignoreMask[3][bytes]]).toEqual([1, 0]);
    expect(notes).toEqual([expect.stringContaining("WGSL promises no value")]);
  });

  test("only textureBarrier orders a texture", () => {
    const code = (barrier) =>
      `textureStore(u, vec2(id, 0), vec4(u32(id))); ${barrier}(); out[id] = i32(textureLoad(u, vec2(1 - id, 0)).x);`;
    expect(outOf(withTextures(code("textureBarrier"), { size: 2 }), 2)).toEqual([1, 0]);
    expect(faultOf(withTextures(code("storageBarrier"), { size: 2 })).kind).toBe("data-race");
  });
});
