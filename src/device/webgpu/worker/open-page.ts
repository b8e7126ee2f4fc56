// Opens a reproducer's page, prints what it shows, and exits with its status.
// Its arguments are a worker's settings, the page's path, and Dawn's flags.
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./chromium.js";

const CANNOT_RUN = 2;

const [settings, path, ...flags] = process.argv.slice(2);
try {
  const browser = await launchBrowser(JSON.parse(settings), flags);
  const page = await browser.newPage();
  await page.goto(pathToFileURL(path).href);
  process.exitCode = Number(await page.locator("body[data-status]").getAttribute("data-status", { timeout: 0 }));
  const shown = await page.locator("#adapter, #log:visible, #values:visible, #verdict").allInnerTexts();
  console.log(shown.join("\n"));
  await browser.close();
} catch (error) {
  console.error((error as Error).message);
  process.exit(CANNOT_RUN);
}
