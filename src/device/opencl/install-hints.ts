/** What to install, by system. */

function bySystem(hints: { win32: string; darwin: string; other: string }): string {
  return process.platform === "win32" || process.platform === "darwin" ? hints[process.platform] : hints.other;
}

export const INSTALL_LOADER = `${bySystem({
  win32: "Install your graphics card's driver, which brings OpenCL.dll",
  darwin: "Use a version of macOS that has OpenCL.framework",
  other: "Install the package ocl-icd-libopencl1 (Debian, Ubuntu) or ocl-icd (Fedora, Arch)",
})}, or name the library in CLSHRINK_OPENCL.`;

export const INSTALL_DRIVER = bySystem({
  win32: "Install your graphics card's driver, or Intel's CPU runtime for OpenCL.",
  darwin: "macOS brings its own driver: check that this session may use the GPU.",
  other:
    "Install your GPU's OpenCL driver, or one for the CPU: pocl-opencl-icd (Debian, Ubuntu) or pocl (Fedora, Arch).",
});

export const INSTALL_COMPILER = `${bySystem({
  win32: "Install MinGW-w64",
  darwin: 'Run "xcode-select --install"',
  other: "Install the package gcc or clang",
})}, or name a compiler in CC.`;
