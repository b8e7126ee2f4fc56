import { spawnSync } from "node:child_process";

const COMPILERS = ["cc", "gcc", "clang"];

/** The program that compiles C here, with GCC's options: the one in `CC` if that is set, or else the first usual one. */
export function findCompiler(): string | undefined {
  return (process.env.CC ? [process.env.CC] : COMPILERS).find(
    (program) => spawnSync(program, ["--version"], { stdio: "ignore", windowsHide: true }).status === 0,
  );
}
