import type { Binding, Launch } from "../../../src/case/case.js";
import { buffer, bytes } from "../helpers.js";

export const OUT = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;";

export const bound = (data: Uint8Array, group: number, binding: number, type?: Binding["type"]) => ({
  ...buffer(data),
  binding: { group, binding, type },
});

export function shaderOf(body: string, rest: Partial<Launch> = {}, declarations = OUT): Launch {
  const source = `${declarations}\n@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { ${body} }`;
  const args = [bound(bytes(0), 0, 0)];
  return { source, file: "shader.wgsl", kernel: "main", options: "", global: [1], args, ...rest };
}
