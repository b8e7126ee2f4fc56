/** Where a WGSL shader gets an argument. `type` is a buffer's, by WebGPU's name for it. */
export interface Binding {
  readonly group: number;
  readonly binding: number;
  readonly type?: "storage" | "read-only-storage" | "uniform";
}

/** Global or constant memory. `type`, such as `float4`, only says how the data is written in a case file. */
export interface BufferArgument {
  readonly kind: "buffer";
  readonly type: string;
  readonly data: Uint8Array;
  /** Present for shared virtual memory. The kernel's pointer is `offset` bytes into the data, and may reach all of it. */
  readonly svm?: { readonly offset: number };
  /** All that the kernel may do with it. The reference checks this; a driver gets an ordinary buffer. */
  readonly access?: "read_only" | "write_only";
  /** To the reference, no byte has a value until the kernel writes it. A driver gets `data` all the same. */
  readonly uninitialized?: boolean;
  readonly binding?: Binding;
}

/** The buffer or image at index `of`, or a sub-buffer of that buffer, or a pointer into its shared virtual memory. */
export interface AliasArgument {
  readonly kind: "alias";
  readonly of: number;
  /** In bytes. */
  readonly offset: number;
  readonly bytes: number;
}

/** A scalar, vector or struct passed by value. */
export interface ScalarArgument {
  readonly kind: "scalar";
  readonly type: string;
  readonly data: Uint8Array;
}

export interface LocalArgument {
  readonly kind: "local";
  readonly bytes: number;
}

/** Tightly packed pixels. `order` and `channel` are OpenCL's names without `CL_`: `RGBA`, `UNORM_INT8`. */
export interface ImageArgument {
  readonly kind: "image";
  /** Width, height and depth, as far as it has them, and last the number of layers of an array. */
  readonly size: readonly number[];
  /** Without it, that of the kernel's parameter, or else an image with as many dimensions as `size`. */
  readonly type?: "1d" | "1d_buffer" | "1d_array" | "2d" | "2d_array" | "3d";
  /** What the kernel's parameters declare. Without it, the image is created for both reading and writing. */
  readonly access?: "read_only" | "write_only" | "read_write";
  readonly order: string;
  readonly channel: string;
  readonly data: Uint8Array;
  readonly binding?: Binding;
}

export interface SamplerArgument {
  readonly kind: "sampler";
  readonly normalized: boolean;
  readonly addressing: "none" | "clamp_to_edge" | "clamp" | "repeat" | "mirrored_repeat";
  readonly filter: "nearest" | "linear";
  readonly binding?: Binding;
}

export type Argument =
  | BufferArgument
  | AliasArgument
  | ScalarArgument
  | LocalArgument
  | ImageArgument
  | SamplerArgument
  | { readonly kind: "null" };

/** The arguments whose contents a launch gives back, in order. */
export function isMemory(argument: Argument): argument is BufferArgument | ImageArgument {
  return argument.kind === "buffer" || argument.kind === "image";
}

/** One launch of a built program. Nothing ever changes an argument's `data`. */
export interface KernelLaunch {
  readonly kernel: string;
  readonly global: readonly number[];
  readonly local?: readonly number[];
  readonly offset?: readonly number[];
  readonly args: readonly Argument[];
}

/** One build and one launch, as plain data. */
export interface Launch extends KernelLaunch {
  /** The text of the kernel's file. */
  readonly source: string;
  /** That file's name in messages, relative to `folder`. */
  readonly file: string;
  /** The absolute path that `file` and `-I` are relative to. Absent if the source needs no other file. */
  readonly folder?: string;
  /** Included files' text, by path from `folder` with `/`. Only needed for those that a macro names, or with no folder. */
  readonly headers?: ReadonlyMap<string, string>;
  readonly options: string;
  /** They run first, in order, from the same build. Each has memory of its own, which is not compared. */
  readonly earlier?: readonly KernelLaunch[];
}

export function kernelLaunchOf({ kernel, global, local, offset, args }: KernelLaunch): KernelLaunch {
  return { kernel, global, ...(local && { local }), ...(offset && { offset }), args };
}

/** The work-groups in each dimension, which is what WebGPU dispatches. Without `local`, `global` counts them. */
export function workgroupsOf({ global, local }: Pick<KernelLaunch, "global" | "local">): number[] {
  return global.map((size, axis) => Math.ceil(size / (local?.[axis] ?? 1)));
}

/** The sizes for as many work-groups as the launch has, each of the size that a shader prescribes. */
export function sizesWithGroupSize(launch: Pick<KernelLaunch, "global" | "local">, size: readonly number[]) {
  const groups = workgroupsOf(launch);
  const local = size.slice(0, Math.max(groups.length, size.findLastIndex((extent) => extent > 1) + 1));
  return { global: local.map((extent, axis) => extent * (groups[axis] ?? 1)), local };
}

export function bindingOf(argument: Argument): Binding | undefined {
  return "binding" in argument ? argument.binding : undefined;
}

/** The launch with each argument changed, those of its earlier launches too. */
export function mapArguments<L extends KernelLaunch & Pick<Launch, "earlier">, Changed>(
  launch: L,
  change: (argument: Argument) => Changed,
) {
  const earlier = launch.earlier?.map((one) => ({ ...one, args: one.args.map(change) }));
  return { ...(launch as Omit<L, "args" | "earlier">), args: launch.args.map(change), ...(earlier && { earlier }) };
}

/** A device, with build options added to the launch's. Values in `env` may name `$VARIABLES`. */
export interface Side {
  readonly device: string;
  readonly options?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** A launch, the side that gets it wrong, and the side that gets it right. */
export interface Case extends Launch {
  readonly bad?: Side;
  readonly good?: Side;
  readonly expect?: "crash" | "hang" | "refusal";
}

/** Hashes and sent copies are cached by array identity. New views let a call see data that was changed in place. */
export function withNewViews<L extends Launch>(launch: L): L {
  const view = (argument: Argument) =>
    "data" in argument ? { ...argument, data: argument.data.subarray() } : argument;
  return { ...launch, ...mapArguments(launch, view) };
}

/** The size of a launch's buffers and images. */
export function dataBytes({ args }: Pick<Launch, "args">): number {
  return args.filter(isMemory).reduce((sum, { data }) => sum + data.length, 0);
}
