import fc from "fast-check";
import { expect, test } from "vitest";
import { defined, faultOf, run, type Setup } from "./support.js";

const DECLARATIONS = `
  typedef struct { float3 v; float s; int n; float4 q; float row[2]; } S;
  float3 turn(float4 q, float3 v) { const float3 t = 2.0f * cross(q.xyz, v); return v + q.w * t; }
  float at(const S *p, int i) { return p->row[i]; }
  int twice(int i) { return i + i; }
  float less(float a, float b) { return a - b; }`;

/** Runs `body` often enough for formulas. In the last laps `x` is `late`. */
const hot = (body: string, late = "1.5f") => `${DECLARATIONS} @
  S s = { (float3)(1.0f, 0.3f, -2.0f), 0.7f, 3, (float4)(0.1f, 0.2f, 0.3f, 0.4f), { 5.0f, 6.0f } };
  S *p = &s, unset;
  for (int i = 0; i < 420; i++) {
    float x = i < 418 ? f[i & 15] : ${late};
    int late = i >= 418;
    float3 v = (float3)(x, 0.1f, i);
    ${body};
  }
  vstore3(s.v, 0, f); vstore4(s.q, 1, f); f[3] = s.s; out[0] = s.n;`;

/** A run that records a trace has no formulas. */
function agreed(code: string, setup: Setup = {}) {
  const examination = run(code, setup);
  expect(examination).toEqual({ ...run(code, { ...setup, trace: {} }), trace: undefined });
  return examination;
}

test.each([
  ["signed-overflow", "s.n = twice(late << 30)"],
  ["out-of-bounds", "s.s = at(p, 2 * late)"],
  ["out-of-bounds", "p[late].s = x"],
  ["uninitialized", "S *from = late ? &unset : p; s.s = from->s + x"],
  ["uninitialized", "float y; if (!late) y = x; s.s = y + x"],
  ["dangling-pointer", "S *q = p; if (late) { S inner = s; q = &inner; } s.s = q->s"],
  ["null-pointer", "S *q = late ? 0 : p; s.s = q->s"],
  ["aliasing", "int *n = late ? (int *)&s.s : &s.n; s.n = *n + 1"],
  ["constant-write", "const float c = 1.0f; float *to = late ? (float *)&c : &s.s; *to = x"],
])("%s is found after many good laps: %s", (kind, body) => {
  expect(faultOf(agreed(hot(body))).kind).toBe(kind);
});

test("a denormal that comes late may still be flushed", () => {
  const { alternatives } = defined(agreed(hot("s.s = x + x", "1e-40f")));
  expect(alternatives.map(({ buffers }) => new Float32Array(buffers[2].buffer)[3])).toContain(0);
});

test("calls that are written out in place take their steps", () => {
  expect(agreed(hot("s.v = turn(s.q, v)"), { maxSteps: 3500 })).toMatchObject({ cause: "steps" });
});

const apply = (...parts: (string | fc.Arbitrary<string>)[]) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(" "));
const ARITHMETIC = fc.constantFrom("+", "-", "*", "/");

const { scalar, vector, int } = fc.letrec<Record<string, string>>((tie) => {
  const [scalar, vector, int] = [tie("scalar"), tie("vector"), tie("int")];
  const depth = { maxDepth: 3, depthIdentifier: "expression" };
  return {
    scalar: fc.oneof(
      depth,
      fc.constantFrom("x", "v.y", "p->s", "s.q.w", "s.row[i & 1]", "at(p, late)", "0.0f", "1e-30f", "3.0f"),
      apply("(", scalar, ARITHMETIC, fc.oneof(scalar, int), ")"),
      apply(fc.constantFrom("fmin(", "fmax(", "less("), scalar, ", -", scalar, ")"),
      apply("dot(", vector, ",", vector, ")"),
      apply("length(", vector, ")"),
    ),
    vector: fc.oneof(
      depth,
      fc.constantFrom("v", "v.zxy", "p->v", "s.q.wyx"),
      apply("(", vector, ARITHMETIC, fc.oneof(vector, scalar), ")"),
      apply("cross(", vector, ",", vector, ")"),
      apply("turn((float4)(", vector, ",", scalar, "),", vector, ")"),
    ),
    int: fc.oneof(
      depth,
      fc.constantFrom("i", "late", "in[i & 15]", "7", "~i"),
      apply("(", int, fc.constantFrom("+", "-", "*", "&", "^", "<<", ">>", "<"), int, ")"),
      apply("(", scalar, fc.constantFrom("<", "==", ">="), scalar, ")"),
    ),
  };
});

test("formulas change no result", () => {
  const assign = fc.constantFrom("=", "+=", "-=");
  const body = apply("p->v", assign, vector, "; s.q.zwx =", vector, "; s.s", assign, scalar, "; s.n ^=", int);
  const late = fc.constantFrom("2.5f", "-0.0f", "1e-40f", "1e-25f", "3e38f", "INFINITY", "NAN", "native_sin(1.0f)");
  fc.assert(
    fc.property(body, late, (code, last) => {
      expect(agreed(hot(code, last), { once: true }).status).not.toBe("unchecked");
    }),
    { seed: 1, numRuns: 20 },
  );
});
