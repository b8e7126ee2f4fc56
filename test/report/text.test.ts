import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { code, toHtml, toMarkdown } from "../../src/report/document.js";
import { publicSide, redactor } from "../../src/report/privacy.js";
import { awkwardText } from "./text.js";

afterEach(() => vi.unstubAllEnvs());

const holds = (predicate) => fc.assert(fc.property(awkwardText, predicate), { seed: 1, numRuns: 500 });
const markdownOf = (block) => toMarkdown("T", [block]).slice("# T\n\n".length, -1);

test("a Markdown listing ends only after its text", () =>
  holds((text) => {
    const [, , inner, rest] = /^(`{3,})\n(.*?)\n\1(.*)$/s.exec(markdownOf({ listing: text }));
    expect([inner, rest]).toEqual([text.replace(/\n$/, ""), ""]);
  }));

test("code in a Markdown table stays in its cell", () =>
  holds((text) => {
    const [, cell, after] = markdownOf({ table: [[code(`a${text}a`)]] })
      .split("\n")[0]
      .split(/(?<!\\)\|/);
    const [, , inner] = /^ (`+)(?!`)(.*?)(?<!`)\1(?!`)/s.exec(cell.replaceAll("\\|", "|"));
    expect([inner, after]).toEqual([`a${text.replace(/\n+/g, " ")}a`, ""]);
  }));

test("Markdown prose starts no markup", () =>
  holds((text) => {
    const written = markdownOf({ paragraph: text });
    expect(written.replace(/\\./g, "")).not.toMatch(/[`*<[&\\\n]/);
    expect(written.replace(/\\(.)/g, "$1")).toBe(text.replace(/\s+/g, " "));
  }));

test("HTML has no tag but ours", () =>
  holds((text) => {
    const [, inner] = /^<pre><code>([^<>]*)<\/code><\/pre>$/.exec(toHtml([{ listing: text }]));
    expect(inner.replace(/&#(\d+);/g, (_, point) => String.fromCharCode(point))).toBe(text);
  }));

test("users, homes and hosts are taken out, and words that merely contain them are not", () => {
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, "/srv/ann");
  vi.stubEnv("USER", "ann");
  const side = { device: "ssh://bob@gpubox:22/nvidia", env: { LD_PRELOAD: "/srv/ann/lib/a.so" } };
  const redact = redactor([side]);
  expect(redact("ann cannot open /srv/ann/a, /home/joe/b or C:\\Users\\Joe\\c on gpubox")).toBe(
    "USER cannot open $HOME/a, $HOME/b or $HOME\\c on HOST",
  );
  expect(publicSide(side, redact)).toEqual({ device: "nvidia", env: { LD_PRELOAD: "/path/to/a.so" } });
});
