// What a source file's name says about its case.

/** Whether the file holds WGSL. Its case has bindings and workgroup counts, in place of parameters and sizes. */
export function isShader(file: string): boolean {
  return /\.wgsl$/i.test(file);
}

/** The name under which a result keeps a source of this file's language. */
export function sourceNameOf(file: string): string {
  return isShader(file) ? "shader.wgsl" : "kernel.cl";
}
