// Runs a roll's command so that nothing which happens to the client can cut a firmware update short.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/notes-text";
import { say } from "./terminal";

export type Result = { outcome: "done" | "failed"; message?: string };

const SHOW_OUTPUT_EVERY = 200;
const MESSAGE_BYTES_READ = 4096;

/** Shows what is added to the file until `exit` is over. */
async function showOutput(file: string, exit: Promise<unknown>): Promise<void> {
  let start = 0;
  for (let isOver = false; !isOver;) {
    isOver = await Promise.race([exit.then(() => true), sleep(SHOW_OUTPUT_EVERY, false, { ref: false })]);
    for await (const chunk of createReadStream(file, { start }) as AsyncIterable<Buffer>) {
      start += chunk.length;
      process.stderr.write(chunk);
    }
  }
}

/**
 * Resolves to why it failed, or null. That text goes into the Storage's annotations, the chat and the record, so it
 * holds none of the command's output: under `set -x` that has passwords and tokens in it, and no pattern finds them all.
 */
async function run(command: string, rabbit: string, variables: Record<string, string>): Promise<string | null> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "warren-"));
  const [file, messageFile] = [path.join(folder, `${rabbit}.log`), path.join(folder, "message")];
  say(`${rabbit}: running the command. Its output also goes to ${file}`);
  // A pipe or a terminal can close under it, and its next line of output would then kill it. So would a Ctrl-C, were
  // it not in a session of its own.
  const output = await fs.open(file, "a");
  const child = spawn(command, {
    shell: true,
    env: { ...process.env, ...variables, WARREN_MESSAGE: messageFile },
    detached: true,
    stdio: ["ignore", output.fd, output.fd],
  });
  // Whether the client stays for it is for the caller to say.
  child.unref();
  const exit = once(child, "exit") as Promise<[number | null, string | null]>;
  const [[code, signal]] = await Promise.all([exit, showOutput(file, exit), output.close()]);
  if (code === 0) return fs.rm(folder, { recursive: true, force: true }).then(() => null);
  // Most commands write no message, and then there is no such file.
  const message = tidyText(await text(createReadStream(messageFile, { end: MESSAGE_BYTES_READ })).catch(() => ""));
  const how = signal ? `was ended by ${signal}` : `exited with ${code}`;
  return `The command ${how} on ${os.hostname()}. Its output is in ${file} there.${message && ` It says: ${message}`}`;
}

export async function runScript(command: string, rabbit: string, variables: Record<string, string>): Promise<Result> {
  const failure = await run(command, rabbit, variables).catch(
    (error: unknown) => `The command could not be run: ${messageOf(error)}.`,
  );
  say(`${rabbit}: ${failure ?? "The command succeeded."}`);
  return failure === null ? { outcome: "done" } : { outcome: "failed", message: failure };
}
