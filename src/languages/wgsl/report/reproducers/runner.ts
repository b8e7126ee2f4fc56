// The part of both reproducers that runs `test`. It is plain WebGPU, for whoever fixes the bug to read and change.
import type { Launch } from "../../../../case/case.js";

const RUNNER = `const [RIGHT, BUG, CANNOT_RUN] = [0, 1, 2];
const OPTIONAL_FEATURES = ["float32-filterable", "bgra8unorm-storage", "texture-formats-tier1", "texture-formats-tier2"];

async function run(gpu, options, showAdapter) {
  const adapter = await gpu?.requestAdapter({ powerPreference: "high-performance", ...options });
  if (!adapter) return { status: CANNOT_RUN, summary: "WebGPU has no adapter here." };
  const { vendor, architecture, device: name, description } = adapter.info ?? {};
  showAdapter([vendor, architecture, name, description].filter(Boolean).join(", ") || "not told");
  const missing = test.features.find((feature) => !adapter.features.has(feature));
  if (missing) return { status: CANNOT_RUN, summary: \`The adapter lacks \${missing}.\` };
  const limits = Object.getOwnPropertyNames(Object.getPrototypeOf(adapter.limits)).map((key) => [key, adapter.limits[key]]);
  const device = await adapter.requestDevice({
    requiredFeatures: [...test.features, ...OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature))],
    requiredLimits: Object.fromEntries(limits.filter(([, value]) => typeof value === "number")),
  });
  // A failure of another kind than the reported one may be this machine's.
  const failure = (symptoms, summary, log) => ({ status: symptoms.includes(test.symptom) ? BUG : CANNOT_RUN, summary, log });
  const lost = device.lost.then(({ message }) => failure(["refusal", "crash", "hang"], "The device is lost.", message));
  const late = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  const hung = late(test.seconds).then(() => failure(["hang"], \`The shader has not ended after \${test.seconds} s.\`));
  const ended = dispatch(device).catch((error) => {
    const lacking = error.isRefusal && test.languageFeatures.find((feature) => !gpu.wgslLanguageFeatures?.has(feature));
    if (lacking) return { status: CANNOT_RUN, summary: \`The implementation lacks \${lacking}.\`, log: error.message };
    if (error.isRefusal && !test.isValid) return { status: RIGHT, summary: "The invalid shader is refused.", log: error.message };
    if (error.isRefusal) return failure(["refusal", "crash"], "The valid shader is refused.", error.message);
    // Mapping fails on a lost device, and the reason comes a little later.
    return late(1).then(() => ({ status: CANNOT_RUN, summary: "A call failed.", log: String(error) }));
  });
  return Promise.race([lost, hung, ended]);
}

async function dispatch(device) {
  const scopes = ["out-of-memory", "internal", "validation"];
  for (const scope of scopes) device.pushErrorScope(scope);
  const module = device.createShaderModule({ code: test.code });
  const bound = resources.map((resource) => ({ ...resource, ...bind(device, resource) }));
  const groups = Array.from({ length: Math.max(-1, ...bound.map(({ group }) => group)) + 1 }, (_, index) =>
    bound.filter(({ group }) => group === index));
  const visibility = GPUShaderStage.COMPUTE;
  const bindGroupLayouts = groups.map((group) =>
    device.createBindGroupLayout({ entries: group.map(({ binding, layout }) => ({ binding, visibility, ...layout })) }));
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts }),
    compute: { module, entryPoint: test.entryPoint, constants: test.constants },
  });
  const throwErrors = async () => {
    const errors = await Promise.all(scopes.map(() => device.popErrorScope()));
    const error = errors.findLast(Boolean);
    if (error) throw { isRefusal: true, message: \`\${error.constructor.name}: \${error.message}\` };
  };
  await throwErrors();

  for (const scope of scopes) device.pushErrorScope(scope);
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  groups.forEach((group, index) => {
    const entries = group.map(({ binding, resource }) => ({ binding, resource }));
    pass.setBindGroup(index, device.createBindGroup({ layout: bindGroupLayouts[index], entries }));
  });
  pass.dispatchWorkgroups(...test.workgroups);
  pass.end();
  const checked = bound.filter(({ expected }) => expected);
  // With nothing to compare, a copy of a spare buffer tells when the shader has ended.
  const copied = checked.length > 0 ? checked : [bind(device, { kind: "buffer", data: new Uint32Array(1) })];
  const readers = copied.map(({ copyOut }) => copyOut(encoder));
  device.queue.submit([encoder.finish()]);
  await throwErrors();
  const outputs = await Promise.all(readers.map((read) => read()));
  const values = checked.flatMap((resource, index) => compare(resource, outputs[index]));
  const wrong = values.filter(({ isRight }) => !isRight);
  if (wrong.length > 0) return { status: BUG, summary: \`Wrong values: \${wrong.length} of \${values.length}.\`, values: wrong };
  return { status: RIGHT, summary: values.length > 0 ? "Every value is right." : "The shader runs.", values };
}

function bind(device, { kind, type, data, format, viewDimension, size, sampleType, access, filter, addressMode }) {
  const staging = (size) => device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const read = (buffer) => buffer.mapAsync(GPUMapMode.READ).then(() => new Uint8Array(buffer.getMappedRange()));
  if (kind === "buffer") {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const usage = (type === "uniform" ? UNIFORM : STORAGE) | COPY_SRC | COPY_DST;
    const buffer = device.createBuffer({ size: data.byteLength, usage });
    device.queue.writeBuffer(buffer, 0, data);
    const copyOut = (encoder) => {
      const copy = staging(data.byteLength);
      encoder.copyBufferToBuffer(buffer, 0, copy, 0, data.byteLength);
      return () => read(copy);
    };
    return { layout: { buffer: { type } }, resource: { buffer }, copyOut };
  }
TEXTURES}

function compare({ name, expected, stride, scalars, allowance }, output) {
  const read = (data, at, type) => {
    const view = new DataView(data.buffer);
    if (type !== "Float16") return view[\`get\${type}\`](at, true);
    const bits = view.getUint16(at, true);
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
    if (exponent === 31) return fraction ? NaN : sign * Infinity;
    return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
  };
  const show = (value, type) => {
    if (Object.is(value, -0)) return "-0";
    const short = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
    return String((type === "Float32" && short.find((one) => Math.fround(one) === value)) || value);
  };
  const values = [];
  for (let start = 0, index = 0; start < output.length; start += stride ?? Infinity) {
    for (const [offset, type, path] of scalars) {
      const allowed = allowance?.[index++] ?? 0;
      if (allowed === Infinity || start + offset + type.match(/\\d+/)[0] / 8 > output.length) continue;
      const [right, actual] = [expected, output].map((data) => read(data, start + offset, type));
      const isRight = Object.is(right, actual) || ((allowed > 0 || !test.signedZeros) && Math.abs(right - actual) <= allowed);
      const element = \`\${name}\${stride ? \`[\${start / stride}]\` : ""}\${path}\`;
      values.push({ element, expected: show(right, type), actual: show(actual, type), isRight });
    }
  }
  return values;
}
`;

const TEXTURES = `  if (kind === "sampler") {
    const modes = { addressModeU: addressMode, addressModeV: addressMode, addressModeW: addressMode };
    const resource = device.createSampler({ magFilter: filter, minFilter: filter, ...modes });
    return { layout: { sampler: { type: filter === "linear" ? "filtering" : "non-filtering" } }, resource };
  }
  const { STORAGE_BINDING, TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const usage = (access ? STORAGE_BINDING : TEXTURE_BINDING) | COPY_SRC | COPY_DST;
  const dimension = viewDimension.slice(0, 2);
  const texture = device.createTexture({ format, size, usage, dimension, textureBindingViewDimension: viewDimension });
  const [rowsPerImage, rows] = [size[1], size[1] * size[2]];
  const rowBytes = data.byteLength / rows;
  device.queue.writeTexture({ texture }, data, { bytesPerRow: rowBytes, rowsPerImage }, size);
  const copyOut = (encoder) => {
    const bytesPerRow = Math.ceil(rowBytes / 256) * 256;
    const buffer = staging(bytesPerRow * rows);
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage }, size);
    return async () => (await read(buffer)).filter((_, at) => at % bytesPerRow < rowBytes);
  };
  const isUnfilterable = format.endsWith("32float") && !device.features.has("float32-filterable");
  const layout = access
    ? { storageTexture: { access, format, viewDimension } }
    : { texture: { viewDimension, sampleType: isUnfilterable ? "unfilterable-float" : sampleType } };
  return { layout, resource: texture.createView({ dimension: viewDimension }), copyOut };
`;

export function runnerFor({ args }: Launch): string {
  return RUNNER.replace("TEXTURES", args.some(({ kind }) => kind !== "buffer") ? TEXTURES : "");
}
