// From the facts to the files.
import { zipSync } from "fflate";
import { caseFiles } from "../case/save.js";
import type { Patch } from "../source/patch.js";
import { decodeText } from "../text.js";
import { toMarkdown } from "./document.js";
import type { ReportFacts } from "./facts.js";
import type { FileContents } from "./folder.js";
import { reportPage } from "./html.js";
import { plotSizeOverTime, type SizeSample } from "./plot.js";
import { sectionsOf } from "./sections/index.js";

/** The reproducers go into the archive with report.md and the case. Nothing that shows the original does. */
export function outputsOf(facts: ReportFacts, history: readonly SizeSample[]): FileContents {
  const { standalone, spec, workaround } = facts;
  const blocks = sectionsOf(facts);
  const forVendor = new Map(facts.reproducers.map(({ name, text }) => [name, text]));
  forVendor.set("report.md", toMarkdown(spec.title, blocks));
  const archived = [...caseFiles(standalone), ...forVendor].map(([name, data]) => [name, Buffer.from(data)]);
  const series = [{ label: `smallest ${facts.context.terms.kernel} so far`, points: history }];
  const plot = history.length > 0 ? plotSizeOverTime(series) : undefined;
  const bytesOf = (patch?: Patch) => patch && Buffer.from(patch.text, patch.encoding);
  const patch = bytesOf(workaround?.patch);
  const files = new Map<string, string | Uint8Array>([
    ["repro.zip", zipSync(Object.fromEntries(archived))],
    ["report.html", reportPage(facts, blocks, plot, patch && decodeText(patch).replace(/[\0\r]/g, ""))],
  ]);
  if (plot) files.set("size.svg", plot);
  if (patch) files.set("workaround.patch", patch);
  const repairs = bytesOf(facts.repair?.repaired?.patch);
  if (repairs) files.set("repair.patch", repairs);
  // report.md comes last, so that a folder with one has the rest.
  return new Map([...files, ...forVendor]);
}
