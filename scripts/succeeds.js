import { spawn } from "node:child_process";

/** Runs a program on this terminal. False if it fails, or if there is none. */
export function succeeds(program, words) {
  return new Promise((resolve) => {
    spawn(program, words, { stdio: "inherit" })
      .on("error", () => resolve(false))
      .on("close", (status) => resolve(status === 0));
  });
}
