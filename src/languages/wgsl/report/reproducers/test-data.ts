// The case, as the constant `test` of both reproducers.
import { withPlan } from "../../../../device/webgpu/plan.js";
import type { BufferCheck, KernelParameter, ReproducerSpec } from "../../../../report/reproducer-spec.js";
import { featuresOf, languageExtensionsOf } from "../../extensions.js";
import { frontend } from "../../frontend.js";
import { ARRAY_TYPES, literal, numberList, typedArray } from "./javascript.js";

function checkOf({ expected, stride, lanes, allowance }: BufferCheck, { type }: KernelParameter) {
  return {
    expected: typedArray(expected, type),
    stride: type?.kind === "record" && type.whole ? undefined : stride,
    scalars: lanes.map(({ offset, element, path }) => [offset, ARRAY_TYPES[element], path]),
    allowance: allowance && numberList(allowance),
  };
}

/** `code` is the JavaScript that gives the shader. */
export function testData(spec: ReproducerSpec, code: string): string {
  const { launch, parameters, checks } = spec;
  const { constants, dispatches } = withPlan(launch).plan;
  const [{ entryPoint, workgroups, resources }] = dispatches;
  const entries = resources.map((resource, index) => {
    const [argument, parameter] = [launch.args[index], parameters[index]];
    const check = checks.find((one) => one.argument === index);
    const more = {
      data: "data" in argument ? typedArray(argument.data, parameter.type) : undefined,
      ...(check && checkOf(check, parameter)),
    };
    const lines = Object.entries(more).flatMap(([key, value]) =>
      value === undefined ? [] : `${key}: ${literal(value)}`,
    );
    return `  {\n    ${[literal({ name: parameter.name, ...resource }).slice(2, -2), ...lines].join(",\n    ")},\n  },\n`;
  });
  const analysis = frontend.analyse(frontend.read(launch).program, frontend.dialectOf(launch.options));
  const needs = { features: featuresOf(analysis), languageFeatures: languageExtensionsOf(analysis) };
  const isValid = !analysis.problems.some(({ severity }) => severity === "error");
  const { symptom, hangSeconds: seconds, signedZeros } = spec;
  const settings = {
    entryPoint,
    constants,
    workgroups,
    ...needs,
    isValid,
    symptom: symptom.kind,
    seconds,
    signedZeros,
  };
  return `const test = {
  code: ${code},
${Object.entries(settings)
  .map(([key, value]) => `  ${key}: ${literal(value)},\n`)
  .join("")}};

// An element has \`stride\` bytes, and \`scalars\` are its offsets, types and names. Each may be off by its \`allowance\`.
const resources = [
${entries.join("")}];
`;
}
