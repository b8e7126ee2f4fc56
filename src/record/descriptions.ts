/// <reference types="@webgpu/types" />
// WebGPU's objects do not tell what they were made from, so that is noted as a device makes them.
import { amended, intercept, Unrecordable } from "./intercept.js";

/** The flags are globals in a page, but not always in Node. */
export const BUFFER_USAGE = { MAP_READ: 1, COPY_SRC: 4, COPY_DST: 8, UNIFORM: 64, STORAGE: 128, INDIRECT: 256 };
const TEXTURE_USAGE = { COPY_SRC: 1, TEXTURE_BINDING: 4, STORAGE_BINDING: 8 };
const COMPUTE_STAGE = 4;

export interface Pipeline {
  readonly code: string;
  readonly entryPoint: string;
  readonly constants: Readonly<Record<string, number>>;
  /** Whether a bind group at this index is one of the pipeline's, and not left over from another. */
  takes(index: number, layout: GPUBindGroupLayout): boolean;
}

export interface View extends GPUTextureViewDescriptor {
  readonly texture: GPUTexture;
}

export interface BindGroup {
  readonly layout: GPUBindGroupLayout;
  /** In the order of their numbers, which is that of dynamic offsets. */
  readonly entries: readonly GPUBindGroupEntry[];
}

interface LayoutEntry {
  readonly isDynamic: boolean;
  readonly isForCompute: boolean;
}

/** Block comments nest. */
function withoutComments(code: string): string {
  const [inCode, inComment] = [/\/\/.*|\/\*/g, /\/\*|\*\//g];
  let [kept, at] = ["", 0];
  for (let depth = 0; ; ) {
    const marks = depth === 0 ? inCode : inComment;
    marks.lastIndex = at;
    const mark = marks.exec(code);
    if (depth === 0) kept += `${code.slice(at, mark?.index)} `;
    if (!mark) return kept;
    depth += Number(mark[0] === "/*") - Number(mark[0] === "*/");
    at = marks.lastIndex;
  }
}

/** A pipeline need not name its module's only compute function. */
function onlyEntryPoint(code: string): string {
  return /@\s*compute\b.*?\bfn\s+(\p{XID_Continue}+)/su.exec(withoutComments(code))?.[1] ?? "";
}

/** The object's note. */
export function noteOf<Key extends object, Note>(notes: WeakMap<Key, Note>, key: Key, noun: string): Note {
  const note = notes.get(key);
  if (note === undefined) throw new Unrecordable(`${noun} was created before record() was called`);
  return note;
}

export class Descriptions {
  readonly pipelines = new WeakMap<GPUComputePipeline, Pipeline>();
  readonly bindGroups = new WeakMap<GPUBindGroup, BindGroup>();
  readonly layoutEntries = new WeakMap<GPUBindGroupLayout, ReadonlyMap<number, LayoutEntry>>();
  readonly views = new WeakMap<object, View>();
  readonly samplers = new WeakMap<object, GPUSamplerDescriptor>();
  /** The buffers and textures that were given `COPY_SRC`. */
  readonly readable = new WeakMap<object, true>();
  private readonly modules = new WeakMap<GPUShaderModule, string>();
  private readonly pipelineLayouts = new WeakMap<GPUPipelineLayout, readonly unknown[]>();

  constructor(device: GPUDevice) {
    this.noteResources(device);
    this.noteBindings(device);
    this.notePipelines(device);
  }

  /** The program sees the usage that it asked for. */
  private madeReadable<Made extends object>(made: Made, usage: number): Made {
    this.readable.set(made, true);
    return Object.defineProperty(made, "usage", { value: usage, configurable: true });
  }

  private noteResources(device: GPUDevice): void {
    intercept(device, "createBuffer", (create) => (descriptor) => {
      const { STORAGE, UNIFORM, INDIRECT, COPY_SRC } = BUFFER_USAGE;
      const { usage } = descriptor;
      if (!(usage & (STORAGE | UNIFORM | INDIRECT))) return create(descriptor);
      return this.madeReadable(create(amended(descriptor, { usage: usage | COPY_SRC })), usage);
    });
    intercept(device, "createTexture", (create) => (descriptor) => {
      const { TEXTURE_BINDING, STORAGE_BINDING, COPY_SRC } = TEXTURE_USAGE;
      const { usage } = descriptor;
      if (!(usage & (TEXTURE_BINDING | STORAGE_BINDING))) return create(descriptor);
      const texture = this.madeReadable(create(amended(descriptor, { usage: usage | COPY_SRC })), usage);
      this.views.set(texture, { texture });
      intercept(texture, "createView", (createView) => (part) => {
        const view = createView(part ?? {});
        this.views.set(view, { ...part, texture });
        return view;
      });
      return texture;
    });
    intercept(device, "createSampler", (create) => (descriptor) => {
      const sampler = create(descriptor ?? {});
      this.samplers.set(sampler, { ...descriptor });
      return sampler;
    });
  }

  private noteBindings(device: GPUDevice): void {
    intercept(device, "createBindGroupLayout", (create) => (descriptor) => {
      const entries = [...descriptor.entries];
      const layout = create(amended(descriptor, { entries }));
      const noted = entries.map(({ binding, buffer, visibility }) => {
        const entry = {
          isDynamic: Boolean(buffer?.hasDynamicOffset),
          isForCompute: Boolean(visibility & COMPUTE_STAGE),
        };
        return [binding, entry] as const;
      });
      this.layoutEntries.set(layout, new Map(noted));
      return layout;
    });
    intercept(device, "createBindGroup", (create) => (descriptor) => {
      const given = [...descriptor.entries];
      const group = create(amended(descriptor, { entries: given }));
      // A program may use its descriptor again, with other offsets.
      const entries = given.map(({ binding, resource }) => ({
        binding,
        resource:
          "buffer" in resource ? { buffer: resource.buffer, offset: resource.offset, size: resource.size } : resource,
      }));
      this.bindGroups.set(group, { layout: descriptor.layout, entries: entries.sort((a, b) => a.binding - b.binding) });
      return group;
    });
    intercept(device, "createPipelineLayout", (create) => (descriptor) => {
      const bindGroupLayouts = [...descriptor.bindGroupLayouts];
      const layout = create(amended(descriptor, { bindGroupLayouts }));
      this.pipelineLayouts.set(layout, bindGroupLayouts);
      return layout;
    });
  }

  private notePipelines(device: GPUDevice): void {
    intercept(device, "createShaderModule", (create) => (descriptor) => {
      const module = create(descriptor);
      this.modules.set(module, descriptor.code);
      return module;
    });
    intercept(device, "createComputePipeline", (create) => (descriptor) => {
      const pipeline = create(descriptor);
      return this.noter(descriptor)(pipeline);
    });
    intercept(device, "createComputePipelineAsync", (create) => (descriptor) => {
      return create(descriptor).then(this.noter(descriptor));
    });
  }

  /** It reads the descriptor at once, and notes the pipeline when that is there. */
  private noter({ layout, compute }: GPUComputePipelineDescriptor) {
    const code = this.modules.get(compute.module);
    const named = compute.entryPoint;
    const constants = Object.fromEntries(
      Object.entries(compute.constants ?? {}).map(([key, one]) => [key, Number(one)]),
    );
    const groups = layout === "auto" ? [] : this.pipelineLayouts.get(layout);
    return (pipeline: GPUComputePipeline) => {
      if (code === undefined || !groups) return pipeline;
      const own = new WeakMap<GPUBindGroupLayout, number>();
      intercept(pipeline, "getBindGroupLayout", (get) => (index) => {
        const one = get(index);
        const noted = this.layoutEntries.get(groups[index] as GPUBindGroupLayout);
        own.set(one, index);
        this.layoutEntries.set(one, noted ?? new Map());
        return one;
      });
      const takes = (index: number, one: GPUBindGroupLayout) => Boolean(groups[index]) || own.get(one) === index;
      this.pipelines.set(pipeline, { code, entryPoint: named ?? onlyEntryPoint(code), constants, takes });
      return pipeline;
    };
  }
}
