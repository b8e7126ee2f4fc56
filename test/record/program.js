// A WebGPU program for Node, Deno and a page. It gives the numbers that it computes.
const ADD = `/* not /* this */ @compute fn one() */
override gain: u32;
@group(0) @binding(0) var<storage, read_write> sums: array<u32>;
@group(0) @binding(1) var<uniform> step: u32;
@compute @workgroup_size(2) fn add(@builtin(global_invocation_id) id: vec3u) {
  sums[id.x] = sums[id.x] * gain + step + arrayLength(&sums);
}`;
const PLAN = `@group(0) @binding(0) var<storage, read_write> counts: vec4u;
@compute @workgroup_size(1) fn plan() { counts = vec4(9, 2, 1, 1); }`;
const SAMPLE = `@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var<storage, read_write> texel: vec4u;
@compute @workgroup_size(1) fn look() { texel = vec4u(round(255 * textureSampleLevel(picture, nearest, vec2(1.5, 0.75), 0))); }`;

export async function work(gpu, { withMistakes = false } = {}) {
  const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const device = await (await gpu.requestAdapter()).requestDevice();
  const bufferOf = (usage, words) => {
    const buffer = device.createBuffer({ size: 4 * words.length, usage: usage | COPY_DST });
    device.queue.writeBuffer(buffer, 0, Uint32Array.from(words));
    return buffer;
  };
  const ramp = Array.from({ length: 192 }, (_, index) => index);
  const [sums, steps] = [bufferOf(STORAGE | COPY_SRC, ramp), bufferOf(UNIFORM, ramp)];
  const [counts, texel] = [bufferOf(STORAGE | INDIRECT, [0, 0, 0, 0]), bufferOf(STORAGE | COPY_SRC, [0, 0, 0, 0])];
  const output = bufferOf(MAP_READ, Array(12).fill(0));
  const groupOf = (layout, ...resources) => {
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    // Dynamic offsets go by the bindings' numbers, but wgpu 28 checks them in the order of the entries.
    return device.createBindGroup({ layout, entries: globalThis.Deno ? entries : entries.reverse() });
  };
  const pipelineOf = (code, layout = "auto", constants = {}) =>
    device.createComputePipelineAsync({ layout, compute: { module: device.createShaderModule({ code }), constants } });

  const entries = ["storage", "uniform"].map((type, binding) => ({
    binding,
    visibility: GPUShaderStage.COMPUTE,
    buffer: { type, hasDynamicOffset: true },
  }));
  const layout = device.createBindGroupLayout({ entries });
  const add = await pipelineOf(ADD, device.createPipelineLayout({ bindGroupLayouts: [layout] }), { gain: 3 });
  const parts = groupOf(layout, { buffer: sums, offset: 256, size: 16 }, { buffer: steps, size: 4 });
  const [plan, look] = [await pipelineOf(PLAN), await pipelineOf(SAMPLE)];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size: [6, 4], format: "rgba8unorm", mipLevelCount: 2, usage });
  device.queue.writeTexture({ texture, mipLevel: 1 }, Uint8Array.from(ramp), { bytesPerRow: 12 }, [3, 2]);
  const sampler = device.createSampler({ addressModeU: "repeat", addressModeV: "repeat" });
  const lookAt = (view) => groupOf(look.getBindGroupLayout(0), texture.createView(view), sampler, { buffer: texel });

  device.pushErrorScope("validation");
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.pushDebugGroup("all");
  pass.setPipeline(plan);
  pass.setBindGroup(0, groupOf(plan.getBindGroupLayout(0), { buffer: counts }));
  pass.dispatchWorkgroups(1);
  pass.setPipeline(add);
  pass.setBindGroup(0, parts, [256, 256]);
  pass.dispatchWorkgroups(1);
  pass.dispatchWorkgroups(0);
  pass.dispatchWorkgroupsIndirect(counts, 4);
  pass.setBindGroup(0, parts, Uint32Array.of(9, 0, 512), 1, 2);
  pass.dispatchWorkgroups(2);
  pass.dispatchWorkgroups(2);
  pass.setPipeline(look);
  pass.setBindGroup(0, lookAt({}));
  pass.dispatchWorkgroups(1);
  pass.setBindGroup(0, lookAt({ baseMipLevel: 1 }));
  pass.dispatchWorkgroups(1);
  pass.popDebugGroup();
  pass.end();
  encoder.copyBufferToBuffer(sums, 512, output, 0, 16);
  encoder.copyBufferToBuffer(sums, 256, output, 16, 16);
  encoder.copyBufferToBuffer(texel, 0, output, 32, 16);
  device.queue.submit([encoder.finish()]);
  const error = (await device.popErrorScope())?.message ?? null;

  if (withMistakes) {
    device.pushErrorScope("validation");
    const invalid = device.createCommandEncoder();
    const again = invalid.beginComputePass();
    again.setPipeline(plan);
    again.setBindGroup(0, groupOf(plan.getBindGroupLayout(0), { buffer: counts }));
    again.dispatchWorkgroups(1);
    again.end();
    invalid.copyBufferToBuffer(sums, 1, output, 0, 4);
    device.queue.submit([invalid.finish()]);
    await device.popErrorScope();
  }
  await output.mapAsync(GPUMapMode.READ);
  return { numbers: [...new Uint32Array(output.getMappedRange())], usage: steps.usage, error };
}
