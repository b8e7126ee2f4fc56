// Generated code against the closures. wgsl.test.ts runs its shaders in both too.
import fc from "fast-check";
import { expect, test } from "vitest";
import { inBothTiers } from "./wgsl.js";

const GROUPS = { size: 4, groups: 2, once: true };

test.each([
  "var i = 0; loop { var a = array(i, 1); if i == 1 { continue; } out[id] += a[0]; continuing { let k = a[1]; i += k; break if i > id; } }",
  "switch id { case 0, 2 { out[id] = 1; } case 3 { break; } default { out[id] = n[id] * 0x7fffffff; } }",
  "var v = vec3(id); v[id % 3] = 9; let b = v > vec3(2); out[id] = dot(select(v, -v, b), vec3(1, 2, 3)) + i32(all(!b)) + v[n[1]];",
  "struct S { a: i32, v: vec3f } var<private> p = S(1, vec3(2)); fn g(s: S, k: i32) -> S { p.a += k; return s; } # out[id] = g(p, g(p, id).a).a + p.a;",
  "var<workgroup> w: array<vec2i, 4>; # w[id & 3].y = id; workgroupBarrier(); out[id] = w[3 - (id & 3)][n[1]] + i32(arrayLength(&f));",
  "var m = mat2x2f(f[id], 1, 2, 3); m *= transpose(m); out[id] = i32(clamp((m * vec2(f[3] % 0.2)).x, 0, 9) * (1.0 / 3.0) + frexp(f[9]).fract);",
])("generated code runs all of this: %s", (code) => expect(inBothTiers(code, GROUPS).shares).toEqual([1]));

const FLOATS = {
  type: "f32",
  size: 4,
  groups: 2,
  skipSamples: true,
  floats: Array.from({ length: 16 }, (_, at) => 1.5 + Math.sin(at)),
};

test.each([
  "var s: f32; for (var i = 0; i < 8; i++) { s += f[id + i] * f[i]; } out[id] = s;",
  "for (var i = 0; i < 2; i++) { var v: vec2f; v[id & 1] += f[id + i] / f[0]; out[id] += v[i] + vec2f().x; }",
  "let v = clamp(abs(vec2(-f[id], f[1]) * f[2]), vec2(0), vec2(9)); out[id] = select(max(v.x, 0.5), round(f[id]), id > 5);",
  "out[id] = dot(vec3(f[id], f[1], f[2]), f[3] + vec3(0, 1, 2)); out[id + 8] = sqrt(f[id]) + f32(id * 7777777);",
])("generated code finds the closures' bounds: %s", (code) => {
  const { result, shares } = inBothTiers(code, FLOATS);
  expect(shares).toEqual([1]);
  expect(result.bounds.buffers[0]).toBeDefined();
});

test.each([
  "f[id] * 1e-30 * f[1] * 1e30 * 1e30",
  "(mat2x2f(f[id], 0, 0, 1) * vec2(1e-30)).x * 1e-9 * 1e30",
  "f[id] * 1e38 - f[1] * 1e38 + f[2] * 1e38",
])("what may overflow or underflow in another order has the closures' bound: %s", (value) =>
  expect(inBothTiers(`out[id] = ${value};`, FLOATS).result.status).toBe("ok"),
);

test.each([
  "let m = mat2x2f(s, s, 0, 1); out[id] = m[0].x - m[0].y;",
  "var m: mat2x2f; m[0].x = s; m[1].x = s; out[id] = (m * vec2(1, -1)).x;",
  "let pair = array(s - s, 1); out[id] = pair[0];",
])("errors still cancel in a composite: %s", (code) => {
  expect(inBothTiers(`let s = sqrt(f[id]); ${code}`, FLOATS).shares).toEqual([0]);
});

const pick = (...choices) => fc.constantFrom(...choices);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? pick(part) : part))).map((texts) => texts.join(""));

const { statements } = fc.letrec((tie) => {
  const [value, real, body] = [tie("value"), tie("real"), tie("statements")];
  const place = fc.oneof(
    pick("x", "p", "v.y", "out[id]", "s.k"),
    joined(pick("a[", "v[", "s.v["), "u32(", value, ") % 3]"),
  );
  const nested = (...choices) => fc.oneof({ maxDepth: 3, depthIdentifier: "depth" }, ...choices);
  return {
    value: nested(
      pick("id", "x", "p", "n[id]", "n[7] * 306783378", "v.z", "a[1]", "bump(&x)", "first(a, bump(&a[0]))"),
      joined("((", value, ")", pick(..."+-*/%&|^"), "(", value, "))"),
      joined(pick("min(", "max("), value, ", ", value, ")"),
      joined("select(", value, ", 3, (", value, ") < x || bump(&x) > 2)"),
      joined("i32(", real, ")"),
      joined("a[", value, "]"),
    ),
    real: nested(
      pick("f[id]", "f32(x)", "f[3]"),
      joined("(", real, pick(..."+-*/%"), real, ")"),
      joined(pick("floor(", "sqrt(", "abs("), real, ")"),
    ),
    statement: nested(
      joined(place, pick("=", "+=", "*=", "/="), value, ";"),
      joined(pick("a = array(", "v = vec3(", "s.v = vec3("), value, ", x, ", value, ");"),
      joined("if (", value, ") > 1 {", body, "} else {", body, "}"),
      joined("for (var i = 0; i < 2; i++) {", body, pick("", "break;", "continue;"), "}"),
    ),
    statements: fc.array(tie("statement"), { minLength: 1, maxLength: 3 }).map((texts) => texts.join(" ")),
  };
});

test("random shaders give the same results, faults and steps", () => {
  const before = `struct S { k: i32, v: vec3i } var<private> p: i32;
    fn bump(to: ptr<function, i32>) -> i32 { *to += 1; p += 2; return *to; }
    fn first(a: array<i32, 3>, k: i32) -> i32 { return a[0] + k; }
    # var x = id; var v = vec3(id); var a: array<i32, 3>; var s: S;`;
  let generated = 0;
  fc.assert(
    fc.property(statements, (code) => {
      const { result, shares } = inBothTiers(
        `${before} ${code} out[id + 8] = x + p + a[0] + dot(v, s.v) + s.k;`,
        GROUPS,
      );
      expect(result.status).not.toBe("unchecked");
      generated += Number(shares[0] === 1);
    }),
    { seed: 3, numRuns: 30 },
  );
  expect(generated).toBeGreaterThan(5);
});
