import { type DeviceInfo, InputError, listDevices, listWebGpuDevices } from "../../index.js";
import type { Command } from "../command.js";
import { EXIT } from "../exit.js";
import { option } from "../options.js";
import { table } from "../show/text.js";

export const devicesCommand: Command<{ readonly webgpu?: boolean }> = {
  name: "devices",
  summary: "list the installed devices, with the short name that selects each",
  options: [option("--webgpu", "list only those for WGSL (--json otherwise lists only those for OpenCL)")],
  examples: ["", "--json", "--webgpu --json"],
  async action(_operands, { webgpu }, { terminal }) {
    const lists = [webgpu ? [] : listDevices(), webgpu || !terminal.json ? listWebGpuDevices() : []];
    const devices = (await Promise.all(lists)).flat();
    if (devices.length === 0) {
      throw new InputError(
        `No ${webgpu ? "WebGPU" : "OpenCL"} device is installed. Install a driver: "clshrink doctor" says what is missing.`,
      );
    }
    const rows = [...devices.map(rowOf), ["reference", "both", "", "clshrink's checking interpreter", ""]];
    await terminal.answer(devices, [table(["name", "language", "type", "device", "driver"], rows)]);
    return EXIT.done;
  },
};

function rowOf({ name, language, type, device, platform, driverVersion }: DeviceInfo): string[] {
  if (language === "wgsl") return [name, "WGSL", type, device, `${platform} on ${driverVersion}`];
  return [name, "OpenCL C", type, device, `${platform} ${driverVersion}`];
}
