import { posix } from "node:path";
import {
  joinOptions,
  preprocessorOptions,
  splitOptions,
  withoutPreprocessorOptions,
} from "../../case/build-options.js";
import type { Launch } from "../../case/case.js";
import { isShader, sourceNameOf } from "../../case/source-name.js";
import type { Frontend } from "../../ir/frontend.js";
import type { ParsedLaunch } from "../../oracle/verdict-types.js";
import type { TestCase } from "../evaluation-types.js";

const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]/gm;
const PRAGMA_ONCE = /^[ \t]*#[ \t]*pragma[ \t]+once\b/m;

/** The self-contained forms of a source, from the one that reduces best to the user's text. `note` is for the user. */
export function* initialTestCases(
  original: Launch,
  frontend: Frontend,
  parsed?: ParsedLaunch,
): Generator<TestCase & { readonly note?: string }> {
  const { kernel, global, local, offset, args, earlier } = original;
  const common = {
    file: sourceNameOf(original.file),
    kernel,
    global,
    local,
    offset,
    args,
    ...(earlier && { earlier }),
  };
  // No preprocessor takes up the values of override constants.
  const options = isShader(original.file) ? original.options : withoutPreprocessorOptions(original.options);
  if (parsed) {
    const { program } = parsed.analysis;
    yield { launch: { ...common, options, source: frontend.print(program) }, program };
    yield {
      launch: { ...common, options, source: parsed.text },
      note: "The bug does not show once the kernel is reformatted, so it is reduced as text.",
    };
  }
  const macros = preprocessorOptions(original.options).filter(({ flag }) => flag === "-D" || flag === "-U");
  const words = [
    ...macros.map(({ flag, value }) => flag + value),
    ...splitOptions(withoutPreprocessorOptions(options)),
  ];
  const source = parsed ? withHeaders(original, parsed.files) : original.source;
  yield {
    launch: { ...common, options: joinOptions(words), source },
    note: "The bug does not show once the kernel is preprocessed, so the original is reduced as text.",
  };
}

/** The source with each header in the place of its `#include`, and nothing else changed. */
function withHeaders({ file, source, options }: Launch, files: ReadonlyMap<string, string>): string {
  const once = new Set<string>();
  const expand = (name: string, text: string, open: readonly string[]): string => {
    if (open.includes(name) || once.has(name)) return "";
    if (PRAGMA_ONCE.test(text)) once.add(name);
    return text
      .replace(PRAGMA_ONCE, "")
      .replace(INCLUDE, (line, written: string) => include(line, written, [...open, name]));
  };
  const include = (line: string, written: string, open: readonly string[]): string => {
    const wanted = posix.normalize(written.replaceAll("\\", "/"));
    const beside = posix.join(posix.dirname(open.at(-1) ?? file), wanted);
    const name = files.has(beside) ? beside : [...files.keys()].find((known) => `/${known}`.endsWith(`/${wanted}`));
    return name === undefined ? line : `${expand(name, files.get(name) ?? "", open)}\n`;
  };
  const forced = preprocessorOptions(options).filter(({ flag }) => flag === "-include");
  return forced.map(({ value }) => include("", value, [])).join("") + expand(file, source, []);
}
