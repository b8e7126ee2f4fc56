import { vi } from "vitest";
import { Launcher } from "../../src/reference/launcher.js";

/** What `run` gives in this tier, and the share of generated code in the steps of each run that ended. */
export function runIn(tier, run) {
  vi.stubEnv("CLSHRINK_REFERENCE_TIER", tier);
  const launches = vi.spyOn(Launcher.prototype, "launch");
  try {
    const result = run();
    const runs = launches.mock.results.filter(({ type }) => type === "return").map(({ value }) => value.run);
    return { result, shares: runs.map(({ generatedSteps, steps }) => generatedSteps / steps) };
  } finally {
    launches.mockRestore();
    vi.unstubAllEnvs();
  }
}
