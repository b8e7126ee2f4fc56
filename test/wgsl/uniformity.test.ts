import { expect, it } from "vitest";
import { frontend } from "../../src/languages/wgsl/frontend.js";

function problemsIn(source) {
  const { problems } = frontend.analyse(frontend.parse(source), frontend.dialectOf(""));
  return problems.filter(({ severity, code }) => severity !== "warning" || code === "uniformity");
}

const shader = (body) => `enable subgroups;
@group(0) @binding(0) var<storage, read_write> rw: array<u32>;
@group(0) @binding(1) var<storage> ro: array<u32>;
@group(0) @binding(2) var image: texture_storage_1d<r32uint, read_write>;
var<workgroup> w: array<u32, 4>;
fn wait_if(x: u32) { if x > 0 { workgroupBarrier(); } }
fn wait_for(p: ptr<function, u32>) { wait_if(*p); }
fn assign(p: ptr<function, u32>, x: u32) -> bool { *p = x; return true; }
fn first(x: u32, y: u32) -> u32 { return x; }
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u, @builtin(subgroup_id) sub: u32) {
${body}
}`;

// Each body is valid with the first text in the place of #, and invalid with the second.
it.each([
  ["if # > 0 { workgroupBarrier(); }", "group.x", "i"],
  ["wait_if(#);", "ro[0] + arrayLength(&rw)", "rw[0]"],
  ["wait_if(#);", "textureDimensions(image)", "textureLoad(image, 0).x"],
  ["wait_if(#);", "workgroupUniformLoad(&w[0])", "w[0]"],
  ["_ = workgroupUniformLoad(&w[#]);", "group.x", "i"],
  ["wait_if(first(#));", "0, i", "i, 0"],
  ["if i > 0 { # } workgroupBarrier();", "rw[0] = 1;", "return;"],
  ["switch i { case 0 { # } default {} } workgroupBarrier();", "break;", "return;"],
  ["loop { if i > 0 { # } if ro[0] > 0 { break; } } workgroupBarrier();", "continue;", "return;"],
  ["loop { workgroupBarrier(); continuing { break if # > 0; } }", "ro[0]", "i"],
  ["loop { workgroupBarrier(); if i > 0 { break; } # }", "break;", ""],
  ["for (var n = 0u; n < 4; n += #) { storageBarrier(); }", "1", "i"],
  ["# wait_if(i);", "return;", ""],
  ["var x = vec2(i); # wait_if(x.x);", "x = vec2(0);", "x.x = 0;"],
  ["var x = vec3(i); # wait_if(x.x);", "x.zyx = vec3(0);", "x.xy = vec2(0);"],
  ["var x: array<u32, 2>; # = u32(assign(&x[i], 0)); wait_if(x[1]);", "x[0]", "_"],
  ["var x = 0u; if # > 0 { x = 1; } wait_if(x);", "ro[0]", "i"],
  ["var x = 0u; let p = &x; *p = #; wait_for(p);", "1", "i"],
  ["var n = #; let p = &ro[n]; n = 0; wait_if(*p);", "1u", "i"],
  ["var x = i; _ = assign(&x, #); wait_if(x);", "0", "i"],
  ["var x = i; _ = # assign(&x, 0); wait_if(x);", "", "ro[0] > 0 &&"],
  ["_ = # > 0 && workgroupUniformLoad(&w[0]) > 0;", "ro[0]", "i"],
  ["if sub + subgroupAdd(1u) > 0 { # }", "_ = subgroupElect();", "workgroupBarrier();"],
  ["_ = subgroupShuffleUp(i, #);", "sub", "i"],
  ["if i > 0 @diagnostic(off, subgroup_uniformity) { # }", "_ = subgroupElect();", "workgroupBarrier();"],
  [
    "@diagnostic(off, subgroup_uniformity) if i > 0 # { _ = subgroupElect(); }",
    "",
    "@diagnostic(error, subgroup_uniformity)",
  ],
])("%s", (body, uniform, other) => {
  expect(problemsIn(shader(body.replace("#", uniform)))).toEqual([]);
  expect(problemsIn(shader(body.replace("#", other)))).toMatchObject([{ severity: "error", code: "uniformity" }]);
});

it.each([
  ["error", ["error"]],
  ["warning", ["warning"]],
  ["info", []],
  ["off", []],
])("follows diagnostic(%s, derivative_uniformity)", (severity, found) => {
  const problems = problemsIn(`diagnostic(${severity}, derivative_uniformity);
    @fragment fn main(@location(0) x: f32) { if x > 0 { _ = slope(); } }
    fn slope() -> f32 { return dpdx(1); }`);
  expect(problems.map((problem) => problem.severity)).toEqual(found);
});

it("names the call, the built-in and the cause", () => {
  const [{ at, message }] = problemsIn(shader("var x = i;\nwait_for(&x);"));
  expect(at.line).toBe(13);
  expect(message).toBe(
    "workgroupBarrier, which wait_for leads to, needs uniform control flow, but that depends on i (line 11), " +
      "which may differ between invocations",
  );
});
