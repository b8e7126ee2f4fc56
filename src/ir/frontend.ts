// How a language's text becomes a checked tree, and text again.
import type { Analysis, Dialect } from "./analysis.js";
import type { Node, Program } from "./tree.js";

export interface SourceInput {
  readonly source: string;
  /** The source's path from `folder`, and its name in messages. */
  readonly file: string;
  /** Where relative paths start. The working folder by default. */
  readonly folder?: string;
  /** Texts that stand in for the files of these names. */
  readonly headers?: ReadonlyMap<string, string>;
  readonly options: string;
}

export interface ParsedSource {
  readonly program: Program;
  /** The preprocessed source. */
  readonly text: string;
  /** The text of each file that was read, by its name in a Place. */
  readonly files: ReadonlyMap<string, string>;
}

export interface DeviceTraits {
  readonly addressBits: number;
  readonly extensions: Iterable<string>;
}

export interface Frontend {
  /** Otherwise an array stands for the address of its first element. */
  readonly arraysAreValues?: boolean;
  /** Preprocesses and parses. `macros` holds those that the driver predefines. */
  read(input: SourceInput, macros?: ReadonlyMap<string, string>): ParsedSource;
  /** Parses a text that needs no options or other files, such as a printed program. */
  parse(text: string): Program;
  /** The macros to assume without running a driver, for a device with these extensions or else a typical one. */
  defaultMacros(options: string, extensions?: readonly string[]): Map<string, string>;
  dialectOf(options: string, device?: DeviceTraits): Dialect;
  analyse(program: Program, dialect: Dialect): Analysis;
  print(node: Node): string;
  /** Whether this names a built-in that changes no memory and waits for no other work-item. */
  isPureBuiltin(name: string): boolean;
}
