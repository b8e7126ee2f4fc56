import { InputError } from "../../errors.js";
import type { Device } from "../device.js";

/** Room for a macro's text, on average. */
const VALUE_BYTES = 512;
/** These depend on the place of use, or are operators that cannot stand alone. */
const NOT_PROBED =
  /^(defined|_Pragma|__(FILE|LINE|COUNTER|VA_ARGS|VA_OPT|FILE_NAME)__|__(has|is)_\w+|__building_module)$/;

/**
 * Those of `names` that the device's compiler defines under the build options, each with its expanded text. OpenCL has
 * no query for this, so a kernel copies the texts into a buffer. A function-like macro shows as its own name.
 */
export async function probeMacros(
  device: Device,
  names: Iterable<string>,
  options: string,
): Promise<Map<string, string>> {
  const probed = [...new Set(names)].filter((name) => /^[A-Za-z_]\w*$/.test(name) && !NOT_PROBED.test(name));
  if (probed.length === 0) return new Map();
  const text = new Int32Array((probed.length + 8) * VALUE_BYTES);
  const outcome = await device.run({
    source: probeSource(probed, text.length),
    file: "probe.cl",
    kernel: "clshrink_probe",
    options,
    global: [1],
    args: [{ kind: "buffer", type: "int", data: new Uint8Array(text.buffer) }],
  });
  if (outcome.status !== "ok") {
    const cause = outcome.status === "refused" ? `${outcome.error}\n${outcome.log}` : `a ${outcome.status}`;
    throw new InputError(
      `${device.name} cannot run even a trivial kernel with the options "${options}". ` +
        `Check the options, and run "clshrink doctor". It ended with ${cause}`,
    );
  }
  const printed = Buffer.from(outcome.buffers[0].filter((_, at) => at % text.BYTES_PER_ELEMENT === 0)).toString();
  return new Map([...printed.matchAll(/^(\w+) \((.*)\)$/gm)].map(([, name, value]) => [name, value.trim()]));
}

/**
 * Every name of its own starts with `clshrink_`, so that no `-D` can touch it. It is OpenCL C 1.0, which has neither
 * variadic macros nor stores of single bytes. The parentheses keep a text with commas in one argument.
 */
function probeSource(names: readonly string[], capacity: number): string {
  const lines = names.map((name) => `#ifdef ${name}\n"${name} " clshrink_expand((${name})) "\\n"\n#endif`);
  return `#define clshrink_quote(clshrink_value) #clshrink_value
#define clshrink_expand(clshrink_value) clshrink_quote(clshrink_value)
__constant char clshrink_text[] = ""
${lines.join("\n")}
;
__kernel void clshrink_probe(__global int *clshrink_out) {
  for (int clshrink_at = 0; clshrink_at < ${capacity} && clshrink_text[clshrink_at]; clshrink_at++)
    clshrink_out[clshrink_at] = clshrink_text[clshrink_at];
}
`;
}
