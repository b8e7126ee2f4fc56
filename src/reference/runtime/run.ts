// The state of one run of a launch.

import { product } from "../../ir/product.js";
import type { Variable } from "../../ir/tree.js";
import type { EvaluationRules, Wording } from "../language-runtime.js";
import { FAULTS, type Fault, type FaultKind } from "../result.js";
import { Allocation, type BlockOptions } from "./allocation.js";
import type { Choices } from "./choices.js";
import type { LoopWatch } from "./endless-loops.js";
import { type FaultList, isNearEnd } from "./fault-list.js";
import { Faulted, HINTS, quoteSite, type Site, Unchecked, where } from "./faults.js";
import type { Collective, Frame } from "./frame.js";
import type { Grid, Triple } from "./grid.js";
import type { Journal } from "./journal.js";
import { Accesses, Clock } from "./races.js";
import type { TraceRecorder } from "./recorder.js";
import { type Cause, type FatPointer, type RuntimeValue, TAINT, type TaintReason, UNSET } from "./values.js";

export class WorkItem {
  /** The linear local id. */
  index = 0;
  localId: Triple = [0, 0, 0];
  /** There is no recursion, so one frame for each function is enough. */
  readonly frames: (Frame | undefined)[] = [];
  /** The call at which it waits, its arguments, and a hash of the calls and iterations that led there. */
  collective: Collective | undefined = undefined;
  collectiveArgs: readonly RuntimeValue[] = [];
  pathHash = 0;
  collectiveResult: RuntimeValue = undefined;
  watches: readonly LoopWatch[] = [];
  /** The program-scope variables of which each work-item has its own. */
  readonly privates = new Map<Variable, Allocation>();
}

export interface Group {
  readonly index: number;
  readonly id: Triple;
  readonly size: Triple;
  /** It branched on what another work-item did atomically, so it may have synchronised with that one. */
  branchedOnAtomic: boolean;
  /** Asynchronous copies that nobody has waited for yet. */
  copies: { readonly event: number; readonly site: Site; perform(): void }[];
}

/** The sites whose result, or whose effect on memory, depends on the order of atomics. Runs of a launch share it. */
export type Contention = Readonly<Record<"read" | "write", Set<Site>>>;

/** Thrown when a site turns out to be contended after its earlier results were taken as known. */
export class Restart extends Error {}

interface InterpreterOptions {
  readonly grid: Grid;
  readonly choices: Choices;
  readonly sites: readonly Site[];
  readonly rules: EvaluationRules;
  readonly wording: Wording;
  readonly allow: ReadonlySet<FaultKind>;
  readonly contention: Contention;
  readonly recorder?: TraceRecorder;
  /** With a list, a fault is added to it and the run goes on, where there is a way to. */
  readonly faults?: FaultList;
  /** The run repeats the accesses of one that had no race, so generated code need not record them all. */
  readonly skipsRaces?: boolean;
  /** Some work-groups are known not to run. */
  readonly skipsGroups: boolean;
  /** The program-scope variables as earlier launches have left them. */
  readonly inherited?: ReadonlyMap<Variable, Allocation>;
}

/** Whether a correct driver could give this run's value, so that a fault which it leads to is recorded as tolerated. */
function isPossible({ reason }: Cause): boolean {
  return reason !== undefined && reason !== "allowed" && reason !== "unknown";
}

export class Run {
  readonly grid: Grid;
  readonly choices: Choices;
  readonly recorder: TraceRecorder | undefined;
  readonly faults: FaultList | undefined;
  /** An image is in global memory, unless it is a resource. */
  readonly clocks = { local: new Clock(), global: new Clock(), texture: new Clock() };
  readonly orders = { released: false, acquired: false };
  readonly groups: Group[] = [];
  /** Program-scope, static and local variables, resources, and strings. */
  readonly statics = new Map<Variable | string, Allocation>();
  /** The values of the resources that are textures or samplers. */
  readonly handles = new Map<Variable, RuntimeValue>();
  /** The local memory and the writable global memory. */
  readonly shared: Allocation[] = [];
  readonly toleratedFaults = new Map<FaultKind, Fault>();
  readonly taintReasons = new Set<TaintReason>();
  group: Group = { index: 0, id: [0, 0, 0], size: [1, 1, 1], branchedOnAtomic: false, copies: [] };
  item = new WorkItem();
  steps = 0;
  /** Those of `steps` that generated code has taken. */
  generatedSteps = 0;
  /** Present while generated code runs. */
  journal: Journal | undefined = undefined;
  stepLimit = 0;
  stdout = "";
  ignoreStdout = false;
  /** The first construct that could not be run. Faults and endless loops may hide in it, or in what it decides. */
  unknownConstruct: Site | undefined = undefined;
  /** Set, to its cause, while computing on a value that is already unknown. Nothing then stops the run. */
  muted: Cause | undefined = undefined;
  /** No access needs more than its check for a race: faults are not listed, and atomics order no store. */
  readonly hasPlainRaces: boolean;
  readonly skipsRaces: boolean;
  /** Whether a value that is not known has reached a branch, an address or an output. */
  hasUsedTaint = false;
  private nextAddress = 0x10000;

  constructor(readonly options: InterpreterOptions) {
    this.grid = options.grid;
    this.choices = options.choices;
    this.recorder = options.recorder;
    this.faults = options.faults;
    this.skipsRaces = options.skipsRaces === true;
    this.hasPlainRaces = !options.faults && options.contention.write.size === 0;
  }

  allocate(options: Omit<BlockOptions, "address">): Allocation {
    const address = Math.ceil(this.nextAddress / options.alignment) * options.alignment;
    this.nextAddress = address + options.size + 1;
    return new Allocation({ ...options, address });
  }

  /** From here on, accesses to the block are checked for races. */
  share(block: Allocation, clock = block.space === "local" ? this.clocks.local : this.clocks.global): void {
    block.accesses = new Accesses(block, clock);
    this.shared.push(block);
  }

  /** All that the running work-item may write to. */
  reachableBlocks(): Allocation[] {
    const own = this.item.frames.flatMap((frame) => frame?.blocks ?? []);
    return [...this.shared, ...own, ...this.item.privates.values()].filter((block) => block !== undefined);
  }

  siteOf(id: number): Site {
    return this.options.sites[Math.abs(id) - 1];
  }

  describeWorkItem({ ordinal, distance }: { ordinal: number; distance: number }): string {
    const group = this.groups[ordinal];
    const items = product(group.size);
    const index = distance % (items + 1);
    if (index === items) return "an asynchronous copy";
    return `${this.options.wording.workItem} (${this.grid.globalId(group, this.grid.localId(group, index)).join(", ")})`;
  }

  checkSteps(site: Site): void {
    if (this.steps <= this.stepLimit) return;
    const { workGroup } = this.options.wording;
    throw new Unchecked("steps", `${where(site.at)}: a ${workGroup} was still running after ${this.steps} steps`);
  }

  fault(kind: FaultKind, site: Site, message: string): Fault {
    const workItem = this.grid.globalId(this.group, this.item.localId);
    const hint = this.options.wording.hints[kind] ?? HINTS[kind];
    const fault = { kind, file: site.at.file, line: site.at.line, message, hint, workItem };
    this.faults?.origins.set(fault, site);
    return fault;
  }

  /** For a fault after which the run cannot continue. */
  fatal(kind: FaultKind, site: Site, message: string): Error {
    if (!this.options.allow.has(kind)) return new Faulted(this.fault(kind, site, message));
    return new Unchecked("unsupported", `${where(site.at)}: the run cannot continue after this ${kind}: ${message}`);
  }

  /** For an access outside the whole block. It returns only if faults are listed and the block now has the room. */
  overrun({ block, offset }: FatPointer, size: number, site: Site, message: string): void {
    const { faults } = this;
    if (!faults || this.options.allow.has("out-of-bounds")) throw this.fatal("out-of-bounds", site, message);
    const fault = this.fault("out-of-bounds", site, message);
    const span = { object: block.name, size: block.size, start: offset, end: offset + size };
    faults.add("out-of-bounds", site, () => fault, span);
    if (!isNearEnd(span)) throw new Unchecked("unsupported", message);
    faults.makeRoom(block, offset + size);
  }

  /** Whether a fault of this kind, at this point, is neither allowed nor muted. */
  forbids(kind: FaultKind): boolean {
    return !this.muted && !this.options.allow.has(kind);
  }

  /** Stops the run, unless this kind of fault is allowed or faults are listed. */
  raise(kind: FaultKind, site: Site, message: () => string): void {
    if (this.muted && !isPossible(this.muted)) return;
    if (!this.forbids(kind)) this.tolerate(kind, site, message);
    else if (this.faults) this.faults.add(kind, site, () => this.fault(kind, site, message()));
    else throw new Faulted(this.fault(kind, site, message()));
  }

  tolerate(kind: FaultKind, site: Site, message: () => string): void {
    if (!this.toleratedFaults.has(kind)) this.toleratedFaults.set(kind, this.fault(kind, site, message()));
  }

  /** The cause for a value that does no harm until it is consumed. */
  unspecified(kind: FaultKind, site: Site, message: string): Cause | undefined {
    if (this.muted && !isPossible(this.muted)) return undefined;
    const fault = this.fault(kind, site, message);
    if (!this.toleratedFaults.has(kind)) this.toleratedFaults.set(kind, fault);
    return this.muted ? undefined : { fault };
  }

  /** The cause that the result of a computation takes from an operand. */
  compute(cause: Cause, site: Site): Cause {
    if (site.scalar && (cause === UNSET || cause.fault?.kind === "uninitialized")) {
      return this.consume(cause, site, "a computation");
    }
    if (cause !== UNSET) return cause;
    return this.unspecified("uninitialized", site, `${quoteSite(site)} computes on a lane that was never set`) ?? cause;
  }

  /** An unknown value reaches a place where it matters. If the run goes on, what depends on it has the cause returned. */
  consume(cause: Cause, site: Site, what: string): Cause {
    this.hasUsedTaint = true;
    if (cause.reason) {
      if (cause.reason === "order" && what === "a branch") this.group.branchedOnAtomic = true;
      return cause;
    }
    const source =
      cause.fault ?? this.fault("uninitialized", site, `${quoteSite(site)} uses a value that was never set`);
    const sameLine = source.file === site.at.file && source.line === site.at.line;
    const reaches = `, and the value reaches ${what}${sameLine ? "" : ` at ${where(site.at)}`}`;
    const fault = cause.fault ? { ...source, message: source.message + reaches } : source;
    if (!this.options.allow.has(fault.kind)) {
      if (!this.faults) throw new Faulted(fault);
      this.faults.add(fault.kind, this.faults.origins.get(source) ?? site, () => fault);
    }
    if (!this.toleratedFaults.has(fault.kind) || FAULTS[fault.kind] === "unspecified")
      this.toleratedFaults.set(fault.kind, fault);
    return TAINT.allowed;
  }

  isContended(site: Site, aspect: keyof Contention = "read"): boolean {
    return this.options.contention[aspect].has(site);
  }

  contend(sites: Iterable<Site>, aspect: keyof Contention): void {
    const known = this.options.contention[aspect];
    const before = known.size;
    for (const site of sites) known.add(site);
    if (known.size > before) throw new Restart();
  }

  /** The printed text depends on a value with this cause. */
  taintStdout({ reason }: Cause): void {
    this.ignoreStdout = true;
    if (reason) this.taintReasons.add(reason);
  }

  /** Whatever the pointer can reach may hold anything. */
  taintObject({ block, generation }: FatPointer, cause: Cause): void {
    if (block.size > 0 && generation === block.generation && !block.readOnly) block.wholeTaint = cause;
  }
}
