import { join as shellLine } from "shlex";
import { paint, printable } from "../terminal.js";

export function formatSeconds(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/** A command to paste into this system's shell. cmd.exe knows no single quotes. */
export function commandLine(words: readonly string[]): string {
  if (process.platform !== "win32") return shellLine(words);
  return words.map((word) => (/^[\w.:\\/=+-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`)).join(" ");
}

export function indent(text: string): string {
  return printable(text.trimEnd()).replace(/^(?=.)/gm, "  ");
}

/** The last lines of a long text, since a log's cause comes at its end. */
export function tail(text: string, most: number): string {
  const lines = text.trimEnd().split("\n");
  return [...(lines.length > most ? ["..."] : []), ...lines.slice(-most)].join("\n");
}

export function table(heading: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const cells = [heading, ...rows].map((row) => row.map((cell) => printable(`${cell}`)));
  const widths = heading.map((_, column) => cells.reduce((width, row) => Math.max(width, row[column].length), 0));
  const [first, ...rest] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
  return [paint("bold", first), ...rest].join("\n");
}

export function showNotes(notes: readonly string[]): string {
  return [...new Set(notes)].map((note) => `${paint("yellow", "Note:")} ${printable(note)}`).join("\n");
}
