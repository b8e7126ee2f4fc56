import type { Language } from "../language.js";
import { frontend } from "./frontend.js";

export const wgsl: Language = {
  ...frontend,
  arraysAreValues: true,
  extension: ".wgsl",
  runtime: async () => (await import("./runtime/index.js")).runtime,
  checks: async () => (await import("./oracle/index.js")).checks,
  passes: async () => (await import("./passes/index.js")).passes,
  repairs: async () => (await import("./repairs/index.js")).repairs,
  reports: async () => (await import("./report/index.js")).reports,
};
