// A real browser, through Playwright.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { Browser, BrowserType } from "playwright-core";
import { DEVICE_LOST, type Runner } from "./dispatch.js";
import type { Implementation } from "./implementation.js";
import type { WorkerSettings } from "./settings.js";

/** WebGPU needs a secure context, which localhost is. Playwright answers all requests, so nothing listens there. */
const ORIGIN = "http://localhost";
const DISPATCH = fileURLToPath(new URL("./dispatch.js", import.meta.url));
const FLAGS = [
  // Without it, a driver for the CPU is not offered.
  "--enable-unsafe-webgpu",
  // The adapter then tells its name and its driver.
  "--enable-webgpu-developer-features",
  // Time limits are clshrink's.
  "--disable-gpu-watchdog",
  "--disable-gpu-shader-disk-cache",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND",
];

/** `flags` are Dawn's. */
export function launchBrowser(settings: WorkerSettings, flags: readonly string[]): Promise<Browser> {
  const { package: folder = "", program, driver, backend } = settings;
  const { chromium }: { chromium: BrowserType } = createRequire(import.meta.url)(folder);
  const usesVulkan = backend === "vulkan" || (backend === undefined && process.platform === "linux");
  const adapterFlags =
    driver?.name === "swiftshader"
      ? ["--use-webgpu-adapter=swiftshader"]
      : usesVulkan
        ? ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface", "--ignore-gpu-blocklist"]
        : [];
  const args = [...FLAGS, ...adapterFlags, ...flags.map((flag) => `--${flag}`)];
  return chromium.launch({ executablePath: program, args });
}

export async function load(settings: WorkerSettings): Promise<Implementation> {
  let version = "";
  return {
    platform: () => `Chromium ${version}`,
    async open(flags) {
      const browser = await launchBrowser(settings, flags);
      version = browser.version();
      const runner = await openInPage(browser);
      if (!runner) await browser.close();
      return runner;
    },
  };
}

async function openInPage(browser: Browser): Promise<Runner | undefined> {
  const page = await browser.newPage();
  await page.route(`${ORIGIN}/`, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.route(`${ORIGIN}/dispatch.js`, (route) => route.fulfill({ path: DISPATCH }));
  await page.goto(ORIGIN);
  const handle = await page.evaluateHandle<Runner>(
    'import("/dispatch.js").then(({ openRunner }) => openRunner(navigator.gpu))',
  );
  const adapter = await handle.evaluate((runner) => runner?.adapter);
  const lost = (error: Error) => ({ failure: { error: DEVICE_LOST, log: error.message } });
  return (
    adapter && {
      adapter,
      build: (plan) => handle.evaluate((runner, sent) => runner.build(sent as never), plan as unknown).catch(lost),
      run: (inputs) => handle.evaluate((runner, sent) => runner.run(sent), inputs).catch(lost),
      close: () => void browser.close().catch(() => {}),
    }
  );
}
