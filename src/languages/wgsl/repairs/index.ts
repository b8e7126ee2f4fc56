import type { Launch } from "../../../case/case.js";
import type { SideModel } from "../../../oracle/side-model.js";
import type { EditableSource, LanguageRepairs, TokenEdit } from "../../../repair/language-repairs.js";
import { errorCount, KernelFiles, tryParse } from "../../../source/kernel-files.js";

/** A shader is one file with no macros, so its tokens are those of the file. */
class ShaderSource extends KernelFiles implements EditableSource {
  constructor(
    private readonly model: SideModel,
    launch: Launch,
    saved?: KernelFiles["files"],
  ) {
    super(model.read(launch), saved);
  }

  edited(edits: readonly TokenEdit[], changes: Partial<Launch> = {}): ShaderSource | undefined {
    const [file] = this.files.values();
    const textEdits = edits.flatMap(({ start, end, before, after, text }) => [
      ...(before ? [file.before(start, before)] : []),
      ...(text === undefined ? [] : [file.replace(start, text, end)]),
      ...(after ? [file.after(end - 1, after)] : []),
    ]);
    const launch = { ...this.editedLaunch(textEdits), ...changes };
    const result = tryParse(() => new ShaderSource(this.model, launch, this.editedFiles(textEdits)));
    return result && errorCount(result.parsed) <= errorCount(this.parsed) ? result : undefined;
  }
}

/** WGSL defines most of what OpenCL C's repairs mend, and has no way to forbid fusing or to ask for more accuracy. */
export const repairs: LanguageRepairs = {
  open: (model, launch) => new ShaderSource(model, launch),
  repairs: [],
  addressArguments: ({ callee, args }) => (/^texture(Load|Store)$/.test(callee) ? args.slice(1) : []),
  withPreciseFunctions: () => undefined,
  isRelaxedMath: () => false,
  floatChanges: ({ reachable }) => ({
    mayRegroup: true,
    groups: [],
    fusingFixes: [],
    optionFixes: [],
    inexact: reachable
      .filter((node) => node.kind === "Call" && node.callee.startsWith("atomic"))
      .map((node) => ({ kind: "order", node })),
  }),
};
