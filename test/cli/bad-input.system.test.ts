import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { caseText, clshrink, FILL, folderWith, start } from "./support.js";

function expectRefusal({ status, stderr }, message) {
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(status).toBe(2);
}

test.each([
  ["a missing source", { source: "gone.cl" }, FILL, /case\.json:2.*source.*gone\.cl.*Check the path/],
  ["a missing include", {}, `#include "gone.h"\n${FILL}`, /kernel\.cl:1.*gone\.h/],
  ["a wrong key", { lokal: [2] }, FILL, /case\.json:\d+.*lokal.*Did you mean "local"/],
  ["a wrong kernel name", { kernel: "fil" }, FILL, /"?fil"?.*fill/],
  ["too few arguments", { args: [{ buffer: "int", count: 4 }] }, FILL, /step/],
  ["a scalar for a buffer", { args: Array(2).fill({ scalar: "int", value: 1 }) }, FILL, /out.*buffer/],
  ["a local size that does not divide", { local: [3] }, FILL, /case\.json:\d+.*local.*3.*4/],
  ["an unknown device", { bad: { device: "voodoo" } }, FILL, /voodoo.*pocl/s],
  ["a kernel that neither side builds", { bad: { device: "pocl" } }, FILL.replace("= step", "= stpe"), /:2.*stpe/],
])("%s", async (_, changes, source, message) => {
  const folder = folderWith({ "case.json": caseText(changes), "kernel.cl": source });
  const result = await clshrink(folder, "reduce", "case.json", "-o", "out", "--json");
  expectRefusal(result, message);
  expect(result.json.error).toMatch(message);
  expect(readdirSync(folder).sort()).toEqual(["case.json", "kernel.cl"]);
});

test.each([
  ["check gone.json", /gone\.json.*no such file/],
  ["chek case.json", /Did you mean check/],
  ["check", /missing required argument 'case'/],
  ["check case.json --devise pocl", /Did you mean --device/],
  ["check kernel.cl --global 4,0", /--global.*one to three sizes/],
  ["check case.json --allow overflow", /"overflow" is no kind of fault/],
  ["reduce case.json --jobs 0", /--jobs.*1 or more/],
  ["reduce case.json --max-time soon", /--max-time.*10m/],
  ["reduce case.json -o kernel.cl/out", /kernel\.cl.out: cannot make/],
  ["reduce kernel.cl --test gone.sh", /gone\.sh: the test is not a file/],
  ["triage gone -o out", /gone.*no such file/],
  ["hunt -o out -- ./gone", /Cannot run \.\/gone/],
  ["capture -- true", /--output/],
])("%s", async (line, message) => {
  const folder = folderWith({ "case.json": caseText(), "kernel.cl": FILL });
  const result = await clshrink(folder, "--json", ...line.split(" "));
  expectRefusal(result, message);
  expect(Object.keys(result.json)).toEqual(["error"]);
});

test.each(["reduce in", "triage in", "capture true", "hunt true"])(
  "%s leaves a folder of other files alone",
  async (line) => {
    const folder = folderWith({ "in/case.json": caseText(), "in/kernel.cl": FILL, "out/thesis.txt": "mine" });
    const [command, operand] = line.split(" ");
    expectRefusal(await clshrink(folder, command, "-o", "out", operand), /holds other files/);
    expect(readdirSync(join(folder, "out"))).toEqual(["thesis.txt"]);
  },
);

test("no driver at all", async () => {
  const folder = folderWith({ "kernel.cl": FILL });
  const env = { OCL_ICD_VENDORS: folderWith() };
  expectRefusal(await start(folder, ["check", "kernel.cl"], env).ended, /No OpenCL device.*doctor/);
  expect((await start(folder, ["devices", "--json"], env).ended).status).toBe(2);
  const dawnAlone = { ...env, PATH: "", CLSHRINK_WEBGPU_PATH: folder };
  const doctor = await start(folder, ["doctor"], { ...dawnAlone, VK_DRIVER_FILES: join(folder, "none.json") }).ended;
  expect(doctor).toMatchObject({ status: 2, stdout: expect.stringMatching(/^error.*\n.*Install/m) });
  // WebGPU is enough.
  const stdout = expect.stringMatching(/^ok +dawn.*\nwarning .*wgpu, chromium are not installed.*\n.*Deno/m);
  expect(await start(folder, ["doctor"], dawnAlone).ended).toMatchObject({ status: 0, stdout });
});
