/// <reference types="@webgpu/types" />
// Builds a shader and dispatches it. Node, Deno and a browser all load this file, so it imports nothing,
// and what goes in and out is plain data.

export interface BufferResource {
  readonly kind: "buffer";
  readonly type: GPUBufferBindingType;
}

export interface TextureResource {
  readonly kind: "texture";
  readonly format: GPUTextureFormat;
  readonly viewDimension: GPUTextureViewDimension;
  readonly size: readonly [width: number, height: number, depthOrLayers: number];
  readonly sampleType: GPUTextureSampleType;
  /** Present for a storage texture. */
  readonly access?: GPUStorageTextureAccess;
}

export interface SamplerResource {
  readonly kind: "sampler";
  readonly filter: GPUFilterMode;
  readonly addressMode: GPUAddressMode;
}

export type Resource = (BufferResource | TextureResource | SamplerResource) & {
  readonly group: number;
  readonly binding: number;
};

export interface Dispatch {
  /** If it is empty, only the module is built. */
  readonly entryPoint: string;
  readonly workgroups: readonly [number, number, number];
  readonly resources: readonly Resource[];
}

export interface Plan {
  readonly code: string;
  readonly constants: Readonly<Record<string, number>>;
  /** The output is that of the last. */
  readonly dispatches: readonly Dispatch[];
  /** Nothing will run. A dispatch with no resources then takes the layout that its shader declares. */
  readonly buildOnly?: boolean;
}

/** For each resource of a dispatch, its bytes or null. A texture's are tightly packed. */
export type Contents = readonly (Uint8Array | null)[];

export interface Failure {
  readonly error: string;
  readonly log: string;
}

export interface AdapterReport {
  readonly vendor: string;
  readonly device: string;
  readonly description: string;
  /** Only Chromium tells it. */
  readonly driver?: string;
  readonly isFallbackAdapter: boolean;
  /** Those of WebGPU, and WGSL's language features. */
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
}

/** One device. `run` follows a `build` that succeeded. */
export interface Runner {
  readonly adapter: AdapterReport;
  build(plan: Plan): Promise<{ readonly failure?: Failure }>;
  /** Takes the contents for each dispatch. Gives those that the last may have changed. */
  run(inputs: readonly Contents[]): Promise<{ readonly failure?: Failure; readonly value?: Contents }>;
  close(): void;
}

export interface RunnerOptions {
  readonly featureLevel?: "core" | "compatibility";
  /** Try to read a buffer before the promise of its mapping has settled. */
  readonly readsEarly?: boolean;
}

export const DEVICE_LOST = "GPUDeviceLost";

/** From the outermost scope inwards, and in the order of blame: an object that failed so makes later calls invalid. */
const ERROR_SCOPES = [
  ["out-of-memory", "GPUOutOfMemoryError"],
  ["internal", "GPUInternalError"],
  ["validation", "GPUValidationError"],
] as const;
const ROW_ALIGNMENT = 256;
const LOSS_MILLISECONDS = 1000;

/** A device with all of the adapter's features and limits. Undefined if there is no adapter. */
export async function openRunner(gpu: GPU, options: RunnerOptions = {}): Promise<Runner | undefined> {
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance", featureLevel: options.featureLevel });
  if (!adapter) return undefined;
  const {
    vendor,
    device: name,
    description,
    isFallbackAdapter,
    driver,
  }: Omit<AdapterReport, "features" | "limits"> = adapter.info;
  const device = await requestDevice(adapter, [...adapter.features] as GPUFeatureName[]);
  const features = [...device.features, ...(gpu.wgslLanguageFeatures ?? [])].sort();
  const report = { vendor, device: name, description, driver, isFallbackAdapter, features, limits: limitsOf(device) };
  return new DeviceRunner(device, report, options);
}

async function requestDevice(adapter: GPUAdapter, requiredFeatures: GPUFeatureName[]): Promise<GPUDevice> {
  try {
    return await adapter.requestDevice({ requiredFeatures, requiredLimits: limitsOf(adapter) });
  } catch (error) {
    // Deno before 2.2 lists features whose names it does not take.
    const taken = requiredFeatures.filter((feature) => !String(error).includes(`'${feature}'`));
    if (taken.length === requiredFeatures.length) throw error;
    return requestDevice(adapter, taken);
  }
}

function limitsOf({ limits }: GPUAdapter | GPUDevice): Record<string, number> {
  const names = Object.getOwnPropertyNames(Object.getPrototypeOf(limits));
  return Object.fromEntries(
    names.map((name) => [name, Reflect.get(limits, name)]).filter(([, value]) => typeof value === "number"),
  );
}

interface BuiltDispatch extends Dispatch {
  readonly pipeline: GPUComputePipeline;
  readonly layouts: readonly GPUBindGroupLayout[];
}

/** A resource on the device. If the shader may write it, `copyOut` encodes the copy that is read back. */
interface Uploaded {
  readonly binding: GPUBindingResource;
  copyOut?(encoder: GPUCommandEncoder): () => Promise<Uint8Array>;
}

class DeviceRunner implements Runner {
  #built: BuiltDispatch[] = [];
  #loss?: Failure;
  readonly #lost: Promise<void>;
  /** Destroyed after the run. The garbage collector does not know how large they are. */
  #owned: (GPUBuffer | GPUTexture)[] = [];
  #mappings: Promise<unknown>[] = [];

  constructor(
    private readonly device: GPUDevice,
    readonly adapter: AdapterReport,
    private readonly options: RunnerOptions,
  ) {
    this.#lost = device.lost.then(({ message }) => {
      this.#loss = { error: DEVICE_LOST, log: message };
    });
  }

  build({ code, constants, dispatches, buildOnly }: Plan): Promise<{ failure?: Failure }> {
    return this.#scoped(() => {
      const module = this.device.createShaderModule({ code });
      const named = dispatches.filter(({ entryPoint }) => entryPoint !== "" || !buildOnly);
      this.#built = named.map((dispatch) => {
        const layouts = groupsOf(dispatch.resources).map((group) =>
          this.device.createBindGroupLayout({ entries: group.map((resource) => this.#layoutEntry(resource)) }),
        );
        const isInferred = buildOnly && layouts.length === 0;
        const layout = isInferred ? "auto" : this.device.createPipelineLayout({ bindGroupLayouts: layouts });
        const compute = { module, entryPoint: dispatch.entryPoint, constants };
        return { ...dispatch, layouts, pipeline: this.device.createComputePipeline({ layout, compute }) };
      });
    });
  }

  async run(inputs: readonly Contents[]): ReturnType<Runner["run"]> {
    try {
      const { failure, value: readers = [] } = await this.#scoped(() => this.#submit(inputs));
      if (failure) return { failure };
      const value = await Promise.all(readers.map((read) => read?.() ?? null));
      this.#release();
      return this.#loss ? { failure: this.#loss } : { value };
    } catch (error) {
      // Only the loss of its device keeps a valid buffer from being mapped. The reason may come a little later.
      await Promise.race([this.#lost, new Promise((resolve) => setTimeout(resolve, LOSS_MILLISECONDS))]);
      return { failure: this.#loss ?? { error: DEVICE_LOST, log: String(error) } };
    }
  }

  close(): void {
    this.device.destroy();
  }

  /** Not called after a failed run, when Deno 2.1 would deadlock. */
  #release(): void {
    const owned = this.#owned.splice(0);
    void Promise.all(this.#mappings.splice(0)).then(() => {
      for (const one of owned) one.destroy();
    });
  }

  async #scoped<T>(work: () => T): Promise<{ failure?: Failure; value?: T }> {
    for (const [filter] of ERROR_SCOPES) this.device.pushErrorScope(filter);
    let value: T | undefined;
    let thrown: Failure | undefined;
    try {
      value = work();
    } catch (error) {
      thrown = { error: (error as Error).name, log: (error as Error).message };
    }
    // Some implementations reject where the device is lost.
    const errors = (await Promise.all(ERROR_SCOPES.map(() => this.device.popErrorScope().catch(() => null)))).reverse();
    const [caught] = errors.flatMap((error, index) =>
      error ? { error: ERROR_SCOPES[index][1], log: error.message } : [],
    );
    const failure = this.#loss ?? caught ?? thrown;
    return failure ? { failure } : { value };
  }

  #layoutEntry(resource: Resource): GPUBindGroupLayoutEntry {
    const entry = { binding: resource.binding, visibility: GPUShaderStage.COMPUTE };
    if (resource.kind === "buffer") return { ...entry, buffer: { type: resource.type } };
    if (resource.kind === "sampler") {
      return { ...entry, sampler: { type: resource.filter === "linear" ? "filtering" : "non-filtering" } };
    }
    const { access, format, viewDimension, sampleType } = resource;
    if (access) return { ...entry, storageTexture: { access, format, viewDimension } };
    const isUnfilterable = format.endsWith("32float") && !this.device.features.has("float32-filterable");
    return { ...entry, texture: { viewDimension, sampleType: isUnfilterable ? "unfilterable-float" : sampleType } };
  }

  /** Gives a reader for each of the last dispatch's resources that the shader may write. */
  #submit(inputs: readonly Contents[]): ((() => Promise<Uint8Array>) | undefined)[] {
    const encoder = this.device.createCommandEncoder();
    const uploads = this.#built.map((dispatch, index) => this.#encode(encoder, dispatch, inputs[index]));
    const readers = (uploads.at(-1) ?? []).map(({ copyOut }) => copyOut?.(encoder));
    // With nothing to read back, an empty copy tells when the shader has ended.
    if (!readers.some(Boolean)) readers.push(this.#uploadBuffer("storage", new Uint8Array(4)).copyOut?.(encoder));
    this.device.queue.submit([encoder.finish()]);
    return readers;
  }

  #encode(encoder: GPUCommandEncoder, dispatch: BuiltDispatch, contents: Contents): Uploaded[] {
    const { pipeline, layouts, resources, workgroups } = dispatch;
    const uploads = resources.map((resource, index) => this.#upload(resource, contents[index] ?? new Uint8Array()));
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (const [index, group] of groupsOf(resources).entries()) {
      const entries = group.map((one) => ({ binding: one.binding, resource: uploads[resources.indexOf(one)].binding }));
      pass.setBindGroup(index, this.device.createBindGroup({ layout: layouts[index], entries }));
    }
    pass.dispatchWorkgroups(...workgroups);
    pass.end();
    return uploads;
  }

  #upload(resource: Resource, data: Uint8Array): Uploaded {
    if (resource.kind === "buffer") return this.#uploadBuffer(resource.type, data);
    if (resource.kind === "texture") return this.#uploadTexture(resource, data);
    const { filter, addressMode: mode } = resource;
    const addressing = { addressModeU: mode, addressModeV: mode, addressModeW: mode };
    return { binding: this.device.createSampler({ magFilter: filter, minFilter: filter, ...addressing }) };
  }

  #uploadBuffer(type: GPUBufferBindingType, data: Uint8Array): Uploaded {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const size = roundUp(data.length, 4);
    const usage = (type === "uniform" ? UNIFORM : STORAGE) | COPY_SRC | COPY_DST;
    const buffer = this.#own(this.device.createBuffer({ size, usage }));
    const padded = size === data.length ? data : new Uint8Array(size);
    if (padded !== data) padded.set(data);
    this.device.queue.writeBuffer(buffer, 0, padded as Uint8Array<ArrayBuffer>);
    const copyOut = (encoder: GPUCommandEncoder) => {
      const staging = this.#createStaging(size);
      encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
      return async () => (await this.#map(staging)).slice(0, data.length);
    };
    return { binding: { buffer }, copyOut: type === "storage" ? copyOut : undefined };
  }

  #uploadTexture({ format, viewDimension, size, access }: TextureResource, data: Uint8Array): Uploaded {
    const { STORAGE_BINDING, TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
    const [width, height, depthOrArrayLayers] = size;
    const extent = { width, height, depthOrArrayLayers };
    const texture = this.#own(
      this.device.createTexture({
        format,
        size: extent,
        dimension: viewDimension.slice(0, 2) as GPUTextureDimension,
        textureBindingViewDimension: viewDimension,
        usage: (access ? STORAGE_BINDING : TEXTURE_BINDING) | COPY_SRC | COPY_DST,
      }),
    );
    const rows = height * depthOrArrayLayers;
    const rowBytes = data.length / rows;
    const packed = { bytesPerRow: rowBytes, rowsPerImage: height };
    this.device.queue.writeTexture({ texture }, data as Uint8Array<ArrayBuffer>, packed, extent);
    const copyOut = (encoder: GPUCommandEncoder) => {
      const bytesPerRow = roundUp(rowBytes, ROW_ALIGNMENT);
      const staging = this.#createStaging(bytesPerRow * rows);
      encoder.copyTextureToBuffer({ texture }, { buffer: staging, bytesPerRow, rowsPerImage: height }, extent);
      return async () => {
        const [padded, pixels] = [await this.#map(staging), new Uint8Array(data.length)];
        for (let row = 0; row < rows; row++) {
          pixels.set(padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
        }
        return pixels;
      };
    };
    const binding = texture.createView({ dimension: viewDimension });
    return { binding, copyOut: access && access !== "read-only" ? copyOut : undefined };
  }

  #createStaging(size: number): GPUBuffer {
    // Deno panics at an early read of a buffer that has never been mapped.
    const mappedAtCreation = this.options.readsEarly ?? false;
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const buffer = this.#own(this.device.createBuffer({ size, usage, mappedAtCreation }));
    if (mappedAtCreation) buffer.unmap();
    return buffer;
  }

  /** The bytes are valid until the run ends. */
  async #map(staging: GPUBuffer): Promise<Uint8Array> {
    const mapping = staging.mapAsync(GPUMapMode.READ);
    this.#mappings.push(mapping.catch(() => {}));
    try {
      if (this.options.readsEarly) return new Uint8Array(staging.getMappedRange());
    } catch {
      // It is not mapped yet.
    }
    await mapping;
    return new Uint8Array(staging.getMappedRange());
  }

  #own<T extends GPUBuffer | GPUTexture>(object: T): T {
    this.#owned.push(object);
    return object;
  }
}

/** A group that no resource names is empty. */
function groupsOf(resources: readonly Resource[]): Resource[][] {
  const length = Math.max(-1, ...resources.map(({ group }) => group)) + 1;
  return Array.from({ length }, (_, index) => resources.filter(({ group }) => group === index));
}

function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
