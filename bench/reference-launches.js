// The launches of the reference's benchmark. Each is a small one, enlarged by repeating its data.
import { join } from "node:path";
import { loadCase } from "../dist/case/load.js";

function repeated(data, bytes) {
  const all = new Uint8Array(bytes);
  for (let at = 0; at < bytes; at += data.length) all.set(data.subarray(0, bytes - at), at);
  return all;
}

const pixelsOf = (size) => size[0] * size[1];

/** By argument index: a scalar's value, the bytes of a buffer or of local memory, or an image's size. */
function changed(args, changes) {
  return args.map((argument, index) => {
    const change = changes[index];
    if (change === undefined) return argument;
    const { kind, data } = argument;
    if (kind === "local") return { ...argument, bytes: change };
    if (kind === "buffer") return { ...argument, data: repeated(data, change) };
    if (kind === "scalar")
      return { ...argument, data: new Uint8Array(Int32Array.of(change, 0).buffer, 0, data.length) };
    const bytes = (data.length / pixelsOf(argument.size)) * pixelsOf(change);
    return { ...argument, size: change, data: repeated(data, bytes) };
  });
}

/**
 * `enlarge` takes the small launch, and gives what to change in it for 1 in `parts` of the large launch's work. At
 * `longer` times that work, a launch takes about as long as `physics`.
 */
export function largeLaunches(corpus, captures) {
  const [width, height] = [1280, 1024];
  const captured = (name, path, longer, enlarge) => ({ name, folder: join(captures, path), longer, enlarge });
  const physics = ({ args }, parts) => ({
    global: [65536 / parts],
    args: changed(args, { 0: 256 * args[0].data.length, 1: 256 * args[1].data.length, 9: 65536 }),
  });
  const frame = (parts) => [width, height / parts];
  return [
    { name: "physics", folder: join(corpus, "bugs", "physics"), longer: 1, enlarge: physics },
    captured("FFmpeg convolution", "ffmpeg/0006-convolution_global", 12, ({ args }, parts) => ({
      global: frame(parts),
      args: changed(args, { 0: frame(parts), 1: frame(parts) }),
    })),
    captured("darktable sharpen", "darktable/0007-sharpen_hblur", 8, ({ args }, parts) => ({
      global: frame(parts),
      local: [128, 1],
      args: changed(args, { 0: frame(parts), 1: frame(parts), 4: width, 5: height / parts, 6: 128, 7: 4 * (128 + 10) }),
    })),
    captured("OpenCV erode", "opencv/0010-morph", 32, ({ args }, parts) => {
      const [rows, bytes] = [height / parts, (width * height) / parts];
      return {
        global: frame(parts),
        args: changed(args, { 0: bytes, 1: width, 3: bytes, 4: width, 8: width, 9: rows, 10: width, 11: rows }),
      };
    }),
    captured("CLBlast GEMM", "clblast/0007-XgemmDirectTN", 16, ({ args }, parts) => {
      const [m, n, k] = [64, 512 / parts, 64];
      const sizes = { 5: 4 * m * k, 7: k, 8: 4 * k * n, 10: n, 11: 4 * m * n, 13: n };
      return { global: [m, n], args: changed(args, { 0: m, 1: n, 2: k, ...sizes }) };
    }),
    captured("PyOpenCL Philox", "pyopencl/0012-rng_gen_philox4x32_uniform", 16, ({ args, options }, parts) => ({
      // Oclgrind cannot run what clang leaves when it inlines a function with a `noalias` parameter.
      options: `${options} -Dalways_inline=`,
      global: [65536 / parts],
      args: changed(args, { 5: 2 ** 22 / parts, 6: 2 ** 20 / parts }),
    })),
  ];
}

/** The small launch, and what gives 1 in `parts` of the large one. With `long`, that is `longer` times as large. */
export async function loadLaunch({ folder, longer, enlarge }, long) {
  const small = await loadCase(join(folder, "case.json"));
  const largeIn = (parts) => {
    const large = { ...small, ...enlarge(small, long ? parts / longer : parts) };
    // V8 holds the quotient by a fraction as a double, which would make all ids doubles. Those of a case file are integers.
    return { ...large, global: large.global.map(Math.trunc) };
  };
  return { small, largeIn };
}
