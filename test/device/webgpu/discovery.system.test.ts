import { afterEach, expect, test, vi } from "vitest";
import { listWebGpuSides } from "../../../src/device/local.js";
import { folderWith, open } from "../helpers.js";

afterEach(() => vi.unstubAllEnvs());

test("lists the installed sides, with a version where there are several", async () => {
  const sides = await listWebGpuSides();
  expect(sides).toContainEqual({ name: "dawn/lavapipe-26", compiler: "dawn", driver: "lavapipe-26" });
  const names = sides.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["dawn/opengles", "chromium/swiftshader"]));
  expect(names.filter((name) => /^chromium\/lavapipe|^dawn\/lavapipe-22|^wgpu.*opengl$/.test(name))).toEqual([]);
});

test("a name without a version takes the newest, in any letter case", async () => {
  expect(await (await open(" WGPU/Lavapipe")).describe()).toMatchObject({ driverVersion: "lavapipe 26.2.3" });
});

test("a side's own manifest is the only one", async () => {
  const env = { VK_ICD_FILENAMES: "/usr/lib/chromium/vk_swiftshader_icd.json" };
  expect((await (await open("dawn", 1, env)).describe()).device).toMatch(/swiftshader/);
  await expect(open("dawn/lavapipe", 1, env)).rejects.toThrow(/lavapipe is not installed/);
});

test.each([
  ["dawn/lavapipe-3", /lavapipe-3 is not installed.*mesa-vulkan-drivers[\s\S]*lavapipe-26 \(26\.2\.3\), lavapipe-22/],
  ["dawn/lavapipe-22", /finds no adapter on lavapipe \(Vulkan .* required\)/],
  ["dawn/swiftshadr", /Did you mean "swiftshader"/],
  ["wgpu-3", /wgpu-3 is not installed.*Deno[\s\S]*compilers: dawn/],
  ["wgpu/opengl", /wgpu cannot run on opengl/],
  ["naga/lavapipe", /Did you mean "wgpu\/lavapipe"/],
])("%s is refused with what to do", async (name, message) => {
  await expect(open(name)).rejects.toThrow(message);
});

test("a Deno that does not start is named", async () => {
  vi.stubEnv("CLSHRINK_WEBGPU_PATH", folderWith({ "broken/bin/deno": "naga-99.0.0" }));
  vi.stubEnv("XDG_CACHE_HOME", folderWith());
  await expect(open("wgpu-99/swiftshader")).rejects.toThrow(/Cannot open "wgpu-99\/swiftshader".*deno EACCES/);
});
