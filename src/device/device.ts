import type { Launch } from "../case/case.js";

export type Stage = "build" | "run";

/** What a kernel left behind: its `printf` text, and the bytes of each buffer and image argument, in order. */
export interface Output {
  readonly buffers: readonly Uint8Array[];
  readonly stdout: string;
}

/** How a launch ended. None of these is an error: any may be the bug. */
export type Outcome =
  /** `log` is what the driver wrote to standard error, if anything. */
  (
    | ({ readonly status: "ok"; readonly log?: string } & Output)
    /** `error` is the API's name for it: `CL_BUILD_PROGRAM_FAILURE`, `GPUValidationError`, or `GPUDeviceLost` for a lost device. */
    | { readonly status: "refused"; readonly stage: Stage; readonly error: string; readonly log: string }
    | { readonly status: "crash"; readonly stage: Stage; readonly signal: string; readonly log: string }
    | { readonly status: "timeout"; readonly stage: Stage; readonly limit: "time" | "memory" }
  ) & {
    /** Time in the driver, without the wait for a free worker. */
    readonly seconds?: Readonly<Record<Stage, number>>;
    /** Absent unless the build succeeded. */
    readonly kernel?: KernelInfo;
    /** The launch ran past the time after which Windows resets a GPU. If it then failed, it counts as a `timeout`. */
    readonly watchdogSeconds?: number;
  };

/** What a driver says of a kernel that it has built, for one launch. */
export interface KernelInfo {
  readonly maxWorkGroupSize?: number;
  /** Without that of the arguments. */
  readonly localMemoryBytes?: number;
  readonly subGroupSize?: number;
  /** The indices of the image arguments whose format the device does not list for their type and access. */
  readonly unlistedImages?: readonly number[];
}

/** What a device promises, beside its extensions. */
export interface Capabilities {
  /** Those of OpenCL C, such as `1.2`. */
  readonly languageVersions: readonly string[];
  /** By their names in OpenCL C 3.0, such as `__opencl_c_images`. */
  readonly features: readonly string[];
  readonly nonUniformWorkGroups: boolean;
  readonly maxWorkItemSizes: readonly number[];
  readonly localMemoryBytes: number;
  readonly constantBufferBytes: number;
  readonly constantArguments: number;
  readonly parameterBytes: number;
}

export interface RunOptions {
  /** Rejects the run. A driver that is already at work may be left to finish, since a new worker costs more. */
  readonly signal?: AbortSignal;
  /** Limits in seconds. */
  readonly timeout?: Readonly<Record<Stage, number>>;
  /** The bytes by which the driver may grow, beyond the launch's own data. */
  readonly memory?: number;
  /** Called once, when a driver starts on the build: never for a run that was aborted while it waited. */
  readonly onBuild?: () => void;
  /** Stop after the build. The outcome then has no buffers. */
  readonly buildOnly?: boolean;
  /** Use a process that has run nothing before. */
  readonly fresh?: boolean;
  /** The device may leave out the build, if it has built the same program for an earlier run with this option. */
  readonly reuseProgram?: boolean;
  /** The device may build in a faster way that should give the same code. No verdict rests on such a run. */
  readonly quickBuild?: boolean;
}

export interface DeviceInfo {
  /** The short name that selects it. */
  readonly name: string;
  /** Absent for OpenCL C. */
  readonly language?: "wgsl";
  /** For WebGPU, the implementation and its version. */
  readonly platform: string;
  readonly device: string;
  readonly type: "cpu" | "gpu" | "other";
  readonly version: string;
  readonly driverVersion: string;
  readonly addressBits: 32 | 64;
  readonly embedded: boolean;
  readonly denormals: boolean;
  readonly maxWorkGroupSize: number;
  /** For WebGPU, its features and WGSL's language features. */
  readonly extensions: readonly string[];
  /** Without them, a refusal is judged by its log. */
  readonly capabilities?: Capabilities;
  /** WebGPU's, by its names for them, such as `maxStorageBufferBindingSize`. */
  readonly limits?: Readonly<Record<string, number>>;
  /** The driver's loaded libraries, where the system tells. */
  readonly libraries: readonly string[];
}

/** Something that runs kernels. `run` may be called again before an earlier call has ended. */
export interface Device {
  readonly name: string;
  run(launch: Launch, options?: RunOptions): Promise<Outcome>;
  /** Without it, the device is taken for a full-profile, 64-bit one with doubles. */
  describe?(): Promise<DeviceInfo>;
  /** Starts every worker, so that no later run waits for one. */
  warm?(): Promise<void>;
  /** Starts the processes for so many more `fresh` runs, ahead of them. */
  reserve?(freshRuns: number): void;
  close?(): Promise<void>;
}
