// Tint as a judge of validity, through Dawn's null back end, which needs no driver.
import { create } from "webgpu";

export async function openTint() {
  const gpu = create(["backend=null"]);
  const adapter = await gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
  return {
    // Dawn crashes if this is collected.
    gpu,
    /** The first error, with its line. */
    async errorIn(code) {
      device.pushErrorScope("validation");
      const module = device.createShaderModule({ code });
      const error = await device.popErrorScope();
      if (!error) return undefined;
      const first = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
      return (first ? `${first.lineNum}: ${first.message}` : error.message).split("\n")[0];
    },
    close: () => device.destroy(),
  };
}
