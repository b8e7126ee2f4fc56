import { commandFor } from "../../src/device/webgpu/command.js";
import { installedCompilers } from "../../src/device/webgpu/compilers.js";
import { candidateDrivers } from "../../src/device/webgpu/drivers.js";
import { select } from "../../src/device/webgpu/names.js";

/** How a worker of the side is started. */
export function commandOf(side) {
  const [compiler, driver] = side.split("/");
  return commandFor(
    select(compiler, installedCompilers(process.env)),
    select(driver, candidateDrivers(process.env)),
    {},
  );
}

export const browserSettings = () => JSON.parse(commandOf("chromium/swiftshader").args[0]);
