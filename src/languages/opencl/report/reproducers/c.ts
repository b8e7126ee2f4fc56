// repro.c: the case as one file of C99.
import type { Argument, ImageArgument } from "../../../../case/case.js";
import { extentsOf, imageTypeOf, regionOf } from "../../../../case/images.js";
import { ORDERS } from "../../../../case/pixels.js";
import { SCALARS } from "../../../../ir/types.js";
import type { BufferCheck, ReproducerSpec } from "../../../../report/reproducer-spec.js";
import { type CData, cData, cLines } from "./c-data.js";
import { BASICS, COMPARE, CRASH, HANG, HEADERS, PRINTF, RESET, UNPACK, VERSION_1_2, VERSION_2_0 } from "./c-support.js";
import {
  arraysOf,
  devicesWanted,
  earlierOf,
  firstComment,
  inOrderOfCreation,
  splitEnvironment,
  suffixOf,
  svmPointerOf,
  wrap,
} from "./common.js";
import { cString } from "./escape.js";

const KINDS = { signed: "i", unsigned: "u", float: "f" };
/** OpenCL 1.2's headers name no later channel order. */
const LAST_NAMED_ORDER = 0x10b9;
const BUILD = {
  linux: "cc repro.c -lOpenCL -o repro",
  darwin: "cc repro.c -framework OpenCL -o repro",
  win32: 'gcc repro.c -I "%OPENCL_SDK%\\include" %SystemRoot%\\System32\\OpenCL.dll -o repro',
};
const USAGE = [
  `Linux:   ${BUILD.linux}`,
  `macOS:   ${BUILD.darwin}`,
  `MinGW:   ${BUILD.win32}`,
  'MSVC:    cl repro.c /I "%OPENCL_SDK%\\include" /link /LIBPATH:"%OPENCL_SDK%\\lib" OpenCL.lib',
  "Run:     ./repro [DEVICE [BUILD_OPTIONS]]",
];

/** Builds and runs repro.c. */
export function commandOn(platform: NodeJS.Platform): string {
  return platform === "win32"
    ? `${BUILD.win32} && repro`
    : `${platform === "darwin" ? BUILD.darwin : BUILD.linux} && ./repro`;
}

export function reproC(spec: ReproducerSpec): string {
  const { launch, symptom, checks, printed } = spec;
  const data = arraysOf(spec).map(({ name, data, type }) => cData(name, data, type));
  const usesSvm = [spec, ...earlierOf(spec)].some((one) => one.launch.args.some((_, at) => svmPointerOf(one, at)));
  const parts = [
    ["/*", ...firstComment(spec, USAGE).map((line) => ` * ${line}`.trimEnd()), " */"].join("\n"),
    `${usesSvm ? VERSION_2_0 : VERSION_1_2}\n${HEADERS}`,
    cLines("source", launch.source),
    `static const char *options = ${cString(launch.options)};\n` +
      `static const char *devices_wanted[] = {${devicesWanted(spec).map(cString).join(", ")}};`,
    data.map((array) => array.definition).join("\n"),
    printed && `${cLines("printed", printed.text)}\nstatic const double printed_tolerance = ${printed.tolerance};`,
    checks.length > 0 && `static const int signed_zeros = ${Number(spec.signedZeros)};`,
    BASICS,
    data.some((array) => array.unpack) && UNPACK,
    checks.length > 0 && COMPARE,
    printed && PRINTF,
    symptom.kind === "crash" && CRASH,
    symptom.kind === "hang" && HANG,
    symptom.kind === "hang" && symptom.stage === "run" && RESET,
    mainFunction(spec, data),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function mainFunction(spec: ReproducerSpec, data: readonly CData[]): string {
  const { symptom, checks, printed, hangSeconds } = spec;
  const paragraphs = [
    [
      "setvbuf(stdout, NULL, _IONBF, 0);",
      printed && "prepare_capture();",
      ...splitEnvironment(spec).set.map(([name, value]) => `setenv(${cString(name)}, ${cString(value)}, 0);`),
      ...data.map((array) => array.unpack),
      symptom.kind === "crash" && "watch_for_crash();",
      symptom.kind === "hang" && symptom.stage === "build" && `watch_for_hang(${hangSeconds});`,
    ],
    openDevice(),
    build(spec),
    [
      'puts("Running");',
      symptom.kind === "hang" && symptom.stage === "run" && `watch_for_hang(${hangSeconds});`,
      printed && "start_capture();",
    ],
    ...earlierOf(spec).map((one, index) => {
      const ownKernel = one.launch.kernel === spec.launch.kernel ? [] : createKernel(one);
      return [`{ /* Launch ${index + 1} */`, ...[...ownKernel, ...launchLines(one)].map((line) => `  ${line}`), "}"];
    }),
    launchLines(spec),
    [
      "size_t wrong = 0;",
      printed && `wrong += compare_text(printed, COUNT(printed), text, ${Number(printed.sharesLines)});`,
      ...checks.flatMap((check) => compare(spec, check)),
      'finish(wrong ? BUG : RIGHT, wrong ? "FAIL: the results are wrong" : "PASS");',
    ],
  ];
  const body = paragraphs.map((lines) => lines.flatMap((line) => (line ? [`  ${line}\n`] : [])).join(""));
  return `int main(int argc, char **argv) {\n${body.filter(Boolean).join("\n")}}`;
}

/** A call that gives a handle and leaves a code in `error`. */
function create(declaration: string, call: string, args: string, status = "CANNOT_RUN"): string[] {
  return [`${declaration} = ${call}(${args}, &error);`, `check(error, "${call}", ${status});`];
}

function invoke(call: string, args: string, status = "CANNOT_RUN"): string {
  return `check(${call}(${args}), "${call}", ${status});`;
}

function openDevice(): string[] {
  return [
    "cl_device_id device = NULL;",
    "if (argc > 1 && *argv[1]) device = find_device(argv[1]);",
    "else for (size_t i = 0; !device && i < COUNT(devices_wanted); i++) device = find_device(devices_wanted[i]);",
    'if (!device) finish(CANNOT_RUN, "The test could not run.");',
    "cl_int error;",
    ...create("cl_context context", "clCreateContext", "NULL, 1, &device, NULL, NULL"),
    ...create("cl_command_queue queue", "clCreateCommandQueue", "context, device, 0"),
  ];
}

/** What an error from the driver means. */
function refusalStatus({ symptom }: ReproducerSpec): string {
  return symptom.kind === "refusal" ? "BUG" : "CANNOT_RUN";
}

function build(spec: ReproducerSpec): string[] {
  return [
    "if (argc > 2) options = argv[2];",
    'printf("Building with \\"%s\\"\\n", options);',
    ...create("cl_program program", "clCreateProgramWithSource", "context, COUNT(source), source, NULL"),
    "error = clBuildProgram(program, 1, &device, options, NULL, NULL);",
    "if (error) print_build_log(program, device);",
    `check(error, "clBuildProgram", ${refusalStatus(spec)});`,
    ...createKernel(spec),
  ];
}

function createKernel(spec: ReproducerSpec): string[] {
  return create("cl_kernel kernel", "clCreateKernel", `program, ${cString(spec.launch.kernel)}`, refusalStatus(spec));
}

function setShared(spec: ReproducerSpec, index: number, { of, offset }: { of: number; offset: number }): string[] {
  const [input, memory] = ["input", "argument"].map((stem) => `${stem}_${suffixOf(spec, of)}`);
  const allocate = [
    `char *${memory} = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof ${input}, 0);`,
    `if (!${memory}) finish(CANNOT_RUN, "clSVMAlloc failed.");`,
    invoke("clEnqueueSVMMemcpy", `queue, CL_TRUE, ${memory}, ${input}, sizeof ${input}, 0, NULL, NULL`),
  ];
  const pointer = invoke("clSetKernelArgSVMPointer", `kernel, ${index}, ${memory} + ${offset}`, refusalStatus(spec));
  return [...(of === index ? allocate : []), pointer];
}

function set(spec: ReproducerSpec, argument: Argument, index: number): string[] {
  const shared = svmPointerOf(spec, index);
  if (shared) return setShared(spec, index, shared);
  const suffix = suffixOf(spec, index);
  const [input, handle] = [`input_${suffix}`, `argument_${suffix}`];
  const setTo = (value: string) => invoke("clSetKernelArg", `kernel, ${index}, ${value}`, refusalStatus(spec));
  const setHandle = setTo(`sizeof ${handle}, &${handle}`);
  const copied = "context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR";
  switch (argument.kind) {
    case "scalar":
      return [setTo(`sizeof ${input}, ${input}`)];
    case "local":
      return [setTo(`${argument.bytes}, NULL`)];
    case "null":
      return [setTo("sizeof(cl_mem), NULL")];
    case "buffer":
      return [...create(`cl_mem ${handle}`, "clCreateBuffer", `${copied}, sizeof ${input}, ${input}`), setHandle];
    case "alias": {
      const whole = spec.launch.args[argument.of];
      const parent = `argument_${suffixOf(spec, argument.of)}`;
      if ("data" in whole && whole.data.length === argument.bytes) return [setTo(`sizeof ${parent}, &${parent}`)];
      const region = `CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){${argument.offset}, ${argument.bytes}}`;
      return [...create(`cl_mem ${handle}`, "clCreateSubBuffer", `${parent}, 0, ${region}`), setHandle];
    }
    case "image":
      return [...createImage(argument, suffix), setHandle];
    case "sampler": {
      const { normalized, addressing, filter } = argument;
      const modes = `CL_${normalized}, CL_ADDRESS_${addressing}, CL_FILTER_${filter}`.toUpperCase();
      return [...create(`cl_sampler ${handle}`, "clCreateSampler", `context, ${modes}`), setHandle];
    }
  }
}

function createImage(image: ImageArgument, suffix: string): string[] {
  const { order, channel, access = "read_write" } = image;
  const code = ORDERS.get(order)?.code ?? 0;
  const orderName = code > LAST_NAMED_ORDER ? `0x${code.toString(16)} /* CL_${order} */` : `CL_${order}`;
  const type = imageTypeOf(image);
  const extents = Object.entries(extentsOf(image)).map(
    ([name, extent]) => `.image_${name === "layers" ? "array_size" : name} = ${extent}`,
  );
  const [input, handle] = [`input_${suffix}`, `cl_mem argument_${suffix}`];
  const flags = `context, CL_MEM_${access.toUpperCase()}`;
  const described = `&format_${suffix}, &shape_${suffix}`;
  const description = [
    `cl_image_format format_${suffix} = {${orderName}, CL_${channel}};`,
    `cl_image_desc shape_${suffix} = {.image_type = CL_MEM_OBJECT_IMAGE${type.toUpperCase()}, ${extents.join(", ")}};`,
  ];
  const copied = `${flags} | CL_MEM_COPY_HOST_PTR`;
  if (type !== "1d_buffer")
    return [...description, ...create(handle, "clCreateImage", `${copied}, ${described}, ${input}`)];
  return [
    ...description,
    ...create(`shape_${suffix}.buffer`, "clCreateBuffer", `${copied}, sizeof ${input}, ${input}`),
    ...create(handle, "clCreateImage", `${flags}, ${described}, NULL`),
  ];
}

function launchLines(spec: ReproducerSpec): string[] {
  const { launch, printed, symptom } = spec;
  const sizes = (["offset", "global", "local"] as const).map((name) => ({ name, values: launch[name] }));
  const declarators = sizes.flatMap(({ name, values }) => (values ? [`${name}[] = {${values.join(", ")}}`] : []));
  const args = sizes.map(({ name, values }) => (values ? name : "NULL")).join(", ");
  return [
    ...inOrderOfCreation(spec).flatMap(([index, argument]) => set(spec, argument, index)),
    `const size_t ${declarators.join(", ")};`,
    `error = clEnqueueNDRangeKernel(queue, kernel, ${launch.global.length}, ${args}, 0, NULL, NULL);`,
    "if (!error) error = clFinish(queue);",
    ...(printed ? ["char *text = end_capture();"] : []),
    ...(symptom.kind === "hang" && symptom.stage === "run" ? ["check_for_reset(error);"] : []),
    `check(error, "The launch", ${refusalStatus(spec)});`,
  ];
}

/** Reads the result over the input, which has done its job. */
function compare(spec: ReproducerSpec, { argument, stride, lanes, allowance }: BufferCheck): string[] {
  const suffix = suffixOf(spec, argument);
  const memory = spec.launch.args[argument];
  const [from, actual] = [`queue, argument_${suffix}, CL_TRUE`, `input_${suffix}`];
  const region = memory.kind === "image" && `(size_t[]){0, 0, 0}, (size_t[]){${regionOf(memory)}}`;
  const entries = lanes.map(({ offset, element, path }) => {
    return `{${offset}, ${SCALARS[element].bytes}, '${KINDS[SCALARS[element].class]}', ${cString(path)}}`;
  });
  const name = cString(spec.parameters[argument].name);
  return [
    region
      ? invoke("clEnqueueReadImage", `${from}, ${region}, 0, 0, ${actual}, 0, NULL, NULL`)
      : svmPointerOf(spec, argument)
        ? invoke("clEnqueueSVMMemcpy", `queue, CL_TRUE, ${actual}, argument_${suffix}, sizeof ${actual}, 0, NULL, NULL`)
        : invoke("clEnqueueReadBuffer", `${from}, 0, sizeof ${actual}, ${actual}, 0, NULL, NULL`),
    `static const struct lane lanes_${suffix}[] = {${wrap(entries, ", ").join(",\n    ")}};`,
    `wrong += compare(${name}, expected_${suffix}, ${actual}, sizeof ${actual}, ${stride},`,
    `                 lanes_${suffix}, COUNT(lanes_${suffix}), ${allowance ? `allowance_${suffix}` : "NULL"});`,
  ];
}
