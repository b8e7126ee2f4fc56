/** The only kind of process that loads WebGPU. Its arguments are the marker, its scratch folder and its settings. */
import { writeSync } from "node:fs";
import { Writable } from "node:stream";
import { changeOf } from "../../launch-message.js";
import { type DriverJob, Refusal, serveDriver, type WorkerDriver } from "../../worker-server.js";
import { describeAdapter } from "./describe.js";
import { DEVICE_LOST, type Failure, type Runner } from "./dispatch.js";
import type { Implementation } from "./implementation.js";
import type { PlannedLaunch, WorkerSettings } from "./settings.js";

/** Each set of Dawn's flags needs a device of its own. */
const KEPT_DEVICES = 4;

const [marker, scratch, written] = process.argv.slice(2);
const settings: WorkerSettings = JSON.parse(written);
/** By their flags, the least recently used first. */
const runners = new Map<string, Runner>();

async function runnerFor(implementation: Implementation, flags: readonly string[]): Promise<Runner | undefined> {
  const key = flags.join(" ");
  const runner = runners.get(key) ?? (await implementation.open(flags));
  if (!runner) return undefined;
  runners.delete(key);
  runners.set(key, runner);
  if (runners.size > KEPT_DEVICES) {
    const [[oldKey, oldest]] = runners;
    runners.delete(oldKey);
    oldest.close();
  }
  return runner;
}

function unlessFailed<T extends { readonly failure?: Failure }>(result: T): T {
  const { failure } = result;
  if (failure) throw new Refusal(failure.error, failure.log, failure.error === DEVICE_LOST);
  return result;
}

function createJob(implementation: Implementation, launch: PlannedLaunch, buildOnly: boolean): DriverJob {
  const { flags, plan, earlier = [] } = launch;
  let runner: Runner;
  return {
    async build() {
      const opened = await runnerFor(implementation, flags);
      if (!opened) throw new Error(`there is no adapter with ${flags.join(" ")}`);
      runner = opened;
      unlessFailed(await runner.build({ ...plan, buildOnly }));
      return {};
    },
    async launch() {
      const inputs = [...earlier, launch].map(({ args }) => args.map((one) => ("data" in one ? one.data : null)));
      const { value = [] } = unlessFailed(await runner.run(inputs));
      return inputs[earlier.length].flatMap((before, index) =>
        before ? changeOf(before, value[index] ?? before) : [],
      );
    },
  };
}

async function loadDriver(): Promise<WorkerDriver> {
  const implementation: Implementation = await (await import(`./${settings.compiler}.js`)).load(settings);
  const driver = {
    createJob: (launch, { buildOnly }) => createJob(implementation, launch as PlannedLaunch, buildOnly),
  } satisfies Partial<WorkerDriver>;
  const absent = (detail: string): WorkerDriver => ({ ...driver, devices: [], problem: { kind: "no-device", detail } });
  const adapter = (await runnerFor(implementation, []))?.adapter;
  if (!adapter) return absent(`${implementation.platform()} finds no adapter`);
  // A browser falls back on its own SwiftShader without a word.
  const found = `${adapter.device} ${adapter.description}`;
  const { driver: asked, expected, software } = settings;
  if (asked && new RegExp(expected ?? software, "i").test(found) !== (expected !== undefined)) {
    return absent(`${implementation.platform()} does not take ${asked.name}, and offers ${adapter.description}`);
  }
  return { ...driver, devices: [describeAdapter(adapter, implementation.platform(), settings)] };
}

/** In Deno 2.1, `process.stdout` loses what follows the last newline of a long write. */
function standardOutput(): Writable {
  if (!process.versions.deno) return process.stdout;
  return new Writable({
    write(chunk: Uint8Array, _, done) {
      for (let written = 0; written < chunk.length; ) written += writeSync(1, chunk.subarray(written));
      done();
    },
  });
}

// A core file or a driver's dump then goes with the folder.
process.chdir(scratch);
const driver = await loadDriver().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
serveDriver({ requests: process.stdin, replies: standardOutput(), marker, marked: [2] }, driver);
