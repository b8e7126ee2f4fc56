import { type Argument, type BufferArgument, type ImageArgument, isMemory } from "../../../case/case.js";
import { extentsOf, IMAGE_TYPES, imageTypeOf, regionOf } from "../../../case/images.js";
import { type BufferChange, changedSpan, changeOf } from "../../launch-message.js";
import { hasSharedVirtualMemory } from "./capabilities.js";
import {
  ADDRESSING,
  BUFFER_CREATE_TYPE_REGION,
  CHANNEL_ORDERS,
  CHANNEL_TYPES,
  CL_TRUE,
  FILTER,
  IMAGE_ACCESS,
  MEM_COPY_HOST_PTR,
  MEM_READ_WRITE,
} from "./constants.js";
import { HANDLE_BYTES, type ObjectHandle, type OpenCL, OpenCLError } from "./opencl.js";
import type { DeviceContext } from "./platforms.js";
import { tooOld } from "./version.js";

/** A larger buffer is compared piece by piece, so that only what changed needs new memory. */
const WINDOW_BYTES = 2 ** 21;
export const NO_EVENTS = [0, null, null];

/** Has the object released when its run is over. */
export type Own = (handle: ObjectHandle, release: (handle: ObjectHandle) => void) => ObjectHandle;

/** The arguments of one launch, in the device's memory. */
export class DeviceArguments {
  readonly #svm: OpenCL["svm"];
  readonly #memories: readonly (ObjectHandle | null)[];

  constructor(
    private readonly session: DeviceContext,
    private readonly args: readonly Argument[],
    private readonly own: Own,
  ) {
    const offsets = args.flatMap((_, index) => this.#svmOffset(index) ?? []);
    this.#svm = offsets.length > 0 && hasSharedVirtualMemory(session) ? session.cl.svm : undefined;
    // A pointer to the start of its memory does as well in a buffer.
    if (!this.#svm && offsets.some((offset) => offset > 0))
      throw new OpenCLError("CL_INVALID_OPERATION", "the device has no shared virtual memory");
    this.#memories = args.map((argument) => (isMemory(argument) ? this.#upload(argument) : null));
  }

  setOn(kernel: ObjectHandle): void {
    const { cl } = this.session;
    for (const [index, argument] of this.args.entries()) {
      const offset = this.#svmOffset(index);
      const memory = this.#memories[argument.kind === "alias" ? argument.of : index];
      if (argument.kind === "scalar") cl.setBytesArgument(kernel, index, argument.data.length, argument.data);
      else if (argument.kind === "local") cl.setBytesArgument(kernel, index, argument.bytes, null);
      else if (this.#svm && memory && offset !== undefined)
        this.#svm.setArgument(kernel, index, memory + BigInt(offset));
      else cl.setHandleArgument(kernel, index, HANDLE_BYTES, [this.#handleOf(index, this.args, this.#memories)]);
    }
  }

  /** What has changed in each buffer and image. */
  changes(): BufferChange[] {
    return this.args.flatMap((argument, index) =>
      isMemory(argument) ? [this.#download(argument, this.#memories[index])] : [],
    );
  }

  /** Undefined unless the argument points into shared virtual memory. */
  #svmOffset(index: number): number | undefined {
    const argument = this.args[index];
    const owner = argument.kind === "alias" ? this.args[argument.of] : argument;
    if (owner.kind !== "buffer" || !owner.svm) return undefined;
    return argument.kind === "alias" ? argument.offset : owner.svm.offset;
  }

  #uploadShared(svm: NonNullable<OpenCL["svm"]>, data: Uint8Array): ObjectHandle {
    const { context, queue } = this.session;
    const address = BigInt(svm.allocate(context, MEM_READ_WRITE, data.length, 0));
    if (!address) throw new OpenCLError("CL_MEM_OBJECT_ALLOCATION_FAILURE", "clSVMAlloc failed");
    this.own(address, () => svm.free(context, address));
    svm.write(queue, CL_TRUE, address, data, data.length, ...NO_EVENTS);
    return address;
  }

  #handleOf(index: number, args: readonly Argument[], memories: readonly (ObjectHandle | null)[]): ObjectHandle | null {
    const { cl, context } = this.session;
    const argument = args[index];
    if (argument.kind === "sampler") {
      const { normalized, addressing, filter } = argument;
      const sampler = cl.createSampler(context, Number(normalized), ADDRESSING[addressing], FILTER[filter]);
      return this.own(sampler, cl.releaseSampler);
    }
    if (argument.kind !== "alias") return memories[index];
    const { of, offset, bytes } = argument;
    const parent = args[of];
    if (isMemory(parent) && offset === 0 && bytes === parent.data.length) return memories[of];
    if (!cl.createSubBuffer || this.session.version < 1.1) throw tooOld("a sub-buffer", 1.1);
    const part = cl.createSubBuffer(memories[of], MEM_READ_WRITE, BUFFER_CREATE_TYPE_REGION, [offset, bytes]);
    return this.own(part, cl.releaseMemory);
  }

  #upload(argument: BufferArgument | ImageArgument): ObjectHandle {
    const { cl, context } = this.session;
    const { data } = argument;
    if (this.#svm && argument.kind === "buffer" && argument.svm) return this.#uploadShared(this.#svm, data);
    const createBuffer = (flags: number) =>
      this.own(cl.createBuffer(context, flags, data.length, data), cl.releaseMemory);
    if (argument.kind === "buffer") return createBuffer(MEM_READ_WRITE | MEM_COPY_HOST_PTR);
    const access = IMAGE_ACCESS[argument.access ?? "read_write"];
    const format = [CHANNEL_ORDERS.get(argument.order) ?? 0, CHANNEL_TYPES.get(argument.channel) ?? 0];
    const type = imageTypeOf(argument);
    const { width, height = 0, depth = 0, layers = 0 } = extentsOf(argument);
    if (!cl.createImage || this.session.version < 1.2) {
      const start = [context, access | MEM_COPY_HOST_PTR, format, width, height];
      if (type === "2d" && cl.createImage2D) return this.own(cl.createImage2D(...start, 0, data), cl.releaseMemory);
      if (type !== "3d" || !cl.createImage3D) throw tooOld(`an image${type}_t`, 1.2);
      return this.own(cl.createImage3D(...start, depth, 0, 0, data), cl.releaseMemory);
    }
    const shape = { type: IMAGE_TYPES[type].code, width, height, depth, arraySize: layers };
    const image =
      type === "1d_buffer"
        ? cl.createImage(context, access, format, { ...shape, buffer: createBuffer(access | MEM_COPY_HOST_PTR) }, null)
        : cl.createImage(context, access | MEM_COPY_HOST_PTR, format, shape, data);
    return this.own(image, cl.releaseMemory);
  }

  #download(argument: BufferArgument | ImageArgument, memory: ObjectHandle | null): BufferChange {
    const { cl, queue } = this.session;
    const { data } = argument;
    if (argument.kind === "image") {
      const pixels = new Uint8Array(data.length);
      cl.readImage(queue, memory, CL_TRUE, [0, 0, 0], regionOf(argument), 0, 0, pixels, ...NO_EVENTS);
      return changeOf(data, pixels);
    }
    if (this.#svm && argument.svm) {
      const after = new Uint8Array(data.length);
      this.#svm.read(queue, CL_TRUE, after, memory, after.length, ...NO_EVENTS);
      return changeOf(data, after);
    }
    const read = (start: number, into: Uint8Array) => {
      if (into.length > 0) cl.readBuffer(queue, memory, CL_TRUE, start, into.length, into, ...NO_EVENTS);
      return into;
    };
    if (data.length <= WINDOW_BYTES) return changeOf(data, read(0, new Uint8Array(data.length)));
    const window = new Uint8Array(WINDOW_BYTES);
    const isSame = (start: number, end: number) =>
      Buffer.compare(data.subarray(start, end), read(start, window.subarray(0, end - start))) === 0;
    const { start, end } = changedSpan(data.length, WINDOW_BYTES, isSame);
    return { offset: start, bytes: read(start, new Uint8Array(end - start)) };
  }
}
