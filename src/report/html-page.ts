import { escapeHtml } from "./escape.js";

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; max-width: 88rem; margin: 2rem auto; padding: 0 1.5rem; }
h1 { font-size: 1.5rem; line-height: 1.25; }
h2 { font-size: 1.15rem; margin-top: 2rem; padding-bottom: .2rem; border-bottom: 1px solid #d8dee4; }
h3 { font: 600 13px ui-monospace, monospace; margin: 0; padding: .4rem .75rem; background: #eaeef2; }
p, ul { max-width: 60rem; }
code, .source { font: 13px/1.45 ui-monospace, "DejaVu Sans Mono", Consolas, monospace; tab-size: 4; }
:not(pre) > code { background: #eff1f3; padding: .1em .3em; border-radius: 4px; }
pre, .source { background: #f6f8fa; overflow: auto; }
pre { padding: .75rem; }
table { border-collapse: collapse; }
th, td { border: 1px solid #d8dee4; padding: .3rem .7rem; text-align: left; vertical-align: top; }
td strong { color: #b3261e; }
svg { max-width: 100%; height: auto; }
`;

/** A page that loads no other file, and runs no script but its own. */
export function htmlPage(title: string, body: string, ownStyle: string, script?: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:${script ? "; script-src 'unsafe-inline'" : ""}">
<title>${escapeHtml(title)}</title>
<style>${STYLE}${ownStyle}</style>
</head>
<body>
<h1>${escapeHtml(title)}</h1>
${body}${script ? `\n<script type="module">\n${script}</script>` : ""}
</body>
</html>
`;
}
