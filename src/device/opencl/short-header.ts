// PoCL parses clang's header of some 14,000 built-ins twice for each build, which is most of the time of a small one.
// A declaration that nothing uses gives no code, so a source can bring along just those that it names.
import { dirname, join } from "node:path";
import type { Launch } from "../../case/case.js";
import { readIfFile } from "../../case/files.js";
import { decodeText } from "../../text.js";
import type { DeviceInfo } from "../device.js";
import { needsHeaders } from "./headers.js";

const HEADER = "share/pocl/include/opencl-c.h";
const GUARD = "_OPENCL_H_";

const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//g;
const DIRECTIVE_OR_DECLARATION = /#(?:\\\n|.)*|\w[^;#]*;/g;
/** The driver has loaded these files, and has set its extensions since. */
const DONE_BY_DRIVER = /^#\s*(include|pragma)\b/;
const FUNCTION_NAME = /\b(?!__attribute__)(\w+)\s*\(/;

/** A line that always stays, or the declaration of the function `name`. */
interface HeaderPart {
  readonly text: string;
  readonly name?: string;
}

/** For a PoCL whose header is found: what gives a launch that builds faster, and to the same code. */
export function shortHeaderFor({ libraries }: DeviceInfo): ((launch: Launch) => Launch) | undefined {
  const library = libraries.find((path) => /libpocl\.so/.test(path));
  const header = library === undefined ? undefined : readAbove(dirname(library));
  if (!header) return undefined;
  let parts: readonly HeaderPart[] | undefined;
  return (launch) => {
    if (needsHeaders(launch)) return launch;
    parts ??= partsOf(decodeText(header));
    const words = new Set(`${launch.source} ${launch.options}`.match(/\w+/g));
    const kept = parts.filter(({ name }) => name === undefined || words.has(name)).map(({ text }) => text);
    const source = [`#undef ${GUARD}`, ...kept, "#line 1", launch.source].join("\n");
    return { ...launch, source, options: `${launch.options} -D${GUARD}` };
  };
}

function readAbove(folder: string): Uint8Array | undefined {
  return readIfFile(join(folder, HEADER)) ?? (folder === dirname(folder) ? undefined : readAbove(dirname(folder)));
}

function partsOf(header: string): HeaderPart[] {
  const texts = header.replace(COMMENT, "").match(DIRECTIVE_OR_DECLARATION) ?? [];
  return texts
    .filter((text) => !DONE_BY_DRIVER.test(text))
    .map((text) => ({ text, name: text.startsWith("#") ? undefined : FUNCTION_NAME.exec(text)?.[1] }));
}
