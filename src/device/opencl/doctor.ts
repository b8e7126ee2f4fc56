import { findCompiler } from "../compiler.js";
import type { Diagnostic } from "../diagnostic.js";
import type { DriverProblem } from "../protocol.js";
import { IS_WINDOWS } from "../windows/api.js";
import { missingCaptureFile } from "../windows/capture-files.js";
import { devicesOf, type Probe, probeDrivers } from "./discovery.js";
import { INSTALL_COMPILER, INSTALL_DRIVER, INSTALL_LOADER } from "./install-hints.js";

/** What works on this machine and what does not, with the remedy for each fault. */
export async function diagnose(): Promise<Diagnostic[]> {
  return [...diagnoseOpenCL(await probeDrivers()), diagnoseCompiler(), ...diagnoseCapture()];
}

function diagnoseOpenCL(probes: readonly Probe[]): Diagnostic[] {
  const missing = probes.find(({ problem }) => problem?.kind === "no-loader")?.problem;
  if (missing) {
    const message = `The OpenCL loader is missing: ${missing.detail}`;
    return [{ level: "error", subject: "loader", message, remedy: INSTALL_LOADER }];
  }
  return [...probes.flatMap(diagnoseDriver), ...diagnoseDevices(probes)];
}

function diagnoseDriver({ driver: { library, origin }, problem }: Probe): Diagnostic[] {
  if (!problem || !origin) return [];
  // Windows and macOS load all drivers together, and the lack of any device has its own message.
  if (!library && problem.kind === "no-device") return [];
  const fault = problem.kind === "not-loaded" ? "does not load" : "has no device";
  const message = `The driver ${library && `${library} `}from ${origin} ${fault}: ${problem.detail}`;
  return [{ level: "warning", subject: "driver", message, remedy: remedyFor(problem, origin) }];
}

function remedyFor({ kind, detail }: DriverProblem, origin: string): string {
  if (kind === "no-device") {
    return "If this machine has its hardware, check the kernel module and your access to it (groups render and video).";
  }
  if (process.platform !== "linux") return INSTALL_DRIVER;
  if (/GLIBCXX|CXXABI/.test(detail)) return "It needs a newer C++ library: name its libstdc++.so.6 in LD_PRELOAD.";
  return `Install the driver again, with the libraries that it needs, or remove its entry in ${origin}.`;
}

function diagnoseDevices(probes: readonly Probe[]): Diagnostic[] {
  const devices = devicesOf(probes);
  if (devices.length > 0) {
    return devices.map(({ name, device, platform, version, driverVersion }) => {
      const message = `${name}: ${device} (${platform} ${driverVersion})`;
      if (!/pocl.*x86_64.*-generic$/i.test(version)) return { level: "ok", subject: "device", message };
      const remedy = "Use a newer PoCL, or run this one on an older processor.";
      const cause = "can build nothing, since its LLVM does not know this processor";
      return { level: "warning", subject: "device", message: `${message} ${cause}.`, remedy };
    });
  }
  const vendors = process.env.OCL_ICD_VENDORS;
  const remedy = `${vendors ? `OCL_ICD_VENDORS limits the search to ${vendors}. Unset it, or: ` : ""}${INSTALL_DRIVER}`;
  return [{ level: "error", subject: "device", message: "No driver has an OpenCL device.", remedy }];
}

function diagnoseCompiler(): Diagnostic {
  const compiler = findCompiler();
  if (compiler) return { level: "ok", subject: "compiler", message: `C compiler: ${compiler}` };
  const cause = process.env.CC ? `The C compiler in CC, ${process.env.CC}, does not run` : "There is no C compiler";
  const capturing = process.platform === "linux" ? ", and so does capturing a program" : "";
  const message = `${cause}. Testing a report's C program needs one${capturing}.`;
  return { level: "warning", subject: "compiler", message, remedy: INSTALL_COMPILER };
}

function diagnoseCapture(): Diagnostic[] {
  const missing = IS_WINDOWS && missingCaptureFile();
  return missing ? [{ level: "warning", subject: "compiler", ...missing }] : [];
}
