import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { readOrigin } from "../../src/oracle/result-folder-files.js";
import { digestLaunch } from "../../src/reduce/digest.js";
import { ResultFolder } from "../../src/reduce/run/result-folder.js";
import { GPU, ints, maxAsMin, planted, SCORES, temporaryFolder } from "../oracle/planted.js";
import { reduced } from "./reduced.js";

/** Every file is put in place by a rename, so a planted failure there stands for a kill or a full disk. */
const disk = vi.hoisted(() => ({ beforeRename: () => {} }));
vi.mock(import("../../src/move-into-place.js"), async (load) => {
  const real = await load();
  const moveIntoPlace = (from, to) => {
    disk.beforeRename();
    real.moveIntoPlace(from, to);
  };
  return { moveIntoPlace };
});
const full = () => Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });

let output = "";
beforeEach(() => {
  output = join(temporaryFolder(), "out");
  disk.beforeRename = () => {};
});
const saved = () => loadCase(join(output, "case.json"));

describe("stopping early", () => {
  it("goes on at once after kill -9", () => {
    const run = (...delay) =>
      spawnSync(process.execPath, ["test/reduce/killed.js", output, ...delay], { encoding: "utf8" });
    for (const delay of ["40", "2"]) expect(run(delay)).toMatchObject({ stdout: "", stderr: "" });
    const { confirmed, history } = JSON.parse(run().stdout);
    expect([confirmed, history.at(-1).tokens < 50]).toEqual([true, true]);
    expect(readdirSync(join(output, ".clshrink"))).toEqual(["data", "origin.json", "state.json"]);
  });

  it("ends at maxTime with a confirmed result", async () => {
    const result = await reduced(SCORES, { device: planted(maxAsMin), output, maxTime: 0 });
    expect(result).toMatchObject({ stopped: "max-time", confirmed: true, case: { source: (await saved()).source } });
  });

  it("records the options that a report must check with", async () => {
    await reduced(SCORES, { test: () => true, output, maxTime: 0, match: /a+/i, timeout: 7 });
    expect(await readOrigin(output)).toMatchObject({ match: { source: "a+", flags: "i" }, timeout: 7 });
  });

  it("notices another driver, and refuses another input", async () => {
    const version = (driverVersion, fault) => planted(fault, { describe: async () => ({ ...GPU, driverVersion }) });
    await reduced(SCORES, { device: version("1", maxAsMin), output });
    writeFileSync(join(output, "report.md"), "of the earlier result");
    const device = version("2", (launch) => launch.source.includes("for") && maxAsMin(launch));
    const result = await reduced(SCORES, { device, output, maxTime: 0 });
    expect([result.notes[0], (await saved()).source]).toEqual([
      expect.stringContaining("drivers are not"),
      expect.stringContaining("for"),
    ]);
    expect(existsSync(join(output, "report.md"))).toBe(false);
    const other = { ...SCORES, args: [SCORES.args[0], ints(1, 2, 3, 4)] };
    await expect(reduced(other, { device, output })).rejects.toThrow(/input has changed/);
  });
});

describe("the folder", () => {
  const device = planted(maxAsMin);

  it("is not taken if it holds other files or the input, or if another run has it", async () => {
    mkdirSync(output);
    const held = await ResultFolder.claim(output, SCORES, true);
    await expect(reduced(SCORES, { device, output })).rejects.toThrow(/another run is using/);
    await held.close();
    writeFileSync(join(output, "kernel.cl"), "mine");
    await expect(reduced(SCORES, { device, output })).rejects.toThrow(/holds other files, such as kernel.cl/);
    await expect(reduced({ ...SCORES, folder: output }, { device, output })).rejects.toThrow(/holds the input/);
    expect([readdirSync(output), readFileSync(join(output, "kernel.cl"), "utf8")]).toEqual([["kernel.cl"], "mine"]);
  });

  it("holds the old result or the new one, wherever the writing stops", async () => {
    const [before, after] = [1, 2].map((n) => {
      const data = ints(...Array.from({ length: 2000 }, (_, index) => index * n));
      return { ...SCORES, source: `${SCORES.source}// ${n}\n`, args: [ints(n, 0, 0, 0), data] };
    });
    const save = async (launch) => {
      const folder = await ResultFolder.claim(output, SCORES, true);
      await folder.save({ version: 2, input: "", best: { launch }, origin: {} } as never).finally(() => folder.close());
    };
    const found = new Set();
    for (let allowed = 0, done = false; !done; allowed++) {
      disk.beforeRename = () => {};
      await save(before);
      let renames = 0;
      disk.beforeRename = () => {
        if (renames++ >= allowed) throw full();
      };
      done = await save(after).then(
        () => true,
        () => false,
      );
      found.add(digestLaunch({ ...(await saved()), options: "" }));
    }
    expect(found).toEqual(new Set([before, after].map(digestLaunch)));
  });

  it("is written once a full disk has room again, and resumed if it never has", async () => {
    disk.beforeRename = () => {
      throw full();
    };
    await expect(reduced(SCORES, { device, output, recoveryTimeout: 0, maxTime: 0 })).rejects.toThrow(
      /cannot write the result/,
    );
    const onProgress = ({ kind }) => {
      if (kind === "final-check") disk.beforeRename = () => {};
    };
    const result = await reduced(SCORES, { device, output, onProgress });
    expect([result.notes[0], result.case.source]).toEqual([
      expect.stringContaining("disk is full"),
      (await saved()).source,
    ]);
  });
});
