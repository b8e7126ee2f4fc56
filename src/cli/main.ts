import { createRequire } from "node:module";
import { CommanderError, Command as Parser } from "commander";
import { skipWaitingForWorkers } from "../oracle/resources.js";
import { describeError } from "../triage/describe-error.js";
import type { Command, CommandContext } from "./command.js";
import { captureCommand } from "./commands/capture.js";
import { checkCommand } from "./commands/check.js";
import { devicesCommand } from "./commands/devices.js";
import { doctorCommand } from "./commands/doctor.js";
import { execCommand } from "./commands/exec.js";
import { huntCommand } from "./commands/hunt.js";
import { initCommand } from "./commands/init.js";
import { reduceCommand } from "./commands/reduce.js";
import { reportCommand } from "./commands/report.js";
import { retestCommand } from "./commands/retest.js";
import { runCommand } from "./commands/run.js";
import { triageCommand } from "./commands/triage.js";
import { EXIT } from "./exit.js";
import { keepHeapSmall, optimizeLater } from "./heap.js";
import { Interruption } from "./interruption.js";
import { Terminal } from "./terminal.js";

const COMMANDS: readonly Command[] = [
  ...[huntCommand, checkCommand, reduceCommand, reportCommand, captureCommand, execCommand],
  ...[triageCommand, retestCommand, runCommand, initCommand, devicesCommand, doctorCommand],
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
  keepHeapSmall();
  optimizeLater();
  skipWaitingForWorkers();
  const ours = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  // This guess serves a usage error. A command line that parses says for itself whose `--json` it is.
  const terminal = new Terminal(ours.includes("--json"));
  const interruption = new Interruption();
  const end = async (status: number) => {
    await terminal.flush();
    process.exit(interruption.status ?? status);
  };
  const fail = (error: unknown) => showError(error, terminal, interruption.signal.aborted);
  process.on("uncaughtException", (error) => fail(error).then(end));
  return end(await dispatch(words, { terminal, signal: interruption.signal }).catch(fail));
}

async function dispatch(words: readonly string[], context: CommandContext): Promise<number> {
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
async function showError(error: unknown, terminal: Terminal, isInterrupted: boolean): Promise<number> {
  if (error instanceof CommanderError) {
    // Commander has printed its help or its error.
    if (error.exitCode === 0) return EXIT.done;
    await terminal.answer({ error: error.message.replace(/^error: /, "") }, []);
    return EXIT.badInput;
  }
  const { message, isDefect } = isInterrupted ? { message: "Interrupted.", isDefect: false } : describeError(error);
  terminal.endStatus();
  terminal.tell(`clshrink: ${message}`);
  await terminal.answer({ error: message }, []);
  return isDefect ? EXIT.defect : EXIT.badInput;
}
