// What a source file's name says about its case.

/** Whether the file holds WGSL. Its case has bindings and workgroup counts, in place of parameters and sizes. */
export function isShader(file: string): boolean {
  return /\.wgsl$/i.test(file);
}

/** The name under which a result keeps a source of this file's language. */
export function sourceNameOf(file: string): string {
  return isShader(file) ? "shader.wgsl" : "kernel.cl";
}

const KERNEL_TERMS = {
  kernel: "kernel",
  launch: "launch",
  group: "work-group",
  item: "work-item",
  driver: "driver",
} as const;
/** Either of a side's two layers may be at fault, so together they are not called a driver. */
const SHADER_TERMS = {
  kernel: "shader",
  launch: "dispatch",
  group: "workgroup",
  item: "invocation",
  driver: "implementation",
} as const;

/** The words that the file's language has for these. */
export function termsOf(file: string): typeof KERNEL_TERMS | typeof SHADER_TERMS {
  return isShader(file) ? SHADER_TERMS : KERNEL_TERMS;
}
