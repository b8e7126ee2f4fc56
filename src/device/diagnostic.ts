/** With an `error`, no kernel can run on this machine's drivers. With a `warning`, something else cannot be done. */
export interface Diagnostic {
  readonly level: "ok" | "warning" | "error";
  readonly subject: "loader" | "driver" | "device" | "compiler" | "webgpu";
  readonly message: string;
  readonly remedy?: string;
}
