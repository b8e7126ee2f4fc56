import { initCase } from "../../index.js";
import type { Command } from "../command.js";
import { EXIT } from "../exit.js";
import { LAUNCH_OPTIONS, type LaunchFlags, loadOptionsOf, option, SEED } from "../options.js";
import { printable } from "../terminal.js";

export const initCommand: Command<LaunchFlags & { readonly output?: string }> = {
  name: "init",
  summary: "write a case file for a kernel or a shader, with seeded data",
  operand: ["<source>", "a .cl or .wgsl file"],
  options: [
    option("-o, --output <path>", "the case file or its folder (default: case.json beside the kernel)"),
    SEED,
    ...LAUNCH_OPTIONS,
  ],
  examples: [
    "kernel.cl",
    "blur.cl --kernel blur_x --global 64,64 --local 8,8 -DRADIUS=3",
    "shader.wgsl --workgroups 8,8",
  ],
  async action([path], flags, { terminal }) {
    const written = await initCase(path, { ...loadOptionsOf(flags), output: flags.output });
    await terminal.answer({ case: written }, [
      `Wrote ${printable(written)}. Edit its sizes and data, and then give it to "clshrink check".`,
    ]);
    return EXIT.done;
  },
};
