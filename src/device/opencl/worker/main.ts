/** The only kind of process that loads a driver. Its arguments are the marker, its scratch folder and the driver's library. */
import { writeSync } from "node:fs";
import { Socket } from "node:net";
import { readMessages, sendMessage } from "../../channel.js";
import type { Stage } from "../../device.js";
import { Unpacker } from "../../launch-message.js";
import { killGroup } from "../../process-group.js";
import { MESSAGE_DESCRIPTOR, type Reply, type Request, type RunReply, type RunRequest } from "../../protocol.js";
import { kernelInfoOf } from "./capabilities.js";
import { Job } from "./job.js";
import { OpenCLError } from "./opencl.js";
import { type DeviceContext, discover } from "./platforms.js";
import { enterSources, type Sources } from "./sources.js";
import { crashQuietly, flushStreams } from "./system.js";

const LEAK_BYTES = 256 * 2 ** 20;
const MEMORY_CHECK_MILLISECONDS = 50;

const [marker, scratch, library] = process.argv.slice(2);
const parent = new Socket({ fd: MESSAGE_DESCRIPTOR });
const unpacker = new Unpacker();
let session: DeviceContext;
/** The driver's size after its first run, when its compiler is loaded. */
let baselineBytes: number | undefined;
let isLeaking = false;

function send(reply: Reply): Promise<void> {
  return sendMessage(parent, reply);
}

/** Some drivers crash or hang while they unload, so this process never exits in the orderly way. */
function die(): void {
  killGroup(process.pid);
}

function announce(reply: Reply): Promise<void> {
  flushStreams();
  writeSync(1, marker);
  writeSync(2, marker);
  return send(reply);
}

function driverBytes(): number {
  const { rss, arrayBuffers } = process.memoryUsage();
  return rss - arrayBuffers;
}

function watchMemory(allowance: number): NodeJS.Timeout {
  const limit = process.memoryUsage.rss() + allowance;
  return setInterval(() => {
    if (process.memoryUsage.rss() > limit) void send({ type: "out-of-memory" }).then(die);
  }, MEMORY_CHECK_MILLISECONDS);
}

async function perform(
  job: Job,
  { launch, restorePaths }: Sources,
  buildOnly: boolean,
): Promise<Pick<RunReply, "result" | "seconds">> {
  const seconds = { build: 0, run: 0 };
  async function during<T>(stage: Stage, work: () => Promise<T>): Promise<T> {
    await announce({ type: "stage", stage });
    const start = performance.now();
    return work().finally(() => {
      seconds[stage] = (performance.now() - start) / 1000;
    });
  }
  try {
    const kernels = await during("build", () => job.build(launch));
    await send({ type: "built", kernel: kernelInfoOf(session, kernels[launch.kernel], launch) });
    const changes = buildOnly ? [] : await during("run", () => job.launch(kernels, launch));
    return { result: { changes }, seconds };
  } catch (error) {
    if (!(error instanceof OpenCLError)) throw error;
    return { result: { error: error.error, log: restorePaths(error.log) }, seconds };
  }
}

async function run({ message, buildOnly, memory, programKey }: RunRequest): Promise<void> {
  const sources = enterSources(unpacker.unpack(message), scratch);
  const job = new Job(session, programKey);
  const watch = watchMemory(memory);
  const performed = await perform(job, sources, buildOnly);
  clearInterval(watch);
  await announce({ type: "left" });
  await send({ type: "done", ...performed, leaking: isLeaking });
  job.release();
  baselineBytes ??= driverBytes();
  isLeaking = driverBytes() > baselineBytes + LEAK_BYTES;
}

async function answer(request: Request): Promise<void> {
  try {
    if (request.type === "run") return await run(request);
    session = listed[request.index].open();
    await send({ type: "selected" });
  } catch (error) {
    await send({ type: "failed", message: (error as Error).message });
  }
}

crashQuietly(scratch);
const { listed, problem } = discover(library);
let answered = send({ type: "devices", devices: listed.map(({ info }) => info), problem });
parent.on("error", die).on("close", die);
readMessages<Request>(parent, (request) => {
  answered = answered.then(() => answer(request));
});
