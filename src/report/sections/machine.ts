// The devices that were tried, and the machine.
import { existsSync, readFileSync } from "node:fs";
import { cpus, machine, release, type, version } from "node:os";
import type { DocumentBlock } from "../document.js";
import type { ReportFacts } from "../facts.js";
import type { SystemRow } from "../language-reports.js";

const OS_RELEASE = "/etc/os-release";
const BLAME = { compiler: "The WGSL compiler.", driver: "The driver.", "cannot tell": "Cannot tell." };

export function devicesSection({ survey: { table, layer }, redact }: ReportFacts): DocumentBlock[] {
  if (!layer) return [{ heading: "On each device" }, { table }];
  const paragraph = [{ strong: BLAME[layer.layer] }, " ", redact(layer.reason)];
  return [{ heading: "Which layer is at fault" }, { paragraph }, { table }];
}

export function systemSection({ context, redact }: ReportFacts): DocumentBlock[] {
  const here = context.wrong.side.device.toLowerCase().startsWith("ssh:") ? " (not of the device's machine)" : "";
  const host: SystemRow[] = [
    [`Operating system${here}`, redact(operatingSystem())],
    [`Processor${here}`, cpus()[0]?.model ?? "unknown"],
  ];
  const rows: SystemRow[] = [
    ...context.reports.describeSystem(context.wrong, host, here),
    ["clshrink", JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8")).version],
  ];
  const known = rows.flatMap(([label, value]) => (value ? [[label, value]] : []));
  return [{ heading: "System" }, { table: [["Part", "Version"], ...known] }];
}

function operatingSystem(): string {
  const distribution =
    existsSync(OS_RELEASE) && /^PRETTY_NAME="?([^"\n]*)/m.exec(readFileSync(OS_RELEASE, "utf8"))?.[1];
  const name = process.platform === "win32" ? version() : distribution;
  return [name, `${type()} ${release()}`, machine()].filter(Boolean).join(", ");
}
