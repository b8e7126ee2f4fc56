import type { Argument } from "../../case/case.js";
import { product } from "../../ir/product.js";
import { countTokens } from "../../ir/tokens.js";
import type { Node, Program } from "../../ir/tree.js";
import { numericNamed } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import type { TestCase, WrongByte } from "../evaluation-types.js";

/** A test case with what the search has measured of it. */
export interface Candidate {
  readonly testCase: TestCase;
  /** The test case's tree or, when text is reduced, its lines as opaque nodes. */
  readonly tree: Program;
  readonly tokens: number;
  /** Its place in the order of candidates, after its tolerated faults. */
  readonly measures: readonly number[];
  /** Taken for 0 until it is validated. */
  readonly toleratedFaults: number;
  readonly wrong?: WrongByte;
}

export function candidateOf(testCase: TestCase, tree: Program): Candidate {
  const { source, options, earlier = [] } = testCase.launch;
  const launches = [testCase.launch, ...earlier];
  const args = launches.flatMap((launch) => launch.args);
  const tokens = countTokens(source);
  const data = args.flatMap((argument) => ("data" in argument ? [argument.data] : []));
  const measures = [
    tokens,
    earlier.length,
    sum(launches.map(({ global }) => product(global))),
    sum(launches.map(({ global, offset, local }) => global.length + (offset ? 1 : 0) + (local ? 0 : 1))),
    sum(args.map(bytesOf)),
    options.length,
    sum(nodesOf(tree).map(complexity)),
    sum(data.map(bitsOf)),
    testCase.program ? 0 : source.length,
  ];
  return { testCase, tree, tokens, measures, toleratedFaults: 0 };
}

/** Compares tolerated faults, tokens, the launches, the data's size, the options, then how simple code and data are. */
export function rankOf({ toleratedFaults, measures }: Candidate): number[] {
  return [toleratedFaults, ...measures];
}

function sum(values: readonly number[]): number {
  return values.reduce((a, b) => a + b, 0);
}

function bytesOf(argument: Argument): number {
  if ("data" in argument) return argument.data.length + ("svm" in argument && argument.svm ? 1 : 0);
  return argument.kind === "local" ? argument.bytes : 0;
}

const PLAIN_TYPES = new Map(Object.entries({ void: 0, "": 0, i32: 0, u32: 10, f32: 10 }));

/** How hard a node is to read, beyond its tokens. */
function complexity(node: Node): number {
  switch (node.kind) {
    case "Number":
      return node.text.length * 4 + Math.min(3, Number.parseInt(node.text, 10) || 0);
    case "NamedType": {
      const type = numericNamed(node.name);
      if (!type) return PLAIN_TYPES.get(node.name) ?? 60;
      return 10 * ((type.lanes > 1 ? 3 : 0) + ({ int: 0, uint: 1, float: 1 }[type.element as string] ?? 2));
    }
    case "Binary":
      return 2;
    case "Assign":
      return node.operator ? 1 : 0;
    default:
      return 0;
  }
}

// Buffers are large, and most candidates share them.
const knownBits = new WeakMap<Uint8Array, number>();

function bitsOf(data: Uint8Array): number {
  const bits = knownBits.get(data) ?? data.subarray(0, 1 << 16).reduce((all, byte) => all + 32 - Math.clz32(byte), 0);
  knownBits.set(data, bits);
  return bits;
}
