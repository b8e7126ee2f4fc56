// Follows a device's compute passes. Nothing can be copied within a pass, so one is ended before each recorded
// dispatch, and another begun with the same state.
import { amended, intercept } from "./intercept.js";
import type { BoundGroup, Snapshot, Workgroups } from "./snapshot.js";

export interface PassState {
  pipeline?: GPUComputePipeline;
  readonly groups: Map<number, BoundGroup>;
  readonly labels: string[];

  hasImmediates?: true;
}

export interface PassListener {
  /** Undefined if this dispatch is not to be recorded. */
  dispatching(state: PassState, workgroups: Workgroups): Snapshot | undefined;
  submitted(snapshot: Snapshot): void;
}

type Methods = Record<string, (...args: unknown[]) => unknown>;

const METHODS = [
  "setPipeline",
  "setBindGroup",
  "setImmediates",
  "dispatchWorkgroups",
  "dispatchWorkgroupsIndirect",
  "pushDebugGroup",
  "popDebugGroup",
  "insertDebugMarker",
  "end",
];

function watchPass(
  begin: (isFirst: boolean) => GPUComputePassEncoder,
  dispatching: (state: PassState, workgroups: Workgroups) => (() => void) | undefined,
) {
  const methodsOf = (pass: GPUComputePassEncoder): Methods => {
    const own = pass as unknown as Methods;
    return Object.fromEntries(METHODS.filter((name) => name in pass).map((name) => [name, own[name].bind(pass)]));
  };
  const first = begin(true);
  const state: PassState = { groups: new Map(), labels: [] };
  let current = methodsOf(first);
  const split = (workgroups: Workgroups) => {
    const copy = dispatching(state, workgroups);
    if (!copy) return;
    for (const _ of state.labels) current.popDebugGroup();
    current.end();
    copy();
    current = methodsOf(begin(false));
    for (const label of state.labels) current.pushDebugGroup(label);
    current.setPipeline(state.pipeline);
    for (const [index, { group, offsets }] of state.groups) current.setBindGroup(index, group, offsets);
  };
  const notes = {
    setPipeline: (pipeline: GPUComputePipeline) => Object.assign(state, { pipeline }),
    setBindGroup(index: number, group?: GPUBindGroup | null, all: Iterable<number> = [], start = 0, length = Infinity) {
      if (group) state.groups.set(index, { group, offsets: [...all].slice(start, start + length) });
      else state.groups.delete(index);
    },
    setImmediates: () => Object.assign(state, { hasImmediates: true }),
    pushDebugGroup: (label: string) => state.labels.push(label),
    popDebugGroup: () => state.labels.pop(),
    dispatchWorkgroups: (x: number, y = 1, z = 1) => split([x, y, z].map(Math.trunc)),
    dispatchWorkgroupsIndirect: (buffer: GPUBuffer, offset: number) => split({ buffer, offset }),
  } as unknown as Partial<Methods>;
  // The program keeps the first pass, whose methods now go to the one that is open.
  for (const name of Object.keys(current)) {
    intercept(first as unknown as Methods, name, () => (...args) => {
      notes[name]?.(...args);
      return current[name](...args);
    });
  }
  return first;
}

export function watchPasses(device: GPUDevice, listener: PassListener): void {
  const finished = new WeakMap<GPUCommandBuffer, Snapshot[]>();
  intercept(device, "createCommandEncoder", (create) => (...args) => {
    const encoder = create(...args);
    const snapshots: Snapshot[] = [];
    intercept(encoder, "beginComputePass", (begin) => (descriptor = {}) => {
      // The first part notes the start, and each part the end, so the last one's stays.
      const { querySet, endOfPassWriteIndex } = descriptor.timestampWrites ?? {};
      const timestampWrites =
        querySet && endOfPassWriteIndex !== undefined ? { querySet, endOfPassWriteIndex } : undefined;
      return watchPass(
        (isFirst) => begin(isFirst ? descriptor : amended(descriptor, { timestampWrites })),
        (state, workgroups) => {
          const snapshot = listener.dispatching(state, workgroups);
          if (snapshot) snapshots.push(snapshot);
          return snapshot && (() => snapshot.encode(device, encoder));
        },
      );
    });
    intercept(encoder, "finish", (finish) => (...rest) => {
      const commands = finish(...rest);
      finished.set(commands, snapshots);
      return commands;
    });
    return encoder;
  });
  intercept(device.queue, "submit", (submit) => (given) => {
    const all = [...given];
    submit(all);
    for (const snapshot of all.flatMap((commands) => finished.get(commands)?.splice(0) ?? []))
      listener.submitted(snapshot);
  });
}
