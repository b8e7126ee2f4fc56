// A real browser, through Playwright.
import childProcess, { type SpawnOptions } from "node:child_process";
import { writeSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Browser, BrowserType } from "playwright-core";
import { DEVICE_LOST, type Failure, type Plan, type Runner } from "./dispatch.js";
import type { Implementation } from "./implementation.js";
import { GPU_PROCESS_ENDED, type WorkerSettings } from "./settings.js";

/** WebGPU needs a secure context, which localhost is. Playwright answers all requests, so nothing listens there. */
const ORIGIN = "http://localhost";
const DISPATCH = fileURLToPath(new URL("./dispatch.js", import.meta.url));
/** The page may learn of a crash before the browser does. */
const NOTICE_MILLISECONDS = 200;
const FLAGS = [
  // Without it, a driver for the CPU is not offered.
  "--enable-unsafe-webgpu",
  "--ignore-gpu-blocklist",
  // The adapter then tells its name and its driver.
  "--enable-webgpu-developer-features",
  // Time limits are clshrink's.
  "--disable-gpu-watchdog",
  "--disable-gpu-shader-disk-cache",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND",
];
const SWIFTSHADER_FLAGS = ["--use-webgpu-adapter=swiftshader"];
/** With no window, Chromium on Linux uses a GPU only if it is told to. */
const VULKAN_FLAGS = ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"];

/** `flags` are Dawn's. */
export function launchBrowser(settings: WorkerSettings, flags: readonly string[]): Promise<Browser> {
  const { package: folder = "", program, driver, backend } = settings;
  const { chromium }: { chromium: BrowserType } = createRequire(import.meta.url)(folder);
  const adapterFlags = driver?.name === "swiftshader" ? SWIFTSHADER_FLAGS : backend === "vulkan" ? VULKAN_FLAGS : [];
  const args = [...FLAGS, ...adapterFlags, ...flags.map((flag) => `--${flag}`)];
  // Its crash reports would go to the user's own profile.
  return chromium.launch({ executablePath: program, args, env: { ...process.env, XDG_CONFIG_HOME: tmpdir() } });
}

export async function load(settings: WorkerSettings): Promise<Implementation> {
  keepChildrenInGroup();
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

/** Playwright detaches the browser, which would then outlive a worker that is killed, with its shader still running. */
function keepChildrenInGroup(): void {
  const { spawn } = childProcess;
  const attached = (program: string, words: string[], options: SpawnOptions) =>
    spawn(program, words, { ...options, detached: false });
  Object.assign(childProcess, { spawn: attached });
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
  if (!adapter) return undefined;
  const exitIfCrashed = await watchGpuProcess(browser);
  return {
    adapter,
    build: (plan) => handle.evaluate((runner, sent) => runner.build(sent as Plan), plan as unknown).then(exitIfCrashed),
    run: (inputs) => handle.evaluate((runner, sent) => runner.run(sent), inputs).then(exitIfCrashed),
    close: () => void browser.close().catch(() => {}),
  };
}

/** The compiler and the driver are in that process. A page sees its crash as a lost device, and the browser starts another. */
async function watchGpuProcess(browser: Browser) {
  const session = await browser.newBrowserCDPSession();
  const currentId = async () =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.find(({ type }) => type === "GPU")?.id;
  const first = await currentId();
  return async <Result extends { readonly failure?: Failure }>(result: Result): Promise<Result> => {
    if (result.failure?.error !== DEVICE_LOST) return result;
    await sleep(NOTICE_MILLISECONDS);
    if ((await currentId()) === first) return result;
    writeSync(2, `${GPU_PROCESS_ENDED}\n${result.failure.log}\n`);
    process.exit(1);
  };
}
