import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { installedCompilers } from "../../../src/device/webgpu/compilers.js";
import { describeCrash } from "../../../src/device/webgpu/crash-log.js";
import { candidateDrivers } from "../../../src/device/webgpu/drivers.js";
import { select, splitWebGpuSide, withWords } from "../../../src/device/webgpu/names.js";
import { readOptions } from "../../../src/device/webgpu/options.js";
import { withPlan } from "../../../src/device/webgpu/plan.js";
import { cachedVersion, versionInFile } from "../../../src/device/webgpu/versions.js";
import { buffer, bytes, folderWith } from "../helpers.js";
import { shaderOf } from "./shaders.js";

const installed = (name, version) => ({ name, version: () => version });
afterEach(() => vi.unstubAllEnvs());

test.each([
  ["dawn", { host: "", compiler: "dawn" }],
  [" Wgpu-0.20 / Lavapipe-22 ", { host: "", compiler: "wgpu-0.20", driver: "lavapipe-22" }],
  ["ssh://Me@lab:22/chromium/nvidia", { host: "ssh://Me@lab:22/", compiler: "chromium", driver: "nvidia" }],
  ["pocl", undefined],
  ["ssh://dawn/nvidia", undefined],
  ["RX 6800/6800 XT", undefined],
])("splits %j", (name, parts) => expect(splitWebGpuSide(name)).toEqual(parts));

test("a version selects by whole parts, and the newest that fits", () => {
  const all = ["2.1.0", "22.3.6", "22.10.1", "0.20.0", undefined].map((version) => installed("x", version));
  const chosen = ["x", "x-2", "x-22.3", "x-0.2", "x-0.20"].map((word) => select(word, all)?.version());
  expect(chosen).toEqual(["22.10.1", "2.1.0", "22.3.6", undefined, "0.20.0"]);
  expect(withWords(all).map(({ word }) => word)).toEqual(["x-22", "x-22.3", "x-2", "x-0.20"]);
});

test("every version that is installed is listed once, by a word that selects it", () => {
  const version = fc.tuple(fc.nat(2), fc.nat(11), fc.nat(1)).map((parts) => parts.join("."));
  const property = fc.property(fc.array(version, { minLength: 1 }), (versions) => {
    const all = versions.map((one) => installed("x", one));
    const selected = withWords(all).map(({ word }) => select(word, all).version());
    expect(selected.sort()).toEqual([...new Set(versions)].sort());
  });
  fc.assert(property, { seed: 1 });
});

test.skipIf(process.platform === "win32")(
  "finds programs, packages and manifests two folders deep, and passes over what is none",
  () => {
    const manifest = (library_path) => JSON.stringify({ ICD: { library_path } });
    const root = folderWith({
      "a/b/bin/deno": "naga-oil naga-77.1.0",
      "c/node_modules/webgpu/package.json": '{"version": "55.0.0"}',
      "d/share/vulkan/icd.d/lvp.json": `\ufeff${manifest("../../../libvulkan_lvp.so")}`,
      "d/libvulkan_lvp.so": "Mesa %s Mesa 66.0.1",
      "gone.json": manifest("./libvulkan_lvp.so"),
      "other.json": manifest("libvulkan_panfrost.so"),
      "broken.json": "{",
      "null.json": "null",
    });
    vi.stubEnv("XDG_CACHE_HOME", folderWith());
    const environment = { CLSHRINK_WEBGPU_PATH: root };
    expect(select("wgpu-77", installedCompilers(environment)).program).toBe(join(root, "a/b/bin/deno"));
    expect(select("dawn", installedCompilers(environment)).version()).toBe("55.0.0");
    const drivers = candidateDrivers(environment).filter(({ manifest }) => manifest?.startsWith(root));
    expect(drivers.map(({ name, version }) => [name, version()]).sort()).toEqual([
      ["lavapipe", "66.0.1"],
      ["panfrost", undefined],
    ]);
  },
);

test.each([-12, -7, -2, 0, 1])("finds a version %i bytes from the end of a chunk", (shift) => {
  const file = join(folderWith({ file: `${" ".repeat(2 ** 22 + shift)}Mesa 26.2.31 ` }), "file");
  expect(versionInFile(file, "Mesa ")).toBe("26.2.31");
});

test("probes a file again only when it has changed", () => {
  vi.stubEnv("XDG_CACHE_HOME", folderWith());
  const file = join(folderWith({ file: "a" }), "file");
  const probe = vi.fn().mockReturnValueOnce("1").mockReturnValueOnce("2");
  expect([cachedVersion(file, probe)(), cachedVersion(file, probe)()]).toEqual(["1", "1"]);
  writeFileSync(file, "b");
  utimesSync(file, 1, 1);
  expect(cachedVersion(file, probe)()).toBe("2");
});

test("reads overrides, and joins Dawn's toggles", () => {
  expect(readOptions("enable-dawn-features=a -DX=1.5 -D Y=false --enable-dawn-features=b,c")).toEqual({
    constants: { X: 1.5, Y: 0 },
    flags: ["enable-dawn-features=a,b,c"],
  });
});

test.each([
  [{ options: "-DX=many" }, /override X needs a finite number/],
  [{ options: "-I." }, /no option "-I\."/],
  [{ options: "backend=null" }, /as in dawn\/opengles/],
  [{ offset: [1] }, /no global offset/],
  [{ args: [buffer(bytes(0))] }, /args\[0\].*"binding"/],
])("refuses %j", (change, message) => expect(() => withPlan(shaderOf("", change))).toThrow(message));

test.each([
  [
    String.raw`thread 'main' panicked at C:\cargo\index.crates.io-19\naga-25.0.1\src\a.rs:7:9:`,
    "a panic at naga-25.0.1/src/a.rs:7",
  ],
  ["thread 'main' (12) panicked at ext/webgpu/buffer.rs:3:1:", "a panic at ext/webgpu/buffer.rs:3"],
  ["/src/tint/lang/spirv/printer.cc:81 internal compiler error: x", "an internal compiler error at printer.cc:81"],
  ["free(): invalid pointer", "SIGABRT"],
])("names the crash of %j", (log, signal) => expect(describeCrash("SIGABRT", log).signal).toBe(signal));
