import { execFile, type ExecFileOptions } from "node:child_process";
import { promisify } from "node:util";
import { test } from "@playwright/test";

/** Skips the test when the program is missing, except in CI, where a skip would go unseen. */
export function needs(name: string, file: string | null | undefined): string {
  if (!file && process.env.CI) throw new Error(`CI needs ${name}.`);
  test.skip(!file, `needs ${name}`);
  return file ?? "";
}

/** Resolves to what it printed. */
export async function run(program: string, args: string[], options: ExecFileOptions = {}) {
  return (await promisify(execFile)(program, args, { ...options, encoding: "utf8" })).stdout;
}
