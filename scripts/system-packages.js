// The drivers and tools that the example and the tests need, by their names in Debian and Ubuntu.
import { spawnSync } from "node:child_process";
import { succeeds } from "./succeeds.js";

const FOR_EXAMPLE = {
  "pocl-opencl-icd": "PoCL, an OpenCL driver for the CPU",
  "ocl-icd-opencl-dev": "the OpenCL loader and headers",
  gcc: "a C compiler",
  "libc6-dev": "the C library's headers",
};

const PACKAGES = {
  start: FOR_EXAMPLE,
  test: {
    ...FOR_EXAMPLE,
    "mesa-opencl-icd": "Mesa's rusticl, another driver for the CPU",
    oclgrind: "Oclgrind",
    clang: "clang",
    "openssh-client": "ssh",
    "openssh-server": "sshd",
    chromium: "Chromium",
    libvulkan1: "the Vulkan loader",
    "mesa-vulkan-drivers": "Mesa's lavapipe, a Vulkan driver for the CPU",
    libegl1: "the EGL loader",
    "libegl-mesa0": "Mesa's EGL",
    "libgl1-mesa-dri": "Mesa's OpenGL for the CPU",
    piglit: "piglit",
    "python3-pyopencl": "PyOpenCL",
    clpeak: "clpeak",
    "libclblast-dev": "CLBlast",
    patch: "patch",
    wine: "Wine, which runs the tests for Windows",
    wine64: "Wine's 64-bit part",
    "gcc-mingw-w64-x86-64-win32": "MinGW-w64, a C compiler for Windows",
  },
};

/** Undefined if there is no such program. */
function outputOf(program, ...words) {
  return spawnSync(program, words, { encoding: "utf8", env: { ...process.env, LC_ALL: "C" } }).stdout ?? undefined;
}

function isInstalled(name) {
  return /^Status: \S+ ok installed$/m.test(outputOf("dpkg-query", "--status", name));
}

function isAvailable(name) {
  return /Candidate: (?!\(none\))/.test(outputOf("apt-cache", "policy", name));
}

function apt(...words) {
  const command = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", ...words];
  const [program, ...rest] = process.getuid() === 0 ? command : ["sudo", ...command];
  return succeeds(program, rest);
}

/** What cannot be installed is named, and the caller goes on: whatever needs it then says so. */
export async function installPackages(purpose) {
  const packages = PACKAGES[purpose];
  const list = (names) => names.map((name) => `\n  ${name}: ${packages[name]}`).join("");
  if (outputOf("apt-get", "--version") === undefined) {
    console.error(
      `Install these yourself, unless you have them (the names are Debian's):${list(Object.keys(packages))}\n`,
    );
    return;
  }
  const missing = Object.keys(packages).filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  console.error(`Installing with ${process.getuid() === 0 ? "" : "sudo "}apt-get:${list(missing)}\n`);
  await apt("update");
  await apt("install", "--yes", "--no-install-recommends", ...missing.filter(isAvailable));
  const left = missing.filter((name) => !isInstalled(name));
  if (left.length > 0) console.error(`These could not be installed, so install them yourself:${list(left)}\n`);
}
