// Keeps each run of a command in a folder of its own, so that nothing which happens to the worker can cut a firmware
// update short, lose its result, or have it run twice.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as z from "zod";
import type { Progress, Run, Runs } from "./worker";
import { parseJson } from "@/lib/common/json";
import { messageOf } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Offer } from "@/lib/maintenance/rolls/worker-calls";
import { say } from "@/lib/client/output/terminal";

export type SiteCommand = { line: string; longest: number };

type Given = {
  stateDir: string;
  /** Undefined for a run that is another kind of client's. */
  commandFor(offer: Offer): SiteCommand | undefined;
  isOwn(offer: Offer): boolean;
  /** The variables that a command inherits. */
  env: NodeJS.ProcessEnv;
  /** Is given the file that the output goes to, before the command begins. */
  onBegin?(output: string, ended: Promise<unknown>): void;
};

/** It stays to write down the exit code, also when the command's whole process group is told to end. */
const WRAPPER = `trap : HUP INT TERM; /bin/sh -c "$1"; code=$?; echo $code >"$2/exit"; exit $code`;
const WITHDRAWN = "withdrawn";
const MESSAGE_CHARACTERS_READ = 4096;
const LEADER_LEAVES_WITHIN = 1000;

const storedRun = z.object({
  claim: z.uuid(),
  operation: z.string(),
  rabbit: z.string(),
  command: z.string().nullable(),
  output: z.string(),
  longest: z.number(),
  again: z.boolean().optional(),
});

/** Undefined for a file that is not there, which is part of what a folder tells. */
function ifThere<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** A process that runs as another user, as under sudo, may not be signalled, and is alive all the same. */
function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function startOfFile(file: string): string {
  const [buffer, descriptor] = [Buffer.alloc(MESSAGE_CHARACTERS_READ), fs.openSync(file, "r")];
  try {
    return buffer.toString("utf8", 0, fs.readSync(descriptor, buffer));
  } finally {
    fs.closeSync(descriptor);
  }
}

export class RunFolders implements Runs {
  readonly #root: string;
  /** By claim, for those that this process has begun. It holds although someone clears the folder away. */
  readonly #own = new Map<string, { pid?: number; end?: Progress }>();
  /** By claim, the process groups of those that an earlier worker has begun. They too outlast their folders. */
  readonly #adopted = new Map<string, number>();

  constructor(private readonly given: Given) {
    // A process's id means something on one host only, and a home folder is often on many.
    this.#root = path.resolve(given.stateDir, os.hostname());
    try {
      fs.mkdirSync(this.#root, { recursive: true, mode: 0o700 });
      fs.accessSync(this.#root, fs.constants.W_OK);
    } catch (error) {
      throw new Error(
        `Commands' results cannot be kept in ${this.#root}: ${messageOf(error)}. Name a folder with --state-dir.`,
        { cause: error },
      );
    }
  }

  leftOver(): Run[] {
    return fs.readdirSync(this.#root, { withFileTypes: true }).flatMap((entry) => {
      const run = entry.isDirectory() && parseJson(storedRun, this.#read({ claim: entry.name }, "run.json"));
      return run && this.given.isOwn(run) ? run : [];
    });
  }

  add(offer: Offer & Pick<Run, "again">): Run {
    const command = this.given.commandFor(offer);
    // The name goes into a path and a variable, and this worker does only what its own flags allow.
    if (!command || !/^[a-z0-9][a-z0-9.-]*$/.test(offer.rabbit))
      throw new Error("Warren has asked for work that this worker does not offer.");
    const claim = randomUUID();
    const run = { ...offer, claim, output: this.#path({ claim }, `${offer.rabbit}.log`), longest: command.longest };
    fs.mkdirSync(this.#path(run), { recursive: true, mode: 0o700 });
    fs.writeFileSync(this.#path(run, "run.json"), JSON.stringify(run), { flush: true });
    return run;
  }

  begin(run: Run, computes: string, onEnd: () => void): void {
    const command = this.given.commandFor(run);
    if (!command) return this.withdraw(run);
    if (!this.#decide(run, String(process.pid))) return;
    const own: { pid?: number; end?: Progress } = {};
    this.#own.set(run.claim, own);
    say(`${run.rabbit}: running ${run.command ?? "the command"}. Its output goes to ${run.output}`);
    const ended = new Promise<number | null>((resolve, reject) => {
      // A pipe or a terminal can close under it, and its next line of output would then kill it. So would a Ctrl-C, were
      // it not in a session of its own.
      const output = fs.openSync(run.output, "a");
      const variables = { WARREN_RABBIT: run.rabbit, WARREN_COMPUTES: computes, WARREN_OPERATION: run.operation };
      const child = spawn("/bin/sh", ["-c", WRAPPER, "warren-command", command.line, this.#path(run)], {
        env: { ...this.given.env, ...variables, WARREN_MESSAGE: this.#path(run, "message") },
        detached: true,
        stdio: ["ignore", output, output],
      });
      fs.closeSync(output);
      child.once("exit", resolve).once("error", reject).unref();
      own.pid = child.pid;
    }).then(
      // With no code the wrapper was killed, and the command may be running on.
      (code) => (own.end = code === null ? undefined : this.#resultOf(run, code)),
      (error: unknown) =>
        (own.end = { state: "failed", message: `The command could not be run: ${messageOf(error)}.` }),
    );
    void ended.then(onEnd);
    this.given.onBegin?.(run.output, ended);
    if (own.pid) fs.symlinkSync(String(own.pid), this.#path(run, "group"));
  }

  withdraw(run: Run): void {
    this.#decide(run, WITHDRAWN);
  }

  progressOf(run: Run): Progress {
    const own = this.#own.get(run.claim);
    const group = own?.pid ?? this.#groupOf(run);
    const running = { state: "running", group } as const;
    if (group && this.#lingers(run, group)) return running;
    if (own?.end) return own.end;
    const decision = this.#link(run, "decision");
    if (!own && decision === WITHDRAWN) return { state: "withdrawn" };
    // A folder that is gone can no longer tell whether the command began.
    if (!own && !group && decision === undefined)
      return { state: fs.existsSync(this.#path(run, "run.json")) ? "claiming" : "unknown" };
    // Asked before the exit code is read, which is written before the last process ends.
    const isRunning = group ? isAlive(-group) : this.#isOfThisBoot(run) && isAlive(Number(decision));
    const code = /^(\d+)\n$/.exec(this.#read(run, "exit") ?? "")?.[1];
    if (code) return group && this.#lingers(run, group) ? running : this.#resultOf(run, Number(code));
    return isRunning ? running : { state: "unknown" };
  }

  /** The output stays where a person may need it. */
  forget(run: Run, { state, message }: Progress): void {
    if (state === "done" || state === "failed") say(`${run.rabbit}: ${message ?? "The command succeeded."}`);
    const keepsOutput = state === "failed" || state === "unknown";
    fs.rmSync(this.#path(run, "run.json"), { force: true });
    if (!keepsOutput) fs.rmSync(this.#path(run), { recursive: true, force: true });
    this.#own.delete(run.claim);
    this.#adopted.delete(run.claim);
  }

  #path({ claim }: Pick<Run, "claim">, file = ""): string {
    return path.join(this.#root, claim, file);
  }

  #read(run: Pick<Run, "claim">, file: string): string | undefined {
    return ifThere(() => fs.readFileSync(this.#path(run, file), "utf8"));
  }

  #link(run: Run, name: string): string | undefined {
    return ifThere(() => fs.readlinkSync(this.#path(run, name)));
  }

  /** False if another worker was first. A link is made whole or not at all, and this one must outlast a power cut. */
  #decide(run: Run, decision: string): boolean {
    try {
      fs.symlinkSync(decision, this.#path(run, "decision"));
    } catch (error) {
      if (["EEXIST", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "")) return false;
      throw error;
    }
    const folder = fs.openSync(this.#path(run), "r");
    fs.fsyncSync(folder);
    fs.closeSync(folder);
    return true;
  }

  #madeAt(run: Run, file: string): number {
    return ifThere(() => fs.lstatSync(this.#path(run, file)).mtimeMs) ?? 0;
  }

  /** A reboot gives processes' ids out anew. */
  #isOfThisBoot(run: Run): boolean {
    return this.#madeAt(run, "decision") > Date.now() - os.uptime() * 1000;
  }

  /** Until the command's process group is noted, the worker that is starting it stands for it. */
  #groupOf(run: Run): number | undefined {
    const group = this.#isOfThisBoot(run) && this.#link(run, "group");
    if (group) this.#adopted.set(run.claim, Number(group));
    return this.#adopted.get(run.claim);
  }

  /**
   * Something that the command has started outlives it, as a script does when only its shell is killed. The group's
   * leader leaves once it has written the exit code, so one that is there much later is a stranger with the same id.
   */
  #lingers(run: Run, group: number): boolean {
    return isAlive(-group) && (!isAlive(group) || Date.now() - this.#madeAt(run, "exit") < LEADER_LEAVES_WITHIN);
  }

  /**
   * A failure's text goes into the Storage's annotations, the chat and the record, so it holds none of the command's
   * output: under `set -x` that has passwords and tokens in it, and no pattern finds them all.
   */
  #resultOf(run: Run, code: number): Progress {
    if (code === 0) return { state: "done" };
    const message = tidyText(ifThere(() => startOfFile(this.#path(run, "message"))) ?? "");
    const how = `The command exited with ${code} on ${os.hostname()}. Its output is in ${run.output} there.`;
    return { state: "failed", message: `${how}${message && ` It says: ${message}`}` };
  }
}
