import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { join as shellJoin } from "shlex";
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { withHeaders } from "../../src/device/opencl/headers.js";
import { buffer, built, folderWith, ints, LONG_WAIT, launchOf, ok, open, SPIN, workersOf } from "./helpers.js";
import { shaderOf } from "./webgpu/shaders.js";

const folder = mkdtempSync(join(tmpdir(), "sshd-test-"));
const file = (name: string) => join(folder, name);
const nodeCommand = (script: string) => shellJoin([process.execPath, "--input-type=module", "-e", script]);

beforeAll(() => {
  // An sshd that runs as root insists on this folder.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  for (const key of ["host", "user"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file(key)]);
  writeFileSync(file("known"), `test ${readFileSync(file("host.pub"))}`);
  writeFileSync(file("sshd"), `HostKey ${file("host")}\nAuthorizedKeysFile ${file("user.pub")}\nStrictModes no\n`);
  const client = [`IdentityFile ${file("user")}`, `UserKnownHostsFile ${file("known")}`, "HostKeyAlias test"];
  writeFileSync(file("ssh"), [...client, "IdentitiesOnly yes", "IdentityAgent none"].join("\n"));
});
beforeEach(() => {
  vi.stubEnv("CLSHRINK_SSH", shellJoin(["ssh", "-F", file("ssh")]));
  vi.stubEnv("CLSHRINK_REMOTE", nodeCommand(`await (await import(${built("remote/serve.js")})).serve()`));
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => rmSync(folder, { recursive: true }));

/** A port on which each connection gets a real sshd, as under inetd, through a line that can be measured and cut. */
async function startHost() {
  const sockets = new Set<Socket>();
  const host = { address: "", bytesIn: 0, refusing: false, cut: () => void [...sockets].map((one) => one.destroy()) };
  const server = createServer((socket) => {
    if (host.refusing) return socket.destroy();
    const sshd = spawn("/usr/sbin/sshd", ["-i", "-f", file("sshd")], { stdio: ["pipe", "pipe", "ignore"] });
    sockets.add(socket);
    socket.on("data", (chunk) => (host.bytesIn += chunk.length));
    socket.on("error", () => {}).on("close", () => [sshd.stdin.destroy(), sshd.stdout.destroy()]);
    socket.pipe(sshd.stdin.on("error", () => {}));
    return sshd.stdout.pipe(socket);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  host.address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => {
    host.cut();
    server.close();
  });
  return host;
}

test("runs kernels behind ssh, and sends their data once", async () => {
  const host = await startHost();
  const device = await open(`ssh://${host.address}/oclgrind`);
  expect(await device.describe()).toMatchObject({ name: device.name, platform: "Oclgrind" });
  const large = () => launchOf('out[9999] = 7; printf("hi");', { args: [buffer(new Uint8Array(2 ** 20))] });
  for (const launch of [large(), large(), large()]) {
    const outcome = await device.run(launch);
    expect([ints(outcome).indexOf(7), ok(outcome).stdout]).toEqual([9999, "hi"]);
  }
  expect(host.bytesIn).toBeLessThan(1.1 * 2 ** 20);
  const crash = await device.run(launchOf("\n#pragma clang __debug crash\n"));
  expect(crash).toMatchObject({ status: "crash", stage: "build" });
});

test("runs shaders behind ssh", async () => {
  const device = await open(`ssh://${(await startHost()).address}/wgpu/swiftshader`);
  expect(await device.describe()).toMatchObject({ name: device.name, language: "wgsl" });
  expect(ints(await device.run(shaderOf("out[0] = 6;")))).toEqual([6]);
  await expect(device.run(launchOf(""))).rejects.toThrow(/runs only \.wgsl files/);
});

test("an image's type travels with the launch", async () => {
  const device = await open(`ssh://${(await startHost()).address}/oclgrind`);
  const source =
    "kernel void k(global int *out, read_only image1d_array_t rows) { *out = get_image_array_size(rows); }";
  const data = new Uint8Array(96);
  const rows = { kind: "image", size: [2, 3], type: "1d_array", order: "RGBA", channel: "FLOAT", data } as const;
  const launch = { ...launchOf(""), source, args: [buffer(new Uint8Array(4)), rows] };
  expect(ints(await device.run(launch))).toEqual([3]);
});

test("a host from before the other image types runs buffers, and is refused an array of images", async () => {
  const server = `await (await import(${built("remote/serve.js")})).serve()`;
  const withoutFlag = `const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (data, done) => write(data.replace?.(',"allImageTypes":true', "") ?? data, done);`;
  vi.stubEnv("CLSHRINK_REMOTE", nodeCommand(`${withoutFlag} ${server}`));
  const device = await open(`ssh://${(await startHost()).address}/oclgrind`);
  expect(ints(await device.run(launchOf("*out = 4;")))).toEqual([4]);
  const data = new Uint8Array(96);
  const rows = { kind: "image", size: [2, 3], type: "1d_array", order: "RGBA", channel: "FLOAT", data } as const;
  await expect(device.run(launchOf("", { args: [rows] }))).rejects.toThrow("too old for an image of type 1d_array");
});

test("headers travel with the launch", async () => {
  const root = folderWith({
    "my app/a.h": '#include "../lib/b.h"',
    "lib/b.h": "#include <c.h>",
    "x y/c.h": "#define C 5",
  });
  const source = `#include "a.h"\n${launchOf("*out = C;").source}`;
  const launch = launchOf("", { source, folder: join(root, "my app"), options: `-I "${join(root, "x y")}"` });
  const device = await open(`ssh://${(await startHost()).address}/oclgrind`);
  expect(ints(await device.run(launch))).toEqual([5]);
  // Both ends share a disk here, so the files have to go to show that the far end needs none.
  const packed = withHeaders(launch);
  rmSync(root, { recursive: true });
  expect(ints(await device.run(packed))).toEqual([5]);
});

test("a connection that is cut in the middle of a run is made again, and the old worker ends", async () => {
  const host = await startHost();
  const device = await open(`ssh://${host.address}/oclgrind`);
  const [worker] = workersOf();
  const onBuild = vi.fn(host.cut);
  const outcome = await device.run(launchOf(SPIN), { onBuild, timeout: { build: 60, run: 0.3 } });
  expect(outcome).toMatchObject({ status: "timeout", stage: "run" });
  expect(onBuild).toHaveBeenCalledTimes(1);
  await vi.waitFor(() => expect(() => process.kill(worker, 0)).toThrow("ESRCH"), LONG_WAIT);
});

test("work spreads over hosts, and goes on when one is lost", async () => {
  const hosts = [await startHost(), await startHost()];
  const device = await open(`ssh://${hosts.map(({ address }) => address)}/oclgrind`, 2);
  const launch = launchOf("*out = 1;", { args: [buffer(new Uint8Array(2 ** 16))] });
  const runBoth = async () => (await Promise.all([device.run(launch), device.run(launch)])).map((one) => ints(one)[0]);
  expect(await runBoth()).toEqual([1, 1]);
  expect(hosts.map(({ bytesIn }) => bytesIn > 2 ** 16)).toEqual([true, true]);
  hosts[0].refusing = true;
  hosts[0].cut();
  expect(await runBoth()).toEqual([1, 1]);
});

test("explains a missing variable, another version, a missing command and a refused login", async () => {
  const { address } = await startHost();
  const name = `ssh://${address}/oclgrind`;
  await expect(open(name, 1, { A: "$NOT_THERE" })).rejects.toThrow(/^On 127.*NOT_THERE is not set/);
  const hello = `(await import(${built("channel.js")})).sendMessage(process.stdout, { type: "hello", version: "0.0.1" })`;
  vi.stubEnv("CLSHRINK_REMOTE", nodeCommand(hello));
  await expect(open(name)).rejects.toThrow(/has clshrink 0\.0\.1.*Install the same/);
  vi.stubEnv("CLSHRINK_REMOTE", "no-such-command");
  await expect(open(name)).rejects.toThrow(/not found.*Install clshrink/);
  await expect(open(`ssh://no-such-user@${address}/pocl`)).rejects.toThrow(/Permission denied.*without a password/);
});
