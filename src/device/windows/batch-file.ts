import { join } from "node:path";
import { systemFolder } from "./api.js";

export function isBatchFile(path: string): boolean {
  return /\.(bat|cmd)$/i.test(path);
}

/** The command line for cmd.exe that runs a batch file, and the variables that it needs. */
export function batchCommand(words: readonly string[]) {
  // cmd.exe has no escape for % inside quotes, but it does not expand a variable's value again.
  const values = words.map((word, index) => [`CLSHRINK_WORD${index}`, `"${word.replaceAll('"', '""')}"`]);
  return {
    shell: join(systemFolder(), "cmd.exe"),
    line: `/d /v:off /s /c "${values.map(([name]) => `%${name}%`).join(" ")}"`,
    variables: Object.fromEntries(values) as Record<string, string>,
  };
}
