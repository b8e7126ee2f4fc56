import type { CompilerName } from "./names.js";

export const INSTALL_COMPILER: Readonly<Record<CompilerName, string>> = {
  dawn: 'Dawn comes with "npm install webgpu" (with --global, if clshrink is installed so).',
  wgpu: "wgpu comes with Deno 2: put deno on PATH.",
  chromium: 'chromium needs Chromium or Chrome on PATH, and "npm install playwright-core".',
};

export const INSTALL_DRIVER =
  process.platform === "linux"
    ? "Install the Vulkan loader and your GPU's driver, or lavapipe for the CPU: libvulkan1 and mesa-vulkan-drivers (Debian, Ubuntu)."
    : "Install your graphics card's driver.";
