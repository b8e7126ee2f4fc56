// report.html: one page that needs no other file and runs no script. It shows the original, so it is for the user alone.

import { plural } from "../case/message-text.js";
import { countTokens } from "../ir/tokens.js";
import type { Place } from "../ir/tree.js";
import { type DocumentBlock, toHtml } from "./document.js";
import { escapeHtml } from "./escape.js";
import type { ReportFacts } from "./facts.js";
import { htmlPage } from "./html-page.js";
import type { StandaloneCase } from "./standalone.js";

/** Stretches of more lines than this with no highlight are folded. */
const FOLD = { lines: 12, context: 3 };

const STYLE = `
.panes { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 1.5rem; align-items: start; }
.panes > * { min-width: 0; }
.result { position: sticky; top: 0; }
.source { margin-bottom: 1rem; }
.line { display: block; white-space: pre; min-width: max-content; color: inherit; }
.line::before { content: attr(data-line); display: inline-block; width: 3.2em; margin-right: 1em; text-align: right; color: #6e7781; }
mark.line { background: #fff1a8; }
summary { color: #57606a; background: #e7f0fa; padding-left: 1em; cursor: pointer; }
`;

export function reportPage(
  facts: ReportFacts,
  blocks: readonly DocumentBlock[],
  plot?: string,
  patch?: string,
): string {
  const { spec, standalone, files: original, surviving } = facts;
  const [summary, ...rest] = blocks;
  const body = `${toHtml([summary])}
${original ? panes(original, surviving, standalone) : ""}
${plot ? `<h2>The reduction</h2>\n${plot}` : ""}
${patch ? toHtml([{ heading: "workaround.patch" }, { listing: patch }]) : ""}
${toHtml(rest)}`;
  return htmlPage(spec.title, body, STYLE);
}

function panes(
  original: ReadonlyMap<string, string>,
  surviving: readonly Place[],
  { source: reduced, file }: StandaloneCase,
): string {
  const files = [...original].map(([name, text]) => {
    const highlighted = new Set(surviving.filter((place) => place.file === name).map(({ line }) => line));
    return `<h3>${escapeHtml(name)}</h3><div class="source">${folded(text, highlighted)}</div>`;
  });
  return `<div class="panes">
<section class="original"><h2>Original, with the surviving lines highlighted</h2>
${files.join("\n")}
</section>
<section class="result"><h2>Result: ${plural(countTokens(reduced), "token")}</h2>
<h3>${file}</h3><div class="source">${linesOf(reduced, new Set()).join("")}</div>
</section>
</div>`;
}

function linesOf(text: string, highlighted: ReadonlySet<number>): string[] {
  const lines = text.replace(/\s+$/, "").split(/\r\n?|\n/);
  return lines.map((line, index) => {
    const tag = highlighted.has(index + 1) ? "mark" : "span";
    return `<${tag} class="line" data-line="${index + 1}">${escapeHtml(line)}</${tag}>`;
  });
}

function folded(text: string, highlighted: ReadonlySet<number>): string {
  const lines = linesOf(text, highlighted);
  const sorted = [...highlighted].filter((line) => line <= lines.length).sort((a, b) => a - b);
  const parts: string[] = [];
  let shown = 0;
  for (const [index, line] of [...sorted, undefined].entries()) {
    const start = index === 0 ? 0 : sorted[index - 1] + FOLD.context;
    const end = line === undefined ? lines.length : line - 1 - FOLD.context;
    if (end - start <= FOLD.lines) continue;
    const hidden = lines.slice(start, end).join("");
    parts.push(
      lines.slice(shown, start).join(""),
      `<details><summary>${end - start} lines</summary>${hidden}</details>`,
    );
    shown = end;
  }
  return parts.join("") + lines.slice(shown).join("");
}
