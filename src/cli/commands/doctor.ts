import { withOldFields } from "../../deprecated.js";
import { type Diagnostic, diagnose, diagnoseWebGpu } from "../../index.js";
import type { Command } from "../command.js";
import { EXIT } from "../exit.js";
import { paint, printable } from "../terminal.js";

const COLOURS = { ok: "green", warning: "yellow", error: "red" } as const;
const MARGIN = "warning  ".length;

export const doctorCommand: Command = {
  name: "doctor",
  summary: "explain what is missing or broken: the OpenCL loader, a driver, a C compiler, or WebGPU",
  options: [],
  examples: [""],
  async action(_operands, _flags, { terminal }) {
    const [opencl, webgpu] = await Promise.all([diagnose(), diagnoseWebGpu()]);
    // Either language is enough.
    const hasWebGpu = webgpu.some(({ level }) => level === "ok");
    const diagnostics = [...opencl, ...webgpu].map(
      (one): Diagnostic => (hasWebGpu && one.level === "error" ? { ...one, level: "warning" } : one),
    );
    const ok = diagnostics.every(({ level }) => level !== "error");
    await terminal.answer(withOldFields({ ok, diagnostics }), [diagnostics.map(showDiagnostic).join("\n")]);
    return ok ? EXIT.done : EXIT.badInput;
  },
};

function showDiagnostic({ level, message, remedy }: Diagnostic): string {
  const text = printable(remedy ? `${message}\n${remedy}` : message).replaceAll("\n", `\n${" ".repeat(MARGIN)}`);
  return paint(COLOURS[level], level.padEnd(MARGIN)) + text;
}
