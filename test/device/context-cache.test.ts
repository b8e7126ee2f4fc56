import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { contextCacheFolder, prepareEnvironment } from "../../src/device/opencl/environment.js";
import { ContextCache } from "../../src/device/opencl/worker/context-cache.js";
import { folderWith } from "../case/support.js";

const GPU = { device: "GPU", driverVersion: "580.1" };

beforeEach(() => {
  vi.stubEnv("CUDA_CACHE_DISABLE", undefined);
  vi.stubEnv("CUDA_CACHE_PATH", undefined);
});
afterEach(() => vi.unstubAllEnvs());

/** A model of the driver, which takes no notice of a cache that it cannot use. */
function compile(source) {
  const { CUDA_CACHE_DISABLE, CUDA_CACHE_PATH } = process.env;
  const path = join(CUDA_CACHE_PATH, "a", source);
  if (CUDA_CACHE_DISABLE === "1") return "compiled";
  if (existsSync(path)) return readFileSync(path, "utf8");
  try {
    mkdirSync(join(path, ".."), { recursive: true });
    writeFileSync(path, "cached");
  } catch {}
  return "compiled";
}

/** What a new worker does for its context, and for two builds of one kernel. */
function startWorker(saved, device = GPU, meanwhile = () => {}) {
  const context = new ContextCache(folderWith({}), saved).open(device, () => {
    const own = process.env.CUDA_CACHE_PATH;
    meanwhile();
    process.env.CUDA_CACHE_PATH = own;
    return compile("context");
  });
  return [context, compile("kernel"), compile("kernel")].join();
}

test("later workers find the context's kernels in the cache, and never a build", () => {
  const saved = join(folderWith({}), "new", "contexts");
  expect(startWorker(saved)).toBe("compiled,compiled,compiled");
  expect(startWorker(saved)).toBe("cached,compiled,compiled");
  expect(readdirSync(saved, { recursive: true }).filter((path) => path.includes("kernel"))).toEqual([]);
});

test.each([{ device: "Other" }, { driverVersion: "590.1" }])("%j has a cache of its own", (change) => {
  const saved = folderWith({});
  const contexts = [GPU, { ...GPU, ...change }, { ...GPU, ...change }].map((device) => startWorker(saved, device));
  expect(contexts.map((text) => text.split(",")[0])).toEqual(["compiled", "compiled", "cached"]);
});

test("two workers that start together save one cache", () => {
  const saved = folderWith({});
  expect(startWorker(saved, GPU, () => startWorker(saved))).toBe("compiled,compiled,compiled");
  expect(readdirSync(saved)).toHaveLength(1);
});

test("a worker starts though the cache cannot be saved", () => {
  const saved = join(folderWith({ file: "" }), "file", "contexts");
  expect([startWorker(saved), startWorker(saved)]).toEqual(Array(2).fill("compiled,compiled,compiled"));
});

test("nothing is saved for a driver that has no such cache", () => {
  const saved = join(folderWith({}), "contexts");
  expect(new ContextCache(folderWith({}), saved).open(GPU, () => "context")).toBe("context");
  expect(existsSync(saved)).toBe(false);
});

test("the user or a side can do without the cache, and a reproducer never has it", () => {
  expect(contextCacheFolder({ OTHER: "1" })).toMatch(/clshrink.contexts$/);
  expect(contextCacheFolder({ CUDA_CACHE_DISABLE: "0" })).toBeUndefined();
  expect(contextCacheFolder({ CUDA_CACHE_PATH: "mine" })).toBeUndefined();
  expect(prepareEnvironment({ library: "" }, {}, "").CUDA_CACHE_DISABLE).toBe("1");
  vi.stubEnv("CUDA_CACHE_DISABLE", "1");
  expect(contextCacheFolder({})).toBeUndefined();
});
