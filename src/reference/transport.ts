// What crosses between the main thread and a reference thread. Big inputs cross once, and unchanged ones never return.
import { type Argument, isMemory } from "../case/case.js";
import type { Examination, Request } from "./examination.js";

export interface Question {
  /** The data of a big argument is left empty. */
  readonly request: Request;
  /** By argument: the number of its data, and the data unless the last question had it too. */
  readonly big: readonly ({ readonly id: number; readonly data?: Uint8Array } | undefined)[];
}

const NOTHING = new Uint8Array(0);

export function withArguments(request: Request, args: readonly Argument[]): Request {
  const { kernel, options, global, local, offset } = request.launch;
  return { ...request, launch: { kernel, options, global, local, offset, args } };
}

function mapBuffers(examination: Examination, change: (buffer: Uint8Array, index: number) => Uint8Array): Examination {
  if (examination.status !== "ok") return examination;
  const alternatives = examination.alternatives.map((output) => ({ ...output, buffers: output.buffers.map(change) }));
  return { ...examination, buffers: examination.buffers.map(change), alternatives };
}

/** Empties each buffer that is its input. */
export function withoutInputs(examination: Examination, { launch }: Request): Examination {
  const inputs = launch.args.filter(isMemory);
  return mapBuffers(examination, (buffer, index) => (buffer === inputs[index].data ? NOTHING : buffer));
}

export function withInputs(examination: Examination, { launch }: Request): Examination {
  const inputs = launch.args.filter(isMemory);
  return mapBuffers(examination, (buffer, index) => (buffer.length === 0 ? inputs[index].data : buffer));
}

export function transferablesOf(examination: Examination): ArrayBuffer[] {
  if (examination.status !== "ok") return [];
  const arrays = [examination, ...examination.alternatives].flatMap((output) => output.buffers);
  return [...new Set([...arrays, ...examination.free])].flatMap((array) =>
    array?.length ? [array.buffer as ArrayBuffer] : [],
  );
}
