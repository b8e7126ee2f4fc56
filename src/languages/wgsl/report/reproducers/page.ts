// repro.html
import { withoutPreprocessorOptions } from "../../../../case/build-options.js";
import { code, type DocumentBlock, toHtml } from "../../../../report/document.js";
import { escapeHtml } from "../../../../report/escape.js";
import { htmlPage } from "../../../../report/html-page.js";
import type { ReproducerSpec } from "../../../../report/reproducer-spec.js";
import { describeDispatch } from "../describe.js";
import { compilerOf, partsOf } from "../sides.js";
import { runnerFor } from "./runner.js";
import { testData } from "./test-data.js";

const SHOWN_VALUES = 32;
const BROWSERS = { Tint: "Chrome and Edge", naga: "Firefox" };

const STYLE = `
body { max-width: 64rem; }
#verdict { font-size: 1.1rem; font-weight: 600; padding: .75rem 1rem; border-radius: 6px; background: #eaeef2; max-width: none; }
[data-status="0"] #verdict { background: #dafbe1; color: #116329; }
[data-status="1"] #verdict { background: #ffebe9; color: #b3261e; }
[data-status="2"] #verdict { background: #fff8c5; }
#log { white-space: pre-wrap; }
`;

const SHOW = `const byId = (id) => document.getElementById(id);
const showAdapter = (adapter) => { byId("adapter").textContent = adapter; };
byId("browser").textContent = navigator.userAgent;
const { status, summary, log, values = [] } = await run(navigator.gpu, {}, showAdapter)
  .catch((error) => ({ status: CANNOT_RUN, summary: String(error) }));
byId("verdict").textContent = \`\${["The bug does not show here.", "The bug shows.", "The test cannot run here."][status]} \${summary}\`;
Object.assign(byId("log"), { textContent: log ?? "", hidden: !log });
for (const { element, expected, actual, isRight } of values.slice(0, ${SHOWN_VALUES})) {
  const row = byId("values").insertRow();
  for (const [tag, textContent] of [["code", element], ["span", expected], [isRight ? "span" : "strong", actual]])
    row.insertCell().append(Object.assign(document.createElement(tag), { textContent }));
}
byId("values").hidden = values.length === 0;
document.body.dataset.status = status;
`;

function asReported({ title, side, differences, launch }: ReproducerSpec): DocumentBlock[] {
  const parts = partsOf({ device: side });
  const compiler = parts && compilerOf(parts);
  const flags = withoutPreprocessorOptions(launch.options);
  const rows = differences.map(({ name, path, expected, actual }) => [code(name + path), expected, { strong: actual }]);
  const paragraph = [
    `${title}. `,
    compiler ? `The WGSL compiler is ${compiler}, as in ${BROWSERS[compiler]}. ` : "",
    flags ? ["It had the flags ", code(flags), ", which a page cannot set."] : "",
  ];
  return [
    { heading: "As reported" },
    { paragraph },
    ...(rows.length > 0 ? [{ table: [["Element", "Expected", "Actual"], ...rows] }] : []),
  ];
}

export function reproPage(spec: ReproducerSpec): string {
  const body = `<p id="verdict" role="status">Running. If this stays, the shader has stopped the page, or scripts are off.</p>
<pre id="log" hidden></pre>
<table id="values" hidden><tr><th>Element</th><th>Expected</th><th>Actual</th></tr></table>
<ul><li>Adapter: <span id="adapter">none</span></li><li>Browser: <span id="browser"></span></li></ul>
<h2>Shader</h2>
<pre><code id="shader">${escapeHtml(spec.launch.source)}</code></pre>
${toHtml([{ heading: "Dispatch" }, ...describeDispatch(spec), ...asReported(spec)])}`;
  const data = testData(spec, 'document.getElementById("shader").textContent');
  return htmlPage(spec.title, body, STYLE, `${data}\n${runnerFor(spec.launch)}\n${SHOW}`);
}
