import { expect } from "vitest";
import type { Argument, Launch } from "../../src/case/case.js";
import { dialectOf } from "../../src/languages/opencl/dialect.js";
import { readProgram } from "../../src/languages/opencl/read.js";
import { interpret } from "../../src/reference/interpret.js";
import type { ReferenceRequest, ReferenceResult } from "../../src/reference/result.js";

export const buffer = (array: ArrayBufferView): Argument => ({
  kind: "buffer",
  type: "int",
  data: new Uint8Array(array.buffer),
});

export function requestFor(launch: Launch, rest: Partial<ReferenceRequest> = {}): ReferenceRequest {
  const { program } = readProgram(launch);
  return { program, dialect: dialectOf(launch.options), launch, maxSteps: 2_000_000, ...rest };
}

export type Setup = Partial<Launch & ReferenceRequest>;

/**
 * `code` is a kernel's body, after any declarations and a `@`. It has 16 ints in `out`, `in[i] == i`, 16 floats in
 * `f`, and its global id in `id`. One work-item runs unless `setup` says otherwise.
 */
export function launchOf(code: string, setup: Setup = {}): Launch {
  const [body, before = ""] = code.split("@").reverse();
  const head = "kernel void k(global int *out, global const int *in, global float *f) { int id = get_global_id(0);";
  const args = [
    buffer(new Int32Array(16)),
    buffer(Int32Array.from({ length: 16 }, (_, i) => i)),
    buffer(Float32Array.from({ length: 16 }, (_, i) => i / 10)),
  ];
  const source = `${before} ${head} ${body} }`;
  return { source, file: "k.cl", kernel: "k", options: "", global: [1], local: [1], args, ...setup };
}

export const run = (code: string, setup: Setup = {}) => interpret(requestFor(launchOf(code, setup), setup));

export function defined(result: ReferenceResult) {
  if (result.status !== "ok") expect.fail(JSON.stringify(result));
  return result;
}

/** `code` has these floats in `f`, and `o` for `out` as floats. */
export function runOn(code, floats, setup = {}) {
  const args = [new Int32Array(16), new Int32Array(1), new Float32Array(floats)].map(buffer);
  return defined(run(`#define o ((global float *)out)\n${code.includes("@") ? "" : "@"}${code}`, { args, ...setup }));
}

export function faultOf(result: ReferenceResult) {
  if (result.status !== "fault") expect.fail(result.status === "ok" ? "no fault" : result.message);
  return result.fault;
}

export const ints = (bytes: Uint8Array) => [...new Int32Array(bytes.buffer)];

/** The first elements of `out`, with "ignored" for those that may hold anything. */
export function outOf(result: ReferenceResult, count: number) {
  const { buffers, ignoreMask } = defined(result);
  return ints(buffers[0])
    .map((value, index) => (ignoreMask[0]?.[4 * index] ? "ignored" : value))
    .slice(0, count);
}

export const GROUP = { global: [4], local: [4] };
export const GROUPS = { global: [8], local: [4] };
export const CL2 = { options: "-cl-std=CL2.0" };

/** The least and the greatest legal value of an element of `out`. Undefined if it has no bound. */
export function boundOf(result: ReferenceResult, index = 0, Elements = Float32Array) {
  const { buffers, bounds, ignoreMask } = defined(result);
  const { low = buffers[0], high = buffers[0], unbounded } = bounds?.buffers[0] ?? {};
  const byte = index * Elements.BYTES_PER_ELEMENT;
  if (unbounded?.[byte] || ignoreMask[0]?.[byte]) return undefined;
  return [low, high].map((bytes) => new Elements(bytes.buffer)[index]);
}
