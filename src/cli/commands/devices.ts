import { InputError, listDevices } from "../../index.js";
import type { Command } from "../command.js";
import { EXIT } from "../exit.js";
import { table } from "../show/text.js";

export const devicesCommand: Command = {
  name: "devices",
  summary: "list the installed devices, with the short name that selects each",
  options: [],
  examples: ["", "--json"],
  async action(_operands, _flags, { terminal }) {
    const devices = await listDevices();
    if (devices.length === 0) {
      throw new InputError('No OpenCL device is installed. Install a driver: "clshrink doctor" says what is missing.');
    }
    const rows = devices.map(({ name, type, device, platform, driverVersion }) => [
      name,
      type,
      device,
      `${platform} ${driverVersion}`,
    ]);
    await terminal.answer(devices, [
      table(["name", "type", "device", "driver"], [...rows, ["reference", "", "clshrink's checking interpreter", ""]]),
    ]);
    return EXIT.done;
  },
};
