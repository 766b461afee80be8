// Runs a roll's command so that nothing which happens to the client can cut a firmware update short.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "@/lib/common/words";
import { say } from "./terminal";

export type Result = { outcome: "done" | "failed"; message?: string };

const SHOW_OUTPUT_EVERY = 200;
const LINES_KEPT = 10;
const CHARACTERS_KEPT = 1500;

/** Shows what is added to the file until `exit` is over. Resolves to the end of it. */
async function showOutput(file: string, exit: Promise<unknown>): Promise<string> {
  let [tail, start] = ["", 0];
  for (let isOver = false; !isOver;) {
    isOver = await Promise.race([exit.then(() => true), sleep(SHOW_OUTPUT_EVERY, false, { ref: false })]);
    for await (const chunk of createReadStream(file, { start }) as AsyncIterable<Buffer>) {
      start += chunk.length;
      process.stderr.write(chunk);
      tail = (tail + String(chunk)).slice(-CHARACTERS_KEPT);
    }
  }
  return tail;
}

async function run(command: string, rabbit: string, variables: Record<string, string>): Promise<string | null> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "warren-"));
  const file = path.join(folder, `${rabbit}.log`);
  say(`${rabbit}: running the command. Its output also goes to ${file}`);
  // A pipe or a terminal can close under it, and its next line of output would then kill it. So would a Ctrl-C, were
  // it not in a session of its own.
  const output = await fs.open(file, "a");
  const child = spawn(command, {
    shell: true,
    env: { ...process.env, ...variables },
    detached: true,
    stdio: ["ignore", output.fd, output.fd],
  });
  // Whether the client stays for it is for the caller to say.
  child.unref();
  const exit = once(child, "exit") as Promise<[number | null, string | null]>;
  const [[code, signal], tail] = await Promise.all([exit, showOutput(file, exit), output.close()]);
  if (code === 0) return fs.rm(folder, { recursive: true, force: true }).then(() => null);
  const lines = stripVTControlCharacters(tail)
    .split(/[\r\n]+/)
    .filter((line) => line.trim())
    .slice(-LINES_KEPT);
  const how = signal ? `The command was ended by ${signal}.` : `The command exited with ${code}.`;
  return lines.length > 0 ? `${how} Its last output: ${lines.join(" | ")}` : how;
}

export async function runScript(command: string, rabbit: string, variables: Record<string, string>): Promise<Result> {
  const failure = await run(command, rabbit, variables).catch(
    (error: unknown) => `The command could not be run: ${messageOf(error)}.`,
  );
  say(`${rabbit}: ${failure ?? "The command succeeded."}`);
  return failure === null ? { outcome: "done" } : { outcome: "failed", message: failure };
}
