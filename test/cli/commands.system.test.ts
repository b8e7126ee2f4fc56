import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { caseText, clshrink, FILL, folderWith, OVERRUN, start } from "./support.js";

const REAL_BUG = resolve("examples/struct-by-value/case.json");

test("the help of every command shows an example", async () => {
  const { stdout, status } = await clshrink(".", "--help");
  const commands = [...stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  expect([status, commands.length]).toEqual([0, 12]);
  for (const name of commands) {
    expect((await clshrink(".", name, "--help")).stdout).toMatch(
      new RegExp(`--json.*Examples:\n  clshrink ${name}`, "s"),
    );
  }
});

test("devices and doctor name the installed drivers", async () => {
  const { json } = await clshrink(".", "devices", "--json");
  expect(json.map(({ name }) => name)).toEqual(expect.arrayContaining(["pocl", "rusticl"]));
  expect(json.filter(({ language }) => language)).toEqual([]);
  const dawnAlone = { PATH: "", CLSHRINK_WEBGPU_PATH: folderWith() };
  const listed = await start(".", ["devices"], dawnAlone).ended;
  expect(listed.stdout).toMatch(/^pocl +OpenCL C [\s\S]*^dawn\/swiftshader +WGSL /m);
  expect(await start(".", ["doctor"], dawnAlone).ended).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^ok +pocl/m),
  });
});

test("run gives the buffers as hex, and by name", async () => {
  const folder = folderWith({ "case.json": caseText(), "kernel.cl": FILL });
  const { status, json } = await clshrink(folder, "run", "case.json", "--device", "pocl", "--json");
  expect(json).toMatchObject({ status: "ok", stdout: "", buffers: ["00000000030000000600000009000000"] });
  expect(status).toBe(0);
  expect((await clshrink(folder, "run", ".", "--values", "2")).stdout).toContain("out[0] = 0\n  out[1] = 3\n  ...");
});

test("a long output arrives whole, and a reader that leaves causes no noise", async () => {
  const args = [
    { buffer: "int", count: 2 ** 19, fill: 1 },
    { scalar: "int", value: 3 },
  ];
  const folder = folderWith({ "case.json": caseText({ args }), "kernel.cl": FILL });
  expect((await clshrink(folder, "run", ".", "--json")).json.buffers[0]).toHaveLength(2 ** 22);
  const { child, ended } = start(folder, ["run", ".", "--json"]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: "" });
});

test("a kernel's fault exits 3, with its source line and a hint", async () => {
  const folder = folderWith({
    "case.json": caseText({ options: "-I." }),
    "kernel.cl": '#include "fill.h"',
    "fill.h": OVERRUN,
  });
  const fault = { kind: "out-of-bounds", file: "fill.h", line: 2 };
  expect(await clshrink(folder, "run", ".", "--json")).toMatchObject({ status: 3, json: { fault } });
  expect(await clshrink(folder, "reduce", ".", "-o", "out", "--json")).toMatchObject({
    status: 3,
    json: { verdict: "kernel-fault", fault },
  });
  const { status, stdout } = await clshrink(folder, "check", ".");
  expect(stdout).toMatch(/2 \| out\[get_global_id\(0\) \+ 1\] = step;.*work-item \(3.*Hint: \w/s);
  expect(status).toBe(3);
});

test("init writes a case on which the sides agree, as they do on the bare kernel", async () => {
  const folder = folderWith({ "kernel.cl": "kernel void k(global int *out) { out[get_global_id(0)] = SEVEN; }" });
  const launch = ["--global", "8", "--local", "4", "-DSEVEN=3 + 4"];
  expect((await clshrink(folder, "init", "kernel.cl", ...launch, "--json")).json).toEqual({ case: "case.json" });
  expect((await clshrink(folder, "run", "case.json", "-d", "reference")).stdout).toContain("out[7] = 7");
  expect(await clshrink(folder, "check", "kernel.cl", ...launch, "--bad", "reference -w", "--json")).toMatchObject({
    status: 1,
    json: { verdict: "agree", sides: { bad: { device: "reference", options: "-w" } } },
  });
});

test("check shows a real bug, expected beside actual", async () => {
  const { status, stdout } = await clshrink(".", "check", REAL_BUG);
  expect(stdout).toMatch(/A driver bug: rusticl.*expected +actual\n +out\[1\] +10 +9/s);
  expect(status).toBe(0);
});

test("a launch that neither side can run exits 2, and says what is missing", async () => {
  const source = FILL.replace("step *", "work_group_any(step) *");
  const changes = { options: "-cl-std=CL3.0", bad: { device: "rusticl" } };
  const folder = folderWith({ "case.json": caseText(changes), "kernel.cl": source });
  const json = { verdict: "legal-difference", error: expect.stringMatching(/collective functions.*Nor did/) };
  expect(await clshrink(folder, "check", ".", "--json")).toMatchObject({ status: 2, json });
  expect((await clshrink(folder, "triage", ".", "-o", "out")).status).toBe(2);
});

test("Ctrl-C leaves the best so far, and the same command finishes it, reports it, and then only retests it", async () => {
  // A planted fault: PoCL is made to run each `while` loop at most once.
  const bad = { device: "pocl", env: { POCL_EXTRA_BUILD_FLAGS: "-Dwhile=if" } };
  const source = FILL.replace(
    "{",
    "{\n  int rounds = 0;\n  while (rounds < 3) {\n    rounds++;\n    step += rounds;\n  }",
  );
  const folder = folderWith({ "case.json": caseText({ bad }), "kernel.cl": source });
  const words = ["reduce", "case.json", "-o", "out", "--good", "reference", "--no-oclgrind", "--json"];
  const { child, output, ended } = start(folder, words);
  await vi.waitFor(() => expect(output.stderr).toMatch(/ tokens/), { timeout: 120_000, interval: 20 });
  child.kill("SIGINT");
  const first = await ended;
  expect(first).toMatchObject({ status: 130, json: { stopped: "aborted" } });
  expect(readFileSync(join(folder, "out/kernel.cl"), "utf8")).toBe(first.json.source);

  const { status, json } = await clshrink(folder, ...words);
  expect(json).toMatchObject({ confirmed: true, report: { repro: { status: "shows the bug" } } });
  expect(Object.keys(json)).toEqual(expect.arrayContaining(["seconds", "driverRuns", "history", "passes"]));
  expect([status, json.tokensAfter < json.tokensBefore]).toEqual([0, true]);

  const written = () => statSync(join(folder, "out/report.md")).mtimeMs;
  const before = written();
  expect(await clshrink(folder, ...words)).toMatchObject({ status: 0, json: { source: json.source } });
  expect(written()).toBe(before);
});

test("a C-Reduce test needs no case and no -o, and the user's file stays as it is", async () => {
  const source = `int unused(int x) { return x * 2; }\n${FILL}`;
  const folder = folderWith({ "blur.cl": source, "test.sh": "#!/bin/sh\ngrep -q get_global_id blur.cl\n" });
  const { status, stdout } = await clshrink(folder, "reduce", "blur.cl", "--test", "./test.sh", "-n", "2", "--stats");
  expect(stdout).toMatch(/tokens removed.*Reduced from \d+ to \d+ tokens/s);
  expect(status).toBe(0);
  expect(readFileSync(join(folder, "blur.cl"), "utf8")).toBe(source);
  const result = readFileSync(join(folder, "blur-reduced/kernel.cl"), "utf8");
  expect(result).toContain("get_global_id");
  expect(result).not.toContain("unused");
});

test("report writes nothing where there is no bug", async () => {
  const folder = folderWith({ "case.json": caseText(), "kernel.cl": FILL });
  expect(await clshrink(folder, "report", ".", "-o", "out", "--json")).toMatchObject({
    status: 1,
    json: { verdict: "agree" },
  });
  expect(readdirSync(folder)).not.toContain("out");
});

test("triage exits 3 for a kernel's fault, and lists a broken case beside the others", async () => {
  const folder = folderWith({
    ...{ "a/case.json": caseText(), "a/kernel.cl": FILL, "b/case.json": "{" },
    ...{ "c/case.json": caseText(), "c/kernel.cl": OVERRUN },
  });
  const { status, stdout } = await clshrink(folder, "triage", ".", "-o", "out");
  expect(stdout).toMatch(/^a +agree\nb +error\nc +kernel-fault +out-of-bounds at kernel\.cl:2$/m);
  expect(status).toBe(3);
});

test("capture keeps the program's output and status, and with --json only JSON is on standard output", async () => {
  const folder = folderWith();
  const program = ["sh", "-c", 'echo "$0"; exit 7', "--json"];
  const text = await clshrink(folder, "capture", "-o", "text", ...program);
  expect(text).toMatchObject({ status: 7, stdout: "--json\n" });
  const { json, stderr } = await clshrink(folder, "capture", "-o", "json", "--json", "--", ...program);
  expect(json).toMatchObject({ status: 7, loaded: false, cases: [] });
  expect(stderr).toMatch(/^--json$/m);
});

test("hunt finds no driver bug in a kernel that has none", async () => {
  const folder = folderWith();
  execFileSync("cc", ["examples/game/game.c", "-o", join(folder, "game"), "-lOpenCL"]);
  const game = ["./game", "1", resolve("examples/physics")];
  const { status, json } = await clshrink(
    folder,
    "hunt",
    "-o",
    "out",
    "--json",
    "--kernel",
    "applyWind",
    "--",
    ...game,
  );
  expect(json.cases).toMatchObject([
    { name: "0001-applyWind", verdict: expect.stringMatching(/agree|legal/), folder: null },
  ]);
  expect(status).toBe(1);
});
