// Writes note.md, for the kernel's author, when a reduction ends in no driver bug.
import { isShader } from "../../case/source-name.js";
import { describeFix } from "../../explain/describe.js";
import type { Explanation } from "../../oracle/legal-difference-types.js";
import { code, type DocumentBlock, joined, toMarkdown, words } from "../../report/document.js";
import type { Reduction } from "../reduce-types.js";
import type { FinalVerdict } from "./derive-verdict.js";

export const NOTE_FILE = "note.md";

const OPENINGS: Partial<Record<FinalVerdict["verdict"], readonly [title: string, advice: string]>> = {
  "legal-difference": ["A legal difference", "Both results are correct, so there is nothing to send a vendor."],
  undecided: ["An undecided difference", "Nothing shows that a driver is wrong, so do not send this to a vendor."],
  "kernel-fault": ["A fault of the kernel", "The kernel is not well defined, so there is nothing to send a vendor."],
};

/** Undefined for a driver bug. */
export function authorNote(result: Reduction): string | undefined {
  const { verdict, summary, explanation, differences, notes, origin } = result;
  const opening = verdict && OPENINGS[verdict];
  if (!opening) return undefined;
  const lines = joined(origin.lines.map(({ file, line }) => code(`${file}:${line}`)));
  const [title, advice] = opening;
  const values = differences.map(({ name, path, expected, actual }) => [code(name + path), expected, actual]);
  return toMarkdown(`${title}, for the kernel's author`, [
    { paragraph: `${summary} ${advice}` },
    { heading: "The reduced kernel" },
    { listing: result.case.source, language: isShader(result.case.file) ? "wgsl" : "c" },
    ...(values.length > 0 ? [{ table: [["", ...valueHeadings(verdict)], ...values] }] : []),
    { paragraph: ["It comes from these lines: ", lines, "."] },
    ...(explanation ? [{ heading: "In your source" }, ...explanationBlocks(explanation)] : []),
    ...(notes.length > 0 ? [{ heading: "Notes" }, { list: notes }] : []),
  ]);
}

export function valueHeadings(verdict?: FinalVerdict["verdict"]): [string, string] {
  return verdict === "legal-difference" ? ["good side", "bad side"] : ["expected", "actual"];
}

export function explanationBlocks({ causes, fixes, caveat }: Explanation): DocumentBlock[] {
  return [
    ...(causes.length > 0 ? [{ list: causes.map(({ at, message }) => [code(at.file), ": ", words(message)]) }] : []),
    ...fixes.flatMap((fix): DocumentBlock[] => [
      { paragraph: ["To make the sides agree: ", words(describeFix(fix))] },
      ...(fix.patch ? [{ listing: fix.patch.text, language: "diff" }] : []),
    ]),
    ...(caveat ? [{ paragraph: caveat }] : []),
  ];
}
