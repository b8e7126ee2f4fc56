import koffi, { type LibraryHandle } from "koffi";
import { errorName } from "./constants.js";

/** The address of an OpenCL object. */
export type ObjectHandle = bigint;
export type OpenCL = ReturnType<typeof bind>;
type NativeFunction = ReturnType<LibraryHandle["func"]>;

/** Compilers overflow koffi's default stack on a long expression, which would look like their crash. */
const STACK_BYTES = 16 * 2 ** 20;

const LOADERS: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  win32: ["OpenCL.dll"],
  darwin: ["/System/Library/Frameworks/OpenCL.framework/OpenCL"],
};
const UNIX_LOADERS = ["libOpenCL.so.1", "libOpenCL.so", "/usr/local/cuda/lib64/libOpenCL.so.1"];

koffi.config({ sync_stack_size: STACK_BYTES, async_stack_size: STACK_BYTES, resident_async_pools: 1 });
koffi.alias("handle", "void *");
koffi.struct("image_description", {
  type: "uint32_t",
  width: "size_t",
  height: "size_t",
  depth: "size_t",
  arraySize: "size_t",
  rowPitch: "size_t",
  slicePitch: "size_t",
  mipLevels: "uint32_t",
  samples: "uint32_t",
  buffer: "handle",
});

const SUB_GROUP_QUERY = "handle, handle, uint32_t, size_t, size_t *, size_t, _Out_ size_t *, void *";
const SUB_GROUP_FUNCTION = koffi.proto(`int __stdcall sub_group_function(${SUB_GROUP_QUERY})`);

export const HANDLE_BYTES = koffi.sizeof("handle");
export const SIZE_BYTES = koffi.sizeof("size_t");

/** A call that returned an error code. */
export class OpenCLError extends Error {
  constructor(
    readonly error: string,
    readonly log: string,
  ) {
    super(`${error}: ${log}`);
  }
}

/** Loads the system's OpenCL library, or the one that `CLSHRINK_OPENCL` names. */
export function loadOpenCL(): OpenCL {
  const chosen = process.env.CLSHRINK_OPENCL;
  const failures: unknown[] = [];
  for (const path of chosen ? [chosen] : (LOADERS[process.platform] ?? UNIX_LOADERS)) {
    try {
      return bind(koffi.load(path));
    } catch (error) {
      failures.push(error);
    }
  }
  throw failures[0];
}

function check(native: NativeFunction, code: number): void {
  if (code !== 0) throw new OpenCLError(errorName(code), `${native.info.name} failed`);
}

function bind(library: LibraryHandle) {
  const declare = (result: string, signature: string) => library.func(`${result} __stdcall ${signature}`);

  function call(signature: string) {
    const native = declare("int", signature);
    return (...args: unknown[]) => check(native, native(...args));
  }

  /** For calls that an older loader lacks, or that a newer one may have dropped. */
  function ifExported<Bound>(bindIt: () => Bound): Bound | undefined {
    try {
      return bindIt();
    } catch {
      return undefined;
    }
  }

  /** For a query that nothing depends on. A library without it refuses it. */
  function optional(signature: string) {
    const refuse = () => {
      throw new OpenCLError("CL_INVALID_OPERATION", `the library lacks ${signature}`);
    };
    return ifExported(() => call(signature)) ?? refuse;
  }

  /** A call that may never return. It runs on another thread, so that this one can watch over it. */
  function long(signature: string) {
    const native = declare("int", signature);
    return async (...args: unknown[]) => {
      const code = await new Promise<number>((resolve, reject) =>
        native.async(...args, (error: unknown, result: number) => (error ? reject(error) : resolve(result))),
      );
      check(native, code);
    };
  }

  function create(signature: string) {
    const native = declare("handle", signature.replace(")", ", _Out_ int *)"));
    return (...args: unknown[]): ObjectHandle => {
      const code = [0];
      const handle = native(...args, code);
      check(native, code[0]);
      return handle;
    };
  }

  const query = "uint32_t, size_t, void *, _Out_ size_t *";
  const image = "handle, uint64_t, uint32_t *";
  const events = "uint32_t, void *, void *";
  return {
    getPlatformIDs: call("clGetPlatformIDs(uint32_t, _Out_ handle *, _Out_ uint32_t *)"),
    getPlatformInfo: call(`clGetPlatformInfo(handle, ${query})`),
    getDeviceIDs: call("clGetDeviceIDs(handle, uint64_t, uint32_t, _Out_ handle *, _Out_ uint32_t *)"),
    getDeviceInfo: call(`clGetDeviceInfo(handle, ${query})`),
    createContext: create("clCreateContext(intptr_t *, uint32_t, handle *, void *, void *)"),
    createQueue: create("clCreateCommandQueue(handle, handle, uint64_t)"),
    createProgram: create("clCreateProgramWithSource(handle, uint32_t, const char **, size_t *)"),
    buildProgram: long("clBuildProgram(handle, uint32_t, handle *, const char *, void *, void *)"),
    getBuildInfo: call(`clGetProgramBuildInfo(handle, handle, ${query})`),
    createKernel: create("clCreateKernel(handle, const char *)"),
    getKernelGroupInfo: optional(`clGetKernelWorkGroupInfo(handle, handle, ${query})`),
    getKernelSubGroupInfo: ifExported(() => call(`clGetKernelSubGroupInfo(${SUB_GROUP_QUERY})`)),
    /** Before OpenCL 2.1 it is an extension, which only its platform can give. */
    findKernelSubGroupInfoKHR: ifExported(() => {
      const find = declare("void *", "clGetExtensionFunctionAddressForPlatform(handle, const char *)");
      return (platform: ObjectHandle) => {
        const address = find(platform, "clGetKernelSubGroupInfoKHR");
        return address ? (...args: unknown[]) => void koffi.call(address, SUB_GROUP_FUNCTION, ...args) : undefined;
      };
    }),
    svm: ifExported(() => ({
      allocate: declare("uintptr_t", "clSVMAlloc(handle, uint64_t, size_t, uint32_t)"),
      free: declare("void", "clSVMFree(handle, uintptr_t)"),
      write: call(`clEnqueueSVMMemcpy(handle, uint32_t, uintptr_t, void *, size_t, ${events})`),
      read: call(`clEnqueueSVMMemcpy(handle, uint32_t, void *, uintptr_t, size_t, ${events})`),
      setArgument: call("clSetKernelArgSVMPointer(handle, uint32_t, uintptr_t)"),
    })),
    createBuffer: create("clCreateBuffer(handle, uint64_t, size_t, void *)"),
    createSubBuffer: ifExported(() => create("clCreateSubBuffer(handle, uint64_t, uint32_t, size_t *)")),
    createImage: ifExported(() => create(`clCreateImage(${image}, image_description *, void *)`)),
    createImage2D: ifExported(() => create(`clCreateImage2D(${image}, size_t, size_t, size_t, void *)`)),
    createImage3D: ifExported(() =>
      create(`clCreateImage3D(${image}, size_t, size_t, size_t, size_t, size_t, void *)`),
    ),
    getImageFormats: optional(
      "clGetSupportedImageFormats(handle, uint64_t, uint32_t, uint32_t, void *, _Out_ uint32_t *)",
    ),
    createSampler: create("clCreateSampler(handle, uint32_t, uint32_t, uint32_t)"),
    setBytesArgument: call("clSetKernelArg(handle, uint32_t, size_t, void *)"),
    setHandleArgument: call("clSetKernelArg(handle, uint32_t, size_t, handle *)"),
    enqueueKernel: long(`clEnqueueNDRangeKernel(handle, handle, uint32_t, size_t *, size_t *, size_t *, ${events})`),
    finish: long("clFinish(handle)"),
    readBuffer: call(`clEnqueueReadBuffer(handle, handle, uint32_t, size_t, size_t, void *, ${events})`),
    readImage: call(
      `clEnqueueReadImage(handle, handle, uint32_t, size_t *, size_t *, size_t, size_t, void *, ${events})`,
    ),
    releaseProgram: call("clReleaseProgram(handle)"),
    releaseKernel: call("clReleaseKernel(handle)"),
    releaseMemory: call("clReleaseMemObject(handle)"),
    releaseSampler: call("clReleaseSampler(handle)"),
  };
}

/** The answer of a `clGet...Info` call, which is queried for the size first. */
export function queryBytes(get: (...args: unknown[]) => void, ...subject: unknown[]): Buffer {
  const size = [0];
  get(...subject, 0, null, size);
  const bytes = Buffer.alloc(Number(size[0]));
  if (bytes.length > 0) get(...subject, bytes.length, bytes, null);
  return bytes;
}

export function queryText(get: (...args: unknown[]) => void, ...subject: unknown[]): string {
  return queryBytes(get, ...subject)
    .toString()
    .replaceAll("\0", "")
    .trim();
}
