// Dawn, through the npm package `webgpu`.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { crashQuietly } from "../../crash-quietly.js";
import { openRunner, type Runner } from "./dispatch.js";
import type { Implementation } from "./implementation.js";
import type { WorkerSettings } from "./settings.js";

/** Of the time already waited, so that a pause delays a run by that share at most. */
const PAUSE_SHARE = 1 / 16;
const LONGEST_PAUSE_MILLISECONDS = 10;

/** Dawn crashes if an instance is collected while its devices live. */
const instances: GPU[] = [];
let waitingSince: number | undefined;

export async function load({ package: folder = "", version, backend }: WorkerSettings): Promise<Implementation> {
  crashQuietly(process.cwd());
  pauseBetweenPolls();
  const entry = pathToFileURL(createRequire(import.meta.url).resolve(folder)).href;
  const { create, globals }: { create(flags: string[]): GPU; globals: object } = await import(entry);
  Object.assign(globalThis, globals);
  const featureLevel = /^(?:opengl|d3d11)/.test(backend ?? "") ? "compatibility" : "core";
  return {
    platform: () => `Dawn (npm webgpu ${version})`,
    async open(flags) {
      const gpu = create([...flags, ...(backend ? [`backend=${backend}`] : [])]);
      instances.push(gpu);
      const runner = await openRunner(gpu, { featureLevel });
      return runner && withPauses(runner);
    },
  };
}

/** Dawn polls through `setImmediate`, which takes a whole core from the driver that it waits for. */
function pauseBetweenPolls(): void {
  const schedule = setImmediate;
  const cell = new Int32Array(new SharedArrayBuffer(4));
  const paused = (poll: () => void) =>
    schedule(() => {
      const waited = waitingSince === undefined ? 0 : performance.now() - waitingSince;
      Atomics.wait(cell, 0, 0, Math.min(waited * PAUSE_SHARE, LONGEST_PAUSE_MILLISECONDS));
      poll();
    });
  Object.assign(globalThis, { setImmediate: paused });
}

function withPauses(runner: Runner): Runner {
  return {
    adapter: runner.adapter,
    build: (plan) => runner.build(plan),
    close: () => runner.close(),
    run(inputs) {
      const running = runner.run(inputs);
      waitingSince = performance.now();
      return running.finally(() => {
        waitingSince = undefined;
      });
    },
  };
}
