import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { CommanderError, Command as Parser } from "commander";
import { InputError } from "../index.js";
import type { Command, Context } from "./command.js";
import { captureCommand } from "./commands/capture.js";
import { checkCommand } from "./commands/check.js";
import { devicesCommand } from "./commands/devices.js";
import { doctorCommand } from "./commands/doctor.js";
import { huntCommand } from "./commands/hunt.js";
import { initCommand } from "./commands/init.js";
import { reduceCommand } from "./commands/reduce.js";
import { reportCommand } from "./commands/report.js";
import { runCommand } from "./commands/run.js";
import { triageCommand } from "./commands/triage.js";
import { EXIT } from "./exit.js";
import { Interruption } from "./interruption.js";
import { Terminal } from "./terminal.js";

const COMMANDS: readonly Command[] = [
  ...[huntCommand, checkCommand, reduceCommand, reportCommand, captureCommand],
  ...[triageCommand, runCommand, initCommand, devicesCommand, doctorCommand],
];

const JSON_HELP = "print the result as JSON";
const EPILOGUE = `
Examples:
  clshrink hunt -o out -- ./game --level 3
  clshrink reduce case.json -o out
  clshrink reduce --help

Exit status: 0 done, or a driver bug; 1 no driver bug; 2 bad input or set-up; 3 the kernel is at fault.`;

/** Runs the command that the words name, and ends the process. */
export async function main(words: readonly string[]): Promise<never> {
  // Left alone, V8 lets the heap grow to four times what is live, and a large kernel leaves much garbage.
  setFlagsFromString("--heap-growing-percent=50");
  const ours = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  // This guess serves a usage error. A command line that parses says for itself whose `--json` it is.
  const terminal = new Terminal(ours.includes("--json"));
  const interruption = new Interruption();
  const end = async (status: number) => {
    await terminal.flush();
    process.exit(interruption.status ?? status);
  };
  const fail = (error: unknown) => explain(error, terminal, interruption.signal.aborted);
  process.on("uncaughtException", (error) => fail(error).then(end));
  return end(await dispatch(words, { terminal, signal: interruption.signal }).catch(fail));
}

async function dispatch(words: readonly string[], context: Context): Promise<number> {
  const { version, description } = createRequire(import.meta.url)("../../package.json");
  const parser = new Parser("clshrink")
    .description(`${description}.`)
    .version(version)
    .option("--json", JSON_HELP)
    .addHelpText("after", EPILOGUE)
    .enablePositionalOptions()
    .exitOverride();
  let status: number = EXIT.done;
  for (const command of COMMANDS) {
    const own = declare(parser, command).action(async () => {
      context.terminal.json = own.optsWithGlobals().json === true;
      status = await command.action(own.args, own.opts() as never, context);
    });
  }
  await parser.parseAsync(words, { from: "user" });
  return status;
}

function declare(parent: Parser, { name, summary, operand, options, examples }: Command): Parser {
  const parser = parent.command(name).description(summary);
  if (operand) parser.argument(...operand);
  // What follows a program's name is for that program.
  if (operand?.[0].endsWith("...>")) parser.passThroughOptions();
  for (const option of options) parser.addOption(option);
  return parser
    .option("--json", JSON_HELP)
    .showHelpAfterError(`See "clshrink ${name} --help".`)
    .addHelpText(
      "after",
      `\nExamples:${examples.map((example) => `\n  clshrink ${name} ${example}`.trimEnd()).join("")}`,
    );
}

/** Says what went wrong, and gives the exit status. */
async function explain(error: unknown, terminal: Terminal, isInterrupted: boolean): Promise<number> {
  if (error instanceof CommanderError) {
    // Commander has printed its help or its complaint.
    if (error.exitCode === 0) return EXIT.done;
    await terminal.answer({ error: error.message.replace(/^error: /, "") }, []);
    return EXIT.badInput;
  }
  const message = isInterrupted ? "Interrupted." : messageOf(error);
  const defect = `This is a fault in clshrink itself. Please report it.\n${error instanceof Error ? error.stack : error}`;
  terminal.endStatus();
  terminal.tell(`clshrink: ${message ?? defect}`);
  await terminal.answer({ error: message ?? defect }, []);
  return message === undefined ? EXIT.defect : EXIT.badInput;
}

function messageOf(error: unknown): string | undefined {
  if (error instanceof InputError) return error.message;
  if (!(error instanceof Error && "syscall" in error)) return undefined;
  return `${error.message}. Check the path, your access to it and the free space, and run the same command again.`;
}
