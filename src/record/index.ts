// `clshrink/record`: records a WebGPU program's compute dispatches as cases. This folder imports nothing from outside
// it, so a page can load it as it is.
import { Descriptions, noteOf } from "./descriptions.js";
import { intercept, Unrecordable } from "./intercept.js";
import { type PassListener, watchPasses } from "./passes.js";
import { Snapshot } from "./snapshot.js";
import { openStore } from "./store.js";

export interface RecordOptions {
  /** The folder for the cases, or in a page the download's name. By default `clshrink-cases`. */
  readonly output?: string;
  /** Only these entry points. */
  readonly kernel?: string | readonly string[];
  /** The dispatches of each entry point to pass over first. */
  readonly skip?: number;
  /** The dispatches of each entry point to keep. By default 3. */
  readonly count?: number;
  /** The most data to keep in all. By default 1 GiB. */
  readonly maxBytes?: number;
}

export interface Recording {
  /** Waits for the dispatches submitted so far. Gives each case's path, and a message for each cause of leaving one out. */
  settled(): Promise<{ readonly cases: readonly string[]; readonly leftOut: readonly string[] }>;
  /** In a page or a worker: the cases as a ZIP archive, which clshrink reads like a folder. */
  zip(): Promise<Blob>;
}

function checkOptions({ skip, count, maxBytes, ...others }: RecordOptions): void {
  const stray = Object.keys(others).find((key) => key !== "output" && key !== "kernel");
  if (stray) throw new TypeError(`record() has no option "${stray}". Use output, kernel, skip, count or maxBytes.`);
  const [wrong] = Object.entries({ skip, count, maxBytes }).find(([, value = 0]) => !(value >= 0)) ?? [];
  if (wrong) throw new TypeError(`record(): give a number, 0 or more, for "${wrong}".`);
}

/** Calls back with the device, or with each one that the GPU or the adapter gives from now on. */
function forEachDevice(target: GPU | GPUAdapter | GPUDevice, found: (device: GPUDevice) => void): void {
  const follow = <Made extends GPUAdapter | GPUDevice | null>(made: Made) => {
    if (made) forEachDevice(made, found);
    return made;
  };
  if ("requestAdapter" in target) {
    intercept(
      target,
      "requestAdapter",
      (request) =>
        (...args) =>
          request(...args).then(follow),
    );
  } else if ("requestDevice" in target) {
    intercept(
      target,
      "requestDevice",
      (request) =>
        (...args) =>
          request(...args).then(follow),
    );
  } else found(target);
}

/** `target` is a GPU, a GPUAdapter or a GPUDevice. Call this before the program creates anything from it. */
export function record(
  target: object | undefined = (globalThis as { navigator?: { gpu?: object } }).navigator?.gpu,
  options: RecordOptions = {},
): Recording {
  if (!target || !["requestAdapter", "requestDevice", "createBuffer"].some((method) => method in target))
    throw new TypeError("record() takes navigator.gpu, or the GPU that Dawn's create() gives, an adapter or a device.");
  checkOptions(options);
  const { output = "clshrink-cases", kernel, skip = 0, count = 3, maxBytes = 2 ** 30 } = options;
  const store = openStore(output);
  const [cases, leftOut]: string[][] = [[], []];
  let last = Promise.resolve();
  /** By shader, and then by entry point. */
  const dispatches = new Map<string, Map<string, number>>();
  let room = maxBytes;

  const leaveOut = (entryPoint: string | undefined, cause: unknown) => {
    const message = `A dispatch${entryPoint ? ` of ${entryPoint}` : ""} is left out: ${(cause as Error).message}.`;
    if (leftOut.includes(message)) return;
    leftOut.push(message);
    console.warn(`clshrink: ${message}`);
  };
  const isChosen = (code: string, entryPoint: string) => {
    const counts = dispatches.get(code) ?? new Map<string, number>();
    const earlier = counts.get(entryPoint) ?? 0;
    dispatches.set(code, counts.set(entryPoint, earlier + 1));
    return earlier >= skip && earlier < skip + count && [kernel ?? entryPoint].flat().includes(entryPoint);
  };
  const listenerFor = (known: Descriptions): PassListener => ({
    dispatching({ pipeline: set, groups, hasImmediates }, workgroups) {
      if (!set || (!("buffer" in workgroups) && workgroups.includes(0))) return undefined;
      try {
        const pipeline = noteOf(known.pipelines, set, "its pipeline, module or layout");
        if (!isChosen(pipeline.code, pipeline.entryPoint)) return undefined;
        if (hasImmediates) throw new Unrecordable("its pass has immediate data, which a case cannot hold");
        const snapshot = new Snapshot(known, pipeline, groups, workgroups);
        if (snapshot.bytes > room)
          throw new Unrecordable(`the cases would take over ${maxBytes} bytes. Raise maxBytes`);
        room -= snapshot.bytes;
        return snapshot;
      } catch (cause) {
        leaveOut(known.pipelines.get(set)?.entryPoint, cause);
        return undefined;
      }
    },
    submitted(snapshot) {
      const { entryPoint } = snapshot.pipeline;
      const reading = snapshot.read();
      reading.catch(() => {});
      // One after the other, so that the cases are numbered in the order in which they ran.
      last = last
        .then(async () => void cases.push(store.add(entryPoint, await reading)))
        .catch((cause) => leaveOut(entryPoint, cause));
    },
  });
  forEachDevice(target as GPU, (device) => watchPasses(device, listenerFor(new Descriptions(device))));
  return {
    settled: () => last.then(() => ({ cases: [...cases], leftOut: [...leftOut] })),
    zip: () => last.then(store.zip),
  };
}
