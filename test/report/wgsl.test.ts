import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { checkLaunches } from "../../src/case/signature.js";
import { numeric } from "../../src/ir/types.js";
import { frontend } from "../../src/languages/wgsl/frontend.js";
import { reports } from "../../src/languages/wgsl/report/index.js";
import { faultyLayer } from "../../src/languages/wgsl/report/layer.js";
import { comment, literal, template, typedArray } from "../../src/languages/wgsl/report/reproducers/javascript.js";
import { runtime } from "../../src/languages/wgsl/runtime/index.js";
import { interpret } from "../../src/reference/interpret.js";
import { sitesOf } from "../../src/report/triggers/find-fix.js";
import { KernelFiles } from "../../src/source/kernel-files.js";
import { SourceFile } from "../../src/source/source-file.js";
import { decodeText } from "../../src/text.js";
import { awkwardText } from "./text.js";

const analysed = (source, options = "") => frontend.analyse(frontend.parse(source), frontend.dialectOf(options));

function editor(bytes, kernel = "main") {
  const file = new SourceFile("shader.wgsl", bytes);
  const code = new KernelFiles(
    { launch: { kernel }, analysis: analysed(decodeText(bytes)) },
    new Map([[file.name, file]]),
  );
  return (rewrite) => file.edited(sitesOf(rewrite, code).flatMap((site) => site.edits));
}

function outputOf(source, launch) {
  const { program, dialect, problems } = analysed(source, launch.options);
  expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
  const result = interpret({ program, dialect, launch, maxSteps: 1e7 }, runtime);
  expect(result.status).toBe("ok");
  return result.buffers;
}

describe("a rewrite", () => {
  const shader = (body) => `@group(0) @binding(0) var<storage, read_write> o: array<i32, 2>;
    fn f() -> i32 { o[0]++; return 3; } fn g(p: ptr<function, i32>) -> bool { *p += 2; return true; }
    @compute @workgroup_size(1) fn main() { ${body} }`;
  const args = [{ kind: "buffer", type: "int", data: new Uint8Array(8), binding: { group: 0, binding: 0 } }];
  const launch = { kernel: "main", global: [1], options: "", args };
  const titled = (words) => reports.rewrites.find(({ title }) => title.includes(words));

  test.each([
    ["a = a + b", "o[0] *= 2 + f();", "o[0] = o[0] * (2 + f());"],
    ["a = a + b", "o[f() - 3] += 1;", "o[f() - 3] += 1;"],
    ["`let`s", "o[0] += f();", "let old = o[0]; let value = f(); o[0] = old + value;"],
    [
      "zero initializer",
      "var a: vec2<i32>; var b: bool; var c = 1;",
      "var a: vec2<i32> = vec2<i32>(); var b: bool = false; var c = 1;",
    ],
    ["Assign zero", "var a: u32;", "var a: u32; a = 0;"],
    ["before its loop", "while o[0] < 2 { var a = 1; o[0] += a; }", "var a: i32; while o[0] < 2 { a = 1; o[0] += a; }"],
    ["before its loop", "while o[0] < 2 { { var o = 1; } o[0]++; }", "while o[0] < 2 { { var o = 1; } o[0]++; }"],
    ["`var` for `let`", "let a = 1; let p = &o;", "var a = 1; let p = &o;"],
    [
      "as a `loop`",
      "for (var i = 0; i < 2; i++) { o[i] = 1; }",
      "{ var i = 0; loop { if !(i < 2) { break; } { o[i] = 1; } continuing { i++; } } }",
    ],
    [
      "`&` and `|`",
      "var a = 1; if a < 1 || a > 2 {} if a > 0 && f() > 0 {}",
      "if (a < 1) | (a > 2) {} if a > 0 && f() > 0 {}",
    ],
    ["copy it back", "var a = array(1); g(&a[0]); o[0] = a[0];", "var copy = a[0]; g(&copy); a[0] = copy; o[0]"],
    [
      "copy it back",
      "var a = array(1); if g(&a[0]) { o[0] = a[0]; }",
      "var copy = a[0]; let result = g(&copy); a[0] = copy; if result {",
    ],
    ["copy it back", "var a = array(1); if o[0] > 0 {} else if g(&a[0]) {}", "else if g(&a[0]) {}"],
    [
      "Hide an index",
      "o[o[0] + 1] = 1;",
      "o[u32(o[u32(0) + atomicLoad(&opaqueZero)] + 1) + atomicLoad(&opaqueZero)] = 1;",
    ],
    ["Hide a condition", "if o[0] < 1 { o[1] = 1; }", "if (atomicLoad(&opaqueZero) == 0) == (o[0] < 1) {"],
  ])("%s: %s", (words, body, wanted) => {
    const edited = decodeText(editor(Buffer.from(shader(body)))(titled(words)));
    expect(edited).toContain(wanted);
    expect(outputOf(edited, launch)).toEqual(outputOf(shader(body), launch));
  });

  test("adds a final return, also where the entry point does not call", () => {
    const source = `${shader("")} fn h() -> vec2f { loop { return vec2(1); } }`;
    expect(decodeText(editor(Buffer.from(source))(titled("never reached")))).toContain("} return vec2f(); }");
  });

  test("writes out a layout", () => {
    const source = `struct A { @align(8) a: i32 } struct B { a: i32, b: A } @group(0) @binding(0) var<storage> v: B;
      @compute @workgroup_size(1) fn main() { _ = v; }`;
    const edited = decodeText(editor(Buffer.from(source))(titled("@align")));
    expect(edited).toContain("{ @size(8) @align(8) a: i32 } struct B { @size(8) a: i32, @align(8) @size(8) b: A }");
  });

  test.each(["utf8", "utf16le"])("keeps the other bytes of a file in %s", (encoding) => {
    const text = (rest) =>
      `\ufeff/* é /* " */ */\r\n${shader(`var größe: i32${rest}; // 中`)}`.replace("中 }", "中\r\n}");
    const edited = editor(Buffer.from(text(""), encoding))(titled("Assign zero"));
    expect(Buffer.from(edited)).toEqual(Buffer.from(text("; größe = 0"), encoding));
  });

  test("each keeps the meaning of the example, at all its sites", async () => {
    const c = await loadCase("examples/game-of-life");
    const own = { ...c, ...checkLaunches(c, analysed(c.source, c.options)) };
    const edit = editor(readFileSync("examples/game-of-life/shader.wgsl"), c.kernel);
    // A hidden condition is not uniform, and the example has barriers under one.
    const edited = reports.rewrites
      .filter((one) => one !== titled("Hide a condition"))
      .map((one) => decodeText(edit(one)));
    const changed = edited.filter((source) => source !== c.source);
    expect(changed.length).toBeGreaterThan(7);
    const expected = outputOf(c.source, own);
    for (const source of changed) expect(outputOf(source, own)).toEqual(expected);
  });
});

describe("the layer at fault", () => {
  const WRONG = { kind: "wrong-values" };
  /** Such as "compiler shows related". */
  const trialOf = (name) => {
    const [changed, effect, how] = name.split(" ");
    return { name, changed, effect, isRelated: how === "related", isOtherBackend: how === "backend" };
  };

  test.each([
    [WRONG, "compiler right, driver shows", "compiler"],
    [WRONG, "compiler right, driver shows, driver right backend", "compiler"],
    [WRONG, "compiler shows, driver right related", "driver"],
    [WRONG, "compiler right, driver right", "cannot tell"],
    [WRONG, "compiler right, driver shows related", "cannot tell"],
    [WRONG, "compiler right, driver shows, driver right", "cannot tell"],
    [WRONG, "compiler shows related, driver right", "cannot tell"],
    [WRONG, "compiler shows, driver right backend", "cannot tell"],
    [WRONG, "compiler shows, driver shows, driver right backend", "cannot tell"],
    [WRONG, "compiler neither, driver shows", "cannot tell"],
    [{ kind: "crash", signal: "SIGSEGV" }, "compiler right", "cannot tell"],
    [{ kind: "crash", signal: "a panic at naga-28.0.0/src/a.rs:1" }, "driver neither", "compiler"],
    [{ kind: "refusal", stage: "build", error: "GPUValidationError" }, "driver neither", "compiler"],
    [{ kind: "refusal", stage: "build", error: "GPUInternalError" }, "driver neither", "cannot tell"],
  ])("%j with %s: %s", (symptom, trials, layer) => {
    expect(faultyLayer(symptom, trials.split(", ").map(trialOf)).layer).toBe(layer);
  });
});

describe("a reproducer's JavaScript", () => {
  test("keeps text as text", () => {
    const texts = fc.tuple(awkwardText, fc.constantFrom("", "\r\n", `\${a}`)).map((parts) => parts.join(""));
    const property = fc.property(texts, (text) => {
      const script = `${comment(text)}\n[${template(text)}, Object.entries(${literal({ [text]: text })})[0]].flat()`;
      expect([...runInNewContext(script)]).toEqual([text, text, text]);
      expect(literal({ [text]: text })).not.toContain("<");
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("keeps every bit of the data", () => {
    const word = fc.oneof(fc.constantFrom(0, 0x80000000, 0xff800000, 0xffc00000, 0x7fc00001, 0x01020304), fc.nat());
    const element = fc.constantFrom("float", "int", "half", "uchar");
    const property = fc.property(
      fc.array(word, { minLength: 1, maxLength: 3 }),
      fc.constantFrom(1, 2, 1100),
      element,
      (words, times, name) => {
        const data = new Uint8Array(Uint32Array.from(Array(times).fill(words).flat()).buffer);
        const array = runInNewContext(typedArray(data, numeric(name)).text, { atob });
        expect(Buffer.from(array.buffer).equals(data)).toBe(true);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 80 });
  });
});
