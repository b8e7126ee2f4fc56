// Opens what is installed, to say what works.
import pLimit from "p-limit";
import { InputError } from "../../errors.js";
import type { DeviceInfo } from "../device.js";
import type { Diagnostic } from "../diagnostic.js";
import { installedCompilers } from "./compilers.js";
import { chooseSide, listSides } from "./discovery.js";
import { INSTALL_COMPILER } from "./install-hints.js";
import { COMPILER_NAMES, withWords } from "./names.js";

/** Each needs a core, and a browser much memory. */
const AT_ONCE = 4;

/** Every side that opens. */
export async function describeSides(): Promise<DeviceInfo[]> {
  const probes = await pLimit(AT_ONCE).map(listSides(), ({ name, ...parts }) => probe(name, parts));
  return probes.flatMap((found) => (found instanceof InputError ? [] : found));
}

/** One line for each compiler, on its best driver. None is an error: WGSL is optional. */
export async function diagnoseCompilers(): Promise<Diagnostic[]> {
  const compilers = withWords(installedCompilers(process.env));
  const absent = COMPILER_NAMES.filter((name) => !compilers.some((compiler) => compiler.name === name));
  const probes = await pLimit(AT_ONCE).map(compilers, ({ word }) => probe(word, { compiler: word }));
  const diagnostics = probes.map(diagnosticFor);
  if (absent.length === 0) return diagnostics;
  const message = `For WGSL shaders only: ${absent.join(", ")} ${absent.length > 1 ? "are" : "is"} not installed.`;
  const remedy = absent.map((name) => INSTALL_COMPILER[name]).join("\n");
  return [...diagnostics, { level: "warning", subject: "webgpu", message, remedy }];
}

function diagnosticFor(found: DeviceInfo | InputError): Diagnostic {
  if (found instanceof InputError)
    return { level: "warning", subject: "webgpu", message: found.message.split("\n")[0] };
  const { name, platform, device, driverVersion } = found;
  return { level: "ok", subject: "webgpu", message: `${name}: ${platform} on ${device} (${driverVersion})` };
}

async function probe(name: string, parts: { compiler: string; driver?: string }): Promise<DeviceInfo | InputError> {
  try {
    const { info, worker } = await chooseSide(name, parts, {});
    await worker.stop();
    return info;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
