/**
 * The only kind of process that loads OpenCL. Its arguments are the marker, its scratch folder, the driver's library,
 * and perhaps the folder of the `ContextCache`.
 */
import { Socket } from "node:net";
import type { Launch } from "../../../case/case.js";
import { crashQuietly } from "../../crash-quietly.js";
import { MESSAGE_DESCRIPTOR } from "../../protocol.js";
import { type DriverJob, Refusal, serveDriver } from "../../worker-server.js";
import { kernelInfoOf } from "./capabilities.js";
import { ContextCache } from "./context-cache.js";
import { Job, type Kernels } from "./job.js";
import { OpenCLError } from "./opencl.js";
import { type DeviceContext, discover } from "./platforms.js";
import { enterSources } from "./sources.js";
import { flushStreams } from "./system.js";

const [marker, scratch, library, cacheFolder] = process.argv.slice(2);
let session: DeviceContext;

function createJob(sent: Launch, programKey?: string): DriverJob {
  const { launch, restorePaths } = enterSources(sent, scratch);
  const job = new Job(session, programKey);
  let kernels: Kernels;
  const build = async () => {
    kernels = await job.build(launch);
    return kernelInfoOf(session, kernels[launch.kernel], launch);
  };
  const refuse = (error: unknown): never => {
    throw error instanceof OpenCLError ? new Refusal(error.error, restorePaths(error.log)) : error;
  };
  return {
    build: () => build().catch(refuse),
    launch: () => job.launch(kernels, launch).catch(refuse),
    release: () => job.release(),
  };
}

const parent = new Socket({ fd: MESSAGE_DESCRIPTOR });
crashQuietly(scratch);
const cache = cacheFolder ? new ContextCache(scratch, cacheFolder) : undefined;
const { listed, problem } = discover(library);
serveDriver(
  { requests: parent, replies: parent, marker, marked: [1, 2] },
  {
    devices: listed.map(({ info }) => info),
    problem,
    select(index) {
      const { info, open } = listed[index];
      session = cache ? cache.open(info, open) : open();
    },
    createJob: (launch, { programKey }) => createJob(launch, programKey),
    flush: flushStreams,
  },
);
