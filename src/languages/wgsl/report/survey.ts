// The case on the installed sides that differ from the wrong one in the compiler alone, or in the driver alone.
import { isDeepStrictEqual } from "node:util";
import type { Side } from "../../../case/case.js";
import type { DeviceInfo } from "../../../device/device.js";
import { listWebGpuSides, type WebGpuSide } from "../../../device/local.js";
import { type SideParts, splitVersion } from "../../../device/webgpu/names.js";
import { isReference } from "../../../oracle/choose-sides.js";
import { isRight } from "../../../oracle/classify-symptom.js";
import type { BugContext } from "../../../report/bug-context.js";
import { code } from "../../../report/document.js";
import { publicSide, type Redact } from "../../../report/privacy.js";
import { describeResult, orReason, type Survey, type SurveyResult } from "../../../report/survey.js";
import { faultyLayer, type Trial } from "./layer.js";
import { backendOf, compilerOf, implementationOf, partsOf } from "./sides.js";

interface Row {
  readonly side: Side;
  readonly info?: DeviceInfo;
  readonly result: SurveyResult;
}

const MESA = /mesa|llvmpipe|lavapipe|radv|nvk|hasvk/i;

/** Drivers with the same answer share code. */
function lineageOf(driver: string, info?: DeviceInfo): string {
  const described = `${driver} ${info?.device} ${info?.driverVersion}`;
  if (/swiftshader/i.test(described)) return "swiftshader";
  return MESA.test(described) || driver === "intel"
    ? "mesa"
    : (/nvidia|amd|intel|apple/i.exec(described)?.[0].toLowerCase() ?? driver);
}

/** The listed word for a side's own: itself, or else the newest version, which is listed first. */
function listedWord(word: string, words: readonly string[]): string {
  const isAlike = (other: string) => `${other}.`.startsWith(`${word}.`) || other.startsWith(`${word}-`);
  const isVaguer = (other: string) => other === splitVersion(word).name || word.startsWith(`${other}.`);
  return words.find(isAlike) ?? words.find(isVaguer) ?? word;
}

/** A right run is repeated as often as a flaky bug needs. */
async function tryOn(side: Side, context: BugContext): Promise<Row> {
  let info: DeviceInfo | undefined;
  const run = async () => {
    context.limits.signal.throwIfAborted();
    info = await context.limits.limit(async () => (await context.session.resources.driver(side)).describe?.());
    for (let runs = 1; ; runs++) {
      const result = await context.runSide(context.session.parsed, side);
      if (!isRight(result) || runs >= context.repeats) return result;
    }
  };
  const result = await orReason(run(), context);
  // What to install is of no use to the report's reader.
  return {
    side,
    info,
    result: typeof result === "string" ? result.replace(/^Cannot open "[^"]*": |(?<=\.) .*/gs, "") : result,
  };
}

/** A browser is slow to start, and has Dawn's compiler, so it stands in only where Dawn is missing. */
function otherCompilers(listed: readonly WebGpuSide[], own: string, driver: string): string[] {
  const all = listed.filter((side) => side.driver === driver).map(({ compiler }) => compiler);
  const hasTint = [own, ...all].some((compiler) => implementationOf({ compiler }) === "dawn");
  return all.filter((compiler) => compiler !== own && !(hasTint && implementationOf({ compiler }) === "chromium"));
}

async function changeEachLayer(context: BugContext, parts: SideParts) {
  const { side, info } = context.wrong;
  const listed = parts.host || context.limits.deadline.aborted ? [] : await listWebGpuSides();
  const compiler = listedWord(
    parts.compiler,
    listed.map((one) => one.compiler),
  );
  const drivers = listed.filter((one) => one.compiler === compiler).map((one) => one.driver);
  const tryWith = (other: string, driver: string) => {
    const options = compilerOf({ compiler: other }) === "Tint" ? side.options : undefined;
    return tryOn({ device: `${other}/${driver}`, options, env: side.env }, context);
  };
  const named =
    parts.driver && backendOf(parts.driver) !== parts.driver ? listedWord(parts.driver, drivers) : parts.driver;
  const onDrivers = Promise.all(
    drivers
      .filter((driver) => driver !== named)
      .map(async (driver) => ({ driver, ...(await tryWith(compiler, driver)) })),
  );
  const isOwn = (row: Row) => row.info?.device === info?.device && row.info?.driverVersion === info?.driverVersion;
  // A side that names no driver has one of those listed.
  const driver =
    named && drivers.includes(named) ? named : (await onDrivers).find((row) => row.info && isOwn(row))?.driver;
  const compilers = driver ? otherCompilers(listed, compiler, driver) : [];
  const [byDriver, byCompiler] = await Promise.all([
    onDrivers,
    Promise.all(compilers.map((other) => tryWith(other, driver ?? ""))),
  ]);
  const trialOf = ({ side: { device: name }, result }: Row) => {
    const effect =
      typeof result === "string"
        ? "neither"
        : context.showsBug(result)
          ? "shows"
          : isRight(result)
            ? "right"
            : "neither";
    return { name, effect } as const;
  };
  const own = driver ?? parts.driver ?? "";
  const otherDrivers = byDriver.filter((row) => row.driver !== driver);
  const trials: Trial[] = [
    ...byCompiler.map((row, at) => ({
      ...trialOf(row),
      changed: "compiler" as const,
      isRelated: compilerOf({ compiler: compilers[at] }) === compilerOf(parts),
    })),
    ...otherDrivers.map((row) => ({
      ...trialOf(row),
      changed: "driver" as const,
      isRelated: lineageOf(row.driver, row.info) === lineageOf(own, info),
      isOtherBackend: backendOf(row.driver) !== backendOf(own),
    })),
  ];
  return { rows: [...byCompiler, ...otherDrivers], trials };
}

/** `dawn` and `dawn/lavapipe` may be one device. */
function versionsOf(info: Row["info"]): (string | undefined)[] {
  return [info?.platform, info?.device, info?.driverVersion];
}

export async function survey(context: BugContext, redact: Redact): Promise<Survey> {
  const { wrong, other, bug } = context;
  const parts = partsOf(wrong.side);
  const { rows = [], trials = [] } = parts ? await changeEachLayer(context, parts) : {};
  const otherResult = bug.results?.[bug.wrong === "good" ? "bad" : "good"];
  const isOther = ({ side, info }: Row) =>
    side.device === other.side.device.toLowerCase() ||
    (!other.side.options && info && isDeepStrictEqual(versionsOf(info), versionsOf(other.info)));
  const isNew = !isReference(other.side) && !rows.some(isOther);
  const all: Row[] = [
    { ...wrong, result: bug.result },
    ...rows,
    ...(isNew && otherResult ? [{ ...other, result: otherResult }] : []),
  ];
  const table = all.map(({ side, info, result }) => {
    const { device, options } = publicSide(side, redact);
    return [
      code([device, options].filter(Boolean).join(" ")),
      info?.platform ?? "",
      info?.driverVersion ?? "",
      describeResult(result, context, redact),
    ];
  });
  return { table: [["Side", "Implementation", "Driver", "Result"], ...table], layer: faultyLayer(bug.symptom, trials) };
}
