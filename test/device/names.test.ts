import { afterEach, expect, test, vi } from "vitest";
import { expandEnvironment } from "../../src/device/local.js";
import { candidateDrivers } from "../../src/device/opencl/drivers.js";
import { matches, nameDevices, parseSelector } from "../../src/device/opencl/names.js";
import type { FoundDevice } from "../../src/device/protocol.js";
import { parseAddress } from "../../src/device/remote/address.js";
import { folderWith } from "./helpers.js";

afterEach(() => vi.unstubAllEnvs());

const found = (platform: string, device: string) => ({ platform, device, type: "gpu" }) as FoundDevice;

test("expands a side's variables, and names one that is not set", () => {
  vi.stubEnv("HERE", "$&");
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the shell's syntax
  expect(expandEnvironment({ device: "d", env: { A: "$HERE/${HERE}x$$HERE" } })).toEqual({ A: "$&/$&x$HERE" });
  expect(() => expandEnvironment({ device: "d", env: { A: "$constructor" } })).toThrow("constructor is not set");
});

test("a vendor's name selects its platform, never another's device of that make", () => {
  const devices = [
    found("Portable Computing Language", "NVIDIA H100"),
    ...["A", "B"].map((n) => found("NVIDIA CUDA", n)),
  ];
  expect(nameDevices(devices).map(({ name }) => name)).toEqual(["pocl", "nvidia", "nvidia:1"]);
  expect(devices.map((device) => matches(parseSelector("NVIDIA"), device))).toEqual([false, true, true]);
  expect(devices.map((device) => matches(parseSelector("h100"), device))).toEqual([true, false, false]);
});

test.runIf(process.platform === "linux")(
  "a driver that is named twice, with and without its full version, counts once",
  () => {
    vi.stubEnv("OCL_ICD_FILENAMES", "libfoo.so.2");
    vi.stubEnv("OCL_ICD_VENDORS", folderWith({ "foo.icd": "libfoo.so.2.12.0", "other.icd": "libfoo.so.20" }));
    expect(candidateDrivers().map(({ library }) => library)).toEqual(["libfoo.so.2", "libfoo.so.20"]);
  },
);

test("reads users, ports and several hosts", () => {
  const { hosts, device } = parseAddress("ssh://me@a.example:22,[::1]/nvidia:1");
  expect(hosts.map((host) => host.arguments.join(" "))).toEqual(["-l me -p 22 -- a.example", "-- ::1"]);
  expect(device).toBe("nvidia:1");
});

test.each([
  "ssh://-v/pocl",
  "ssh://-v@a/pocl",
  "ssh://a b/pocl",
  "ssh://a,/pocl",
  "ssh://a:99999/pocl",
  "ssh://a",
  "ssh:a/b",
])("refuses %s", (name) => expect(() => parseAddress(name)).toThrow("Write ssh://"));
