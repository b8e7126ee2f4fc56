// Follows programs from their source to their kernels. While the driver compiles, a case for that build is on disk.
import type { Side } from "../case/case.js";
import { kernelsOf } from "../case/signature.js";
import { decodeText } from "../text.js";
import type { Message } from "./channel.js";
import type { Context } from "./context.js";
import { makeUnit } from "./headers.js";
import { type Built, link, madeUpLaunch, understand } from "./programs.js";
import type { CapturedCase } from "./store.js";

/** CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE and CL_LINK_PROGRAM_FAILURE. */
const REFUSALS = [-11, -15, -17];

interface Program {
  /** Absent for one from a binary or from the linker. */
  readonly source?: string;
  readonly built?: Built;
  readonly side?: Side;
  /** The kernels that have been created from it. */
  readonly kernels?: Set<string>;
}

export class Builds {
  private readonly programs = new Map<string, Program>();

  constructor(private readonly context: Context) {}

  builtAs(handle: string): Built | undefined {
    return this.programs.get(handle)?.built;
  }

  onSource(message: Message): number {
    const handle = message.handle();
    const source = Buffer.concat(message.rest(() => message.bytes()));
    this.programs.set(handle, { source: decodeText(source).replaceAll("\0", "") });
    return 0;
  }

  onBinary(message: Message): number {
    this.programs.set(message.handle(), {});
    return 0;
  }

  async onBuild(message: Message): Promise<number> {
    const handle = message.handle();
    const { side, info } = await this.context.deviceIn(message);
    const [options, folder] = [message.text(), message.text()];
    const embedded = message.rest(() => [message.text(), this.programs.get(message.handle())?.source ?? ""] as const);
    const source = this.programs.get(handle)?.source;
    if (source === undefined) return 0;
    // Of two embedded headers with one name, the first counts.
    const built = await understand(makeUnit({ source, options, folder, embedded: new Map(embedded.reverse()) }), info);
    this.programs.set(handle, { source, built, side, kernels: new Set() });
    const captured = await this.saveBuild(built, side, this.context.kernels);
    return this.context.ticket((status) => this.settle(captured, built, status));
  }

  async onLink(message: Message): Promise<number> {
    message.handle();
    const { side, info } = await this.context.deviceIn(message);
    const [options] = [message.text(), message.text()];
    const inputs = message.rest(() => this.builtAs(message.handle()));
    const parts = inputs.flatMap((input) => input?.parts ?? []);
    const hasSource = inputs.length > 0 && !inputs.includes(undefined);
    const built = hasSource ? await link(parts, options, side, info) : undefined;
    const captured = built && (await this.saveBuild(built, side, this.context.kernels));
    return this.context.ticket((status, handle) => {
      this.programs.set(handle, { built, side, kernels: new Set() });
      if (built) this.settle(captured, built, status);
    });
  }

  async onKernel(message: Message): Promise<number> {
    const { built, side, kernels } = this.programs.get(message.handle()) ?? {};
    const name = message.text();
    if (!built || !kernels || kernels.has(name)) return 0;
    kernels.add(name);
    const captured = await this.saveBuild(built, side, name ? [name] : this.context.kernels);
    return this.context.ticket((status) => this.settle(captured, built, status));
  }

  private async saveBuild(built: Built, bad: Side | undefined, preferred: readonly string[]) {
    return this.context.store.save({ ...(await madeUpLaunch(built, preferred)), bad }, built.unit.headers, "build");
  }

  /** The case stays only if the driver has refused a program in which we find no fault. */
  private settle(captured: CapturedCase | undefined, { analysis }: Built, status: number): void {
    const isValid =
      analysis?.problems.every(({ severity }) => severity === "warning") && kernelsOf(analysis.program).length > 0;
    if (captured && !(isValid && REFUSALS.includes(status))) this.context.store.remove(captured);
  }
}
