// repro.mjs
import { BACKENDS } from "../../../../device/webgpu/drivers.js";
import { readOptions } from "../../../../device/webgpu/options.js";
import type { ReproducerSpec } from "../../../../report/reproducer-spec.js";
import { backendOf, partsOf } from "../sides.js";
import { comment, literal, template } from "./javascript.js";
import { runnerFor } from "./runner.js";
import { testData } from "./test-data.js";

export const COMMANDS = {
  node: "npm install webgpu && node repro.mjs",
  deno: "deno run --allow-all --unstable-webgpu repro.mjs",
};
const SHOWN_VALUES = 16;

export function reproScript(spec: ReproducerSpec): string {
  const { launch, title, env, side } = spec;
  const backend = backendOf(partsOf({ device: side })?.driver ?? "");
  const flags = [
    ...readOptions(launch.options).flags,
    ...(backend === "vulkan" ? [] : [`backend=${BACKENDS[backend].dawn}`]),
  ];
  const header = [
    title,
    "",
    `Dawn:  ${COMMANDS.node} [FLAG...]`,
    `wgpu:  ${COMMANDS.deno}`,
    "",
    "VK_DRIVER_FILES chooses a Vulkan driver. A flag such as backend=opengles, or DENO_WEBGPU_BACKEND, chooses a back end.",
    ...Object.entries(env).map(([name, value]) => `Set ${name}=${value} first.`),
    "Exit status: 1 if the bug shows, 0 if it does not, and 2 if the test could not run.",
  ];
  return `${header.map(comment).join("\n")}
import process from "node:process";

${testData(spec, template(launch.source))}
${runnerFor(launch)}
async function main() {
  const flags = process.argv.length > 2 ? process.argv.slice(2).filter(Boolean) : ${literal(flags)};
  let gpu = globalThis.navigator?.gpu;
  if (!gpu && !globalThis.Deno) {
    const dawn = await import("webgpu");
    Object.assign(globalThis, dawn.globals);
    // Dawn crashes if this is collected.
    gpu = globalThis.dawnInstance = dawn.create(flags);
  }
  const featureLevel = flags.some((flag) => /^backend=(opengl|d3d11)/.test(flag)) ? "compatibility" : undefined;
  return run(gpu, { featureLevel }, (adapter) => console.log(\`Adapter: \${adapter}\`));
}

const { status, summary, log, values = [] } = await main().catch((error) => ({ status: CANNOT_RUN, summary: String(error) }));
if (log) console.log(log);
for (const { element, expected, actual } of status === BUG ? values.slice(0, ${SHOWN_VALUES}) : [])
  console.log(\`\${element} is \${actual}, and should be \${expected}\`);
console.log(\`\${["PASS", "FAIL", "CANNOT RUN"][status]}: \${summary}\`);
process.exit(status);
`;
}
