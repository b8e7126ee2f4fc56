import type { KernelLaunch, Launch } from "../../../case/case.js";
import type { BufferChange } from "../../launch-message.js";
import { KEPT_PROGRAMS } from "../../protocol.js";
import { DeviceArguments, NO_EVENTS, type Own } from "./arguments.js";
import { PROGRAM_BUILD_LOG } from "./constants.js";
import { type ObjectHandle, OpenCLError, queryText } from "./opencl.js";
import type { DeviceContext } from "./platforms.js";
import { tooOld } from "./version.js";

const keptPrograms = new Map<string, ObjectHandle>();

/** By name. */
export type Kernels = Readonly<Record<string, ObjectHandle>>;

/** The OpenCL calls of one build and its launches, and the objects that they make. A failed call throws an `OpenCLError`. */
export class Job {
  readonly #releases: (() => void)[] = [];

  constructor(
    private readonly session: DeviceContext,
    private readonly programKey?: string,
  ) {}

  async build(launch: Launch): Promise<Kernels> {
    const { cl } = this.session;
    const kept = this.programKey === undefined ? undefined : keptPrograms.get(this.programKey);
    const program = kept ?? (await this.#buildProgram(launch));
    if (!kept) this.#keepOrOwn(program);
    const names = new Set([...(launch.earlier ?? []), launch].map(({ kernel }) => kernel));
    return Object.fromEntries(
      [...names].map((name) => [name, this.#own(cl.createKernel(program, name), cl.releaseKernel)]),
    );
  }

  /** Gives what the last launch changed in each buffer and image. */
  async launch(kernels: Kernels, launch: Launch): Promise<BufferChange[]> {
    for (const earlier of launch.earlier ?? []) await this.#enqueue(kernels, earlier);
    return (await this.#enqueue(kernels, launch)).changes();
  }

  release(): void {
    for (const release of this.#releases.splice(0).reverse()) release();
  }

  async #enqueue(kernels: Kernels, { kernel, args, global, local, offset }: KernelLaunch): Promise<DeviceArguments> {
    const { cl, queue, version } = this.session;
    const start = offset?.some(Boolean) ? offset : null;
    if (start && version < 1.1) throw tooOld("a global offset", 1.1);
    const uploaded = new DeviceArguments(this.session, args, this.#own);
    uploaded.setOn(kernels[kernel]);
    await cl.enqueueKernel(queue, kernels[kernel], global.length, start, global, local ?? null, ...NO_EVENTS);
    await cl.finish(queue);
    return uploaded;
  }

  async #buildProgram({ source, options }: Launch): Promise<ObjectHandle> {
    const { cl, context, device } = this.session;
    const program = cl.createProgram(context, 1, [source], null);
    try {
      await cl.buildProgram(program, 1, [device], options, null, null);
      return program;
    } catch (error) {
      this.#own(program, cl.releaseProgram);
      if (!(error instanceof OpenCLError)) throw error;
      throw new OpenCLError(error.error, queryText(cl.getBuildInfo, program, device, PROGRAM_BUILD_LOG));
    }
  }

  /** A program that is kept takes the place of the oldest. */
  #keepOrOwn(program: ObjectHandle): void {
    const { releaseProgram } = this.session.cl;
    if (this.programKey === undefined) return void this.#own(program, releaseProgram);
    keptPrograms.set(this.programKey, program);
    if (keptPrograms.size <= KEPT_PROGRAMS) return;
    const [[key, oldest]] = keptPrograms;
    keptPrograms.delete(key);
    this.#own(oldest, releaseProgram);
  }

  readonly #own: Own = (handle, release) => {
    this.#releases.push(() => release(handle));
    return handle;
  };
}
