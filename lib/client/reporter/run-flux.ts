// Runs Flux's own commands, with errors that name the cause.
import { execFile, type ExecFileException } from "node:child_process";
import { promisify } from "node:util";
import * as z from "zod";
import { duration, messageOf } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";

/** A listing of 20,000 jobs takes Flux several seconds. */
const DEADLINE = 20_000;
const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

function whyFailed(args: string[], error: unknown): string {
  const { code, killed, stderr } = error as ExecFileException;
  if (code === "ENOENT") return "There is no flux on PATH.";
  const subcommand = args.filter((arg) => /^[a-z]+$/.test(arg)).slice(0, 2);
  const command = `flux ${subcommand.join(" ")}`;
  if (killed) return `${command} did not answer within ${duration(DEADLINE)}.`;
  return `${command} failed: ${tidyText(stderr || messageOf(error))}`;
}

export async function flux(...args: string[]): Promise<string> {
  const options = { timeout: DEADLINE, killSignal: "SIGKILL", maxBuffer: MOST_OUTPUT_BYTES } as const;
  try {
    return (await promisify(execFile)("flux", args, options)).stdout;
  } catch (error) {
    throw new Error(whyFailed(args, error), { cause: error });
  }
}

/** Null if the command fails. For facts that a report can do without. */
export const fluxOrNull = (...args: string[]) =>
  flux(...args).then(
    (text) => text.trim(),
    () => null,
  );

export const unreadable = (command: string, cause: string) =>
  new Error(`The output of flux ${command} cannot be read: ${tidyText(cause, 200)}`);

export function parsed<Shape extends z.ZodType>(command: string, shape: Shape, json: string): z.output<Shape> {
  try {
    return shape.parse(JSON.parse(json));
  } catch (error) {
    throw unreadable(command, error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error));
  }
}
