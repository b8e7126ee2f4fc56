import { fileURLToPath } from "node:url";
import { closest, distance } from "fastest-levenshtein";
import type { Launch } from "../../case/case.js";
import { InputError } from "../../errors.js";
import type { DeviceInfo } from "../device.js";
import type { PoolSetup } from "../pool.js";
import { withRetries } from "../retry.js";
import { type Discovery, Worker } from "../worker.js";
import type { Environment, WorkerCommand } from "../worker-process.js";
import { candidateDrivers, type Driver } from "./drivers.js";
import { contextCacheFolder, prepareEnvironment } from "./environment.js";
import { programKey, withReadableHeaders } from "./headers.js";
import { INSTALL_DRIVER, INSTALL_LOADER } from "./install-hints.js";
import { familyOf, matches, nameDevices, parseSelector, type Selector } from "./names.js";
import { shortHeaderFor } from "./short-header.js";

const WORKER = fileURLToPath(new URL("../../../dist/device/opencl/worker/main.js", import.meta.url));
const WARM_UP: Launch = { source: "kernel void k() {}", file: "k.cl", kernel: "k", options: "", global: [1], args: [] };

/** The devices of one driver. Its worker is still running. */
export interface Probe extends Discovery {
  readonly driver: Driver;
  readonly worker?: Worker;
}

type Choice = Pick<PoolSetup, "index" | "info" | "worker"> & { readonly driver: Driver };

/** Loads each driver in a process of its own, so that one that crashes hides no other. */
export async function probeDrivers(): Promise<Probe[]> {
  const probes = await Promise.all(candidateDrivers().map((driver) => probe(driver, {})));
  await Promise.all(probes.map(({ worker }) => worker?.stop()));
  return probes;
}

/** The devices on this machine, each with the short name that selects it. `diagnose` says why one is missing. */
export async function listDevices(): Promise<DeviceInfo[]> {
  return devicesOf(await probeDrivers());
}

export function devicesOf(probes: readonly Probe[]): DeviceInfo[] {
  return nameDevices(probes.flatMap(({ devices }) => devices));
}

/** Finds the device that `name` selects, loading as few drivers as it can. */
export async function chooseDevice(name: string, environment: Environment): Promise<Choice & PoolSetup> {
  const selector = parseSelector(name);
  const hint = selector.family?.library;
  const drivers = candidateDrivers(environment, hint);
  const likely = drivers.filter(({ library }) => hint?.test(library));
  const batches = [...likely.map((driver) => [driver]), drivers.filter((driver) => !likely.includes(driver))];
  const probes: Probe[] = [];
  let choice: Choice | undefined;
  try {
    for (const batch of batches) {
      probes.push(...(await Promise.all(batch.map((driver) => probe(driver, environment)))));
      choice = pick(selector, probes);
      if (!choice) continue;
      return {
        ...choice,
        command: commandFor(choice.driver, environment),
        warmUp: WARM_UP,
        prepare: withReadableHeaders,
        forQuickBuild: shortHeaderFor(choice.info),
        programKey,
      };
    }
    throw new InputError(explainAbsence(name, selector, probes, environment));
  } finally {
    await Promise.all(probes.map(({ worker }) => worker !== choice?.worker && worker?.stop()));
  }
}

function commandFor(driver: Driver, side: Environment): WorkerCommand {
  const args = [driver.library, contextCacheFolder(side)].filter((word) => word !== undefined);
  return { script: WORKER, args, environment: (folder) => prepareEnvironment(driver, side, folder) };
}

async function probe(driver: Driver, environment: Environment): Promise<Probe> {
  if (driver.error) return { driver, devices: [], problem: { kind: "not-loaded", detail: driver.error } };
  return withRetries(driver.library || "OpenCL", async () => {
    const worker = new Worker(commandFor(driver, environment));
    return { ...(await worker.discover()), driver, worker };
  });
}

function pick(selector: Selector, probes: readonly Probe[]): Choice | undefined {
  const named = devicesOf(probes);
  const found = probes
    .flatMap(({ driver, worker, devices }) => (worker ? devices.map((_, index) => ({ driver, worker, index })) : []))
    .map((place, position) => ({ ...place, info: named[position] }))
    .filter(({ info }) => matches(selector, info));
  if (selector.index === undefined && new Set(found.map(({ info }) => familyOf(info))).size > 1) {
    const choices = listOf(found.map(({ info }) => info));
    throw new InputError(`"${selector.word}" fits devices of several drivers. Use one of these names:\n${choices}`);
  }
  return found.at(selector.index ?? 0);
}

function explainAbsence(name: string, selector: Selector, probes: readonly Probe[], side: Environment): string {
  const noLoader = probes.find(({ problem }) => problem?.kind === "no-loader")?.problem;
  if (noLoader) return `Cannot open "${name}": there is no OpenCL loader (${noLoader.detail}). ${INSTALL_LOADER}`;
  const devices = devicesOf(probes);
  const broken = probes.filter(
    ({ driver, problem }) =>
      problem && driver.origin && (devices.length === 0 || selector.family?.library?.test(driver.library)),
  );
  const vendors = side.OCL_ICD_VENDORS || process.env.OCL_ICD_VENDORS;
  return [
    `There is no OpenCL device "${name}".${advice(selector, devices, broken.length > 0)}`,
    ...broken.map(({ driver, problem }) => `The driver in ${driver.origin} is of no use: ${problem?.detail}.`),
    ...(vendors ? [`OCL_ICD_VENDORS limits the search to ${vendors}.`] : []),
    devices.length > 0 ? `These are installed:\n${listOf(devices)}` : `No device is installed. ${INSTALL_DRIVER}`,
  ].join("\n");
}

function advice({ word, family }: Selector, devices: readonly DeviceInfo[], isBroken: boolean): string {
  if (isBroken) return ' "clshrink doctor" says more.';
  const names = devices.map(({ name }) => name);
  if (family?.install && !names.includes(word)) return ` It comes with ${family.install}.`;
  const nearest = closest(word, [...names, "reference"]);
  return nearest !== word && distance(word, nearest) <= 2 ? ` Did you mean "${nearest}"?` : "";
}

function listOf(devices: readonly DeviceInfo[]): string {
  const width = Math.max(...devices.map(({ name }) => name.length));
  return devices.map(({ name, device, platform }) => `  ${name.padEnd(width)}  ${device} (${platform})`).join("\n");
}
