// Copies what a dispatch is about to read, and makes a case's files from the copies.
import { type BindGroup, BUFFER_USAGE, type Descriptions, noteOf, type Pipeline, type View } from "./descriptions.js";
import { Unrecordable } from "./intercept.js";

export type Files = Map<string, string | Uint8Array>;

export interface BoundGroup {
  readonly group: GPUBindGroup;
  readonly offsets: readonly number[];
}

/** The counts, or where the GPU will find them. */
export type Workgroups = readonly number[] | { readonly buffer: GPUBuffer; readonly offset: number };

interface Copy {
  readonly size: number;
  encode(encoder: GPUCommandEncoder, to: GPUBuffer): void;
  /** Drops the padding that the copy needed. */
  unpad?(data: Uint8Array): Uint8Array;
}

interface Binding {
  readonly entry: { readonly group: number; readonly binding: number };
  readonly copy?: Copy;
}

const MAP_MODE_READ = 1;
const ROW_ALIGNMENT = 256;
const FORMATS =
  /^(?:(r|rg|rgba)(8|16|32)(?:[us]norm|[us]int|float)|(rgba|bgra)(8)unorm(?:-srgb)?|(?:depth)(16unorm|32float))$/;

function bufferCopy(known: Descriptions, buffer: GPUBuffer, offset: number, size: number, noun: string): Copy {
  if (!(buffer.usage & BUFFER_USAGE.COPY_SRC)) noteOf(known.readable, buffer, noun);
  const words = Math.min(Math.ceil(size / 4), Math.floor((buffer.size - offset) / 4));
  if (words <= 0) throw new Unrecordable(`${noun} has fewer than 4 bytes in range`);
  return {
    size: 4 * Math.ceil(size / 4),
    encode: (encoder, to) => encoder.copyBufferToBuffer(buffer, offset, to, 0, 4 * words),
  };
}

function textureBinding(view: View, place: string) {
  const { texture, format = texture.format, baseMipLevel: mipLevel = 0, baseArrayLayer: z = 0 } = view;
  const { mipLevelCount = texture.mipLevelCount - mipLevel } = view;
  const { dimension = texture.dimension === "2d" && texture.depthOrArrayLayers > 1 ? "2d-array" : texture.dimension } =
    view;
  const refuse = (what: string) => new Unrecordable(`the texture at ${place} ${what}, which a case cannot hold`);
  const [, order, bits, bgr, bgrBits, depthBits] = FORMATS.exec(format) ?? [];
  const texel = ((order ?? bgr ?? "d").length * Number.parseInt(bits ?? bgrBits ?? depthBits, 10)) / 8;
  if (!texel) throw refuse(`has the format ${format}`);
  if (texture.sampleCount > 1) throw refuse("is multisampled");
  if (mipLevelCount > 1) throw refuse("has several mip levels");
  if (dimension.startsWith("cube")) throw refuse("is a cube");
  if ((view.swizzle ?? "rgba") !== "rgba") throw refuse("has a swizzle");
  const [width, height, depth] = [texture.width, texture.height, texture.depthOrArrayLayers].map((size) =>
    Math.max(1, size >> mipLevel),
  );
  const layers = dimension === "2d-array" ? (view.arrayLayerCount ?? texture.depthOrArrayLayers - z) : 1;
  const size = [width, height, dimension === "3d" ? depth : layers];
  const [rowBytes, rows] = [width * texel, height * size[2]];
  const bytesPerRow = Math.ceil(rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const copy: Copy = {
    size: bytesPerRow * rows,
    encode: (encoder, buffer) =>
      encoder.copyTextureToBuffer(
        { texture, mipLevel, origin: [0, 0, z] },
        { buffer, bytesPerRow, rowsPerImage: height },
        size,
      ),
    unpad(data) {
      for (let row = 1; row < rows; row++)
        data.copyWithin(row * rowBytes, row * bytesPerRow, row * bytesPerRow + rowBytes);
      return data.subarray(0, rows * rowBytes);
    },
  };
  return { keys: { texture: size.slice(0, dimension === "1d" ? 1 : dimension === "2d" ? 2 : 3), format }, copy };
}

/** The third address mode matters only to a 3D texture. */
function samplerKeys(sampler: GPUSamplerDescriptor, has3d: boolean, place: string): object {
  const { addressModeU, addressModeV, addressModeW, magFilter: filter = "nearest", minFilter = "nearest" } = sampler;
  const modes = [addressModeU, addressModeV, ...(has3d ? [addressModeW] : [])].map((mode) => mode ?? "clamp-to-edge");
  const refuse = (what: string) => new Unrecordable(`the sampler at ${place} ${what}, which a case cannot hold`);
  if (sampler.compare) throw refuse("compares");
  if (new Set(modes).size > 1) throw refuse("has another address mode for each axis");
  if (filter !== minFilter) throw refuse("has a magFilter other than its minFilter");
  return { sampler: { addressMode: modes[0], filter } };
}

function bindingsOf(
  known: Descriptions,
  group: number,
  { layout, entries }: BindGroup,
  offsets: readonly number[],
  has3d: boolean,
) {
  const dynamic = offsets.values();
  const layoutEntries = noteOf(known.layoutEntries, layout, "a bind group layout");
  return entries.flatMap(({ binding, resource }): Binding[] => {
    const { isDynamic = false, isForCompute = true } = layoutEntries.get(binding) ?? {};
    const shift = isDynamic ? (dynamic.next().value ?? 0) : 0;
    if (!isForCompute) return [];
    const place = `@group(${group}) @binding(${binding})`;
    const withKeys = (keys: object, copy?: Copy) => [{ entry: { group, binding, ...keys }, copy }];
    if ("buffer" in resource || "mapAsync" in resource) {
      const part: GPUBufferBinding = "buffer" in resource ? resource : { buffer: resource };
      const { buffer, offset = 0, size = buffer.size - offset } = part;
      return withKeys({ buffer: "u32" }, bufferCopy(known, buffer, offset + shift, size, `the buffer at ${place}`));
    }
    const [view, sampler] = [known.views.get(resource), known.samplers.get(resource)];
    if (sampler) return withKeys(samplerKeys(sampler, has3d, place));
    if (!view)
      throw new Unrecordable(`${place} is a canvas's or a video's texture, or was created before record() was called`);
    const { keys, copy } = textureBinding(view, place);
    return withKeys(keys, copy);
  });
}

export class Snapshot {
  private readonly bindings: readonly Binding[];
  private readonly counts: Copy | undefined;
  private readonly staged = new Map<Copy, GPUBuffer>();
  /** The GPU clears it beside the copies. If it does not, it has refused the commands, and the copies are empty. */
  private marker?: GPUBuffer;

  /** Throws Unrecordable. */
  constructor(
    known: Descriptions,
    readonly pipeline: Pipeline,
    groups: ReadonlyMap<number, BoundGroup>,
    private readonly workgroups: Workgroups,
  ) {
    const own = [...groups]
      .map(([index, { group, offsets }]) => ({
        index,
        offsets,
        group: noteOf(known.bindGroups, group, "a bind group"),
      }))
      .filter(({ index, group }) => pipeline.takes(index, group.layout))
      .sort((a, b) => a.index - b.index);
    const has3d = own.some(({ group }) =>
      group.entries.some(({ resource }) => known.views.get(resource)?.texture.dimension === "3d"),
    );
    this.bindings = own.flatMap(({ index, group, offsets }) => bindingsOf(known, index, group, offsets, has3d));
    this.counts =
      "buffer" in workgroups
        ? bufferCopy(known, workgroups.buffer, workgroups.offset, 12, "the indirect buffer")
        : undefined;
  }

  private get copies(): Copy[] {
    return [this.counts, ...this.bindings.map(({ copy }) => copy)].filter((copy) => copy !== undefined);
  }

  get bytes(): number {
    return this.copies.reduce((sum, { size }) => sum + size, 0);
  }

  /** No pass may be open. */
  encode(device: GPUDevice, encoder: GPUCommandEncoder): void {
    const usage = BUFFER_USAGE.MAP_READ | BUFFER_USAGE.COPY_DST;
    this.marker = device.createBuffer({ size: 4, usage, mappedAtCreation: true });
    new Uint8Array(this.marker.getMappedRange()).fill(1);
    this.marker.unmap();
    encoder.clearBuffer(this.marker);
    for (const copy of this.copies) {
      const buffer = device.createBuffer({ size: copy.size, usage });
      copy.encode(encoder, buffer);
      this.staged.set(copy, buffer);
    }
  }

  /** Once the commands are submitted. Rejects with Unrecordable. */
  async read(): Promise<Files> {
    const buffers = [this.marker, ...this.staged.values()].filter((buffer) => buffer !== undefined);
    try {
      await Promise.all(buffers.map((buffer) => buffer.mapAsync(MAP_MODE_READ))).catch(() => {
        throw new Unrecordable("the device was lost or destroyed before the data came back");
      });
      const [marker, ...data] = buffers.map((buffer) => new Uint8Array(buffer.getMappedRange()).slice());
      if (marker[0] !== 0) throw new Unrecordable("WebGPU refused the commands that it is among");
      return this.filesOf(
        new Map([...this.staged.keys()].map((copy, at) => [copy, copy.unpad?.(data[at]) ?? data[at]])),
      );
    } finally {
      for (const buffer of buffers) buffer.destroy();
    }
  }

  private filesOf(data: ReadonlyMap<Copy | undefined, Uint8Array>): Files {
    const { code, entryPoint: kernel, constants } = this.pipeline;
    const indirect = data.get(this.counts);
    const counts = indirect ? [...new Uint32Array(indirect.buffer)] : (this.workgroups as readonly number[]);
    if (counts.includes(0)) throw new Unrecordable("its indirect buffer asks for no workgroups");
    const workgroups = counts.slice(0, Math.max(1, counts.findLastIndex((count) => count > 1) + 1));
    const files: Files = new Map([["shader.wgsl", code]]);
    const args = this.bindings.map(({ entry, copy }) => {
      const [bytes, file] = [data.get(copy), `group${entry.group}-binding${entry.binding}.bin`];
      if (bytes) files.set(file, bytes);
      return JSON.stringify({ ...entry, ...(bytes && { file }) });
    });
    const keys = Object.entries({ source: "shader.wgsl", kernel, workgroups, constants });
    const lines = keys.map(([key, value]) => `  "${key}": ${JSON.stringify(value)},\n`);
    return files.set("case.json", `{\n${lines.join("")}  "args": [\n    ${args.join(",\n    ")}\n  ]\n}\n`);
  }
}
