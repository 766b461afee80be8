// Runs Flux's own commands, with errors that name the cause.
import { execFile, type ExecFileException } from "node:child_process";
import { promisify } from "node:util";
import * as z from "zod";
import { duration, messageOf } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";

/** A listing of 20,000 jobs takes Flux several seconds. */
const DEADLINE = 20_000;
const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

export async function flux(...args: string[]): Promise<string> {
  const options = { timeout: DEADLINE, killSignal: "SIGKILL", maxBuffer: MOST_OUTPUT_BYTES } as const;
  try {
    return (await promisify(execFile)("flux", args, options)).stdout;
  } catch (error) {
    const { code, killed, stderr } = error as ExecFileException;
    const command = `flux ${args
      .filter((arg) => /^[a-z]+$/.test(arg))
      .slice(0, 2)
      .join(" ")}`;
    const cause =
      code === "ENOENT"
        ? "There is no flux on PATH."
        : killed
          ? `${command} did not answer within ${duration(DEADLINE)}.`
          : `${command} failed: ${tidyText(stderr || messageOf(error))}`;
    throw new Error(cause, { cause: error });
  }
}

/** For what a report can do without. */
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
