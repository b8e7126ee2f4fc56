/**
 * A detached process that cleans up after one that was killed. Its argument is the scratch folder, and each line of
 * input lists the children now alive. The input ends when the owner does.
 */
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { removeAbandoned, removeFolder } from "./cleanup.js";
import { killGroup } from "./process-group.js";

const root = process.argv[2];
let children: number[] = [];

// A signal sent to all of a user's processes must leave this one time for its work.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

createInterface(process.stdin)
  .on("line", (line) => {
    children = JSON.parse(line);
  })
  .on("close", async () => {
    children.forEach(killGroup);
    removeFolder(root);
    // A child may have been in the middle of making a file.
    await sleep(50);
    removeFolder(root);
  });

try {
  removeAbandoned(dirname(root));
} catch {
  // A temporary folder need not be one that its users can list.
}
