// Runs a worker's commands, and keeps the state of each run in a folder of its own. So a worker that is killed or
// restarted cannot cut a firmware update short, lose its result, or run it twice.
//
// A run's folder is STATE_DIR/HOST/CLAIM, where the claim is the run's random id. It holds:
//   run.json    what is to be run, written before the server hears of the claim
//   decision    a symlink whose target is the pid of the worker that began the command, or "withdrawn"
//   group       a symlink whose target is the id of the command's process group
//   exit        the command's exit code, once it has ended
//   message     what the command wrote to $WARREN_MESSAGE, if anything
//   RABBIT.log  the command's output
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as z from "zod";
import type { RunProgress, Run, Runs } from "./worker";
import { parseJson } from "@/lib/common/json";
import { messageOf } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Offer } from "@/lib/maintenance/rolls/worker-calls";
import { say } from "@/lib/client/output/terminal";

export type SiteCommand = { line: string; longest: number };

type Given = {
  stateDir: string;
  /** The command line to run for an offer. Undefined if this client does not offer that command. */
  commandFor(offer: Offer): SiteCommand | undefined;
  /**
   * Whether a run that was left in the folder is this client's to report. `worker` and `roll --exec` share the folder.
   */
  isOwn(offer: Offer): boolean;
  /** The variables that a command inherits. */
  env: NodeJS.ProcessEnv;
  /** Called when a command starts, with the file that its output goes to. */
  onBegin?(output: string, ended: Promise<unknown>): void;
};

/**
 * The shell script that runs a command ($1) and writes its exit code into the run's folder ($2). The trap keeps it
 * alive to do that even when the whole process group is sent a signal.
 */
const WRAPPER = `trap : HUP INT TERM; /bin/sh -c "$1"; code=$?; echo $code >"$2/exit"; exit $code`;
const WITHDRAWN = "withdrawn";
const MESSAGE_CHARACTERS_READ = 4096;
/** The wrapper, which leads the process group, exits within this time of writing the exit code. */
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

/** Undefined for a missing file. That is no error here: which files exist tells how far a run has got. */
function ifThere<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** A negative `pid` means a process group. EPERM means that it exists but belongs to another user, as under sudo. */
function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function startOfFile(file: string): string {
  const buffer = Buffer.alloc(MESSAGE_CHARACTERS_READ);
  const descriptor = fs.openSync(file, "r");
  try {
    return buffer.toString("utf8", 0, fs.readSync(descriptor, buffer));
  } finally {
    fs.closeSync(descriptor);
  }
}

export class RunFolders implements Runs {
  readonly #root: string;
  /** By claim, the runs that this process began. Kept in memory too, in case someone deletes the folder. */
  readonly #own = new Map<string, { pid?: number; end?: RunProgress }>();
  /** By claim, the process groups of runs that an earlier worker began. Kept in memory for the same reason. */
  readonly #adopted = new Map<string, number>();

  constructor(private readonly given: Given) {
    // Each host gets its own subfolder: a pid is valid on one host only, and a home folder is often shared by many.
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
    // Do not trust the server: run only commands that this worker's flags offer, and check the rabbit's name, which
    // goes into a path and an environment variable.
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
    const own: { pid?: number; end?: RunProgress } = {};
    this.#own.set(run.claim, own);
    say(`${run.rabbit}: running ${run.command ?? "the command"}. Its output goes to ${run.output}`);
    const ended = new Promise<number | null>((resolve, reject) => {
      // The output goes to a file, because a pipe or a terminal can close, and the command's next write would then kill
      // it. The command is detached into a session of its own, so that a Ctrl-C does not reach it.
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
      // No code means that a signal killed the wrapper. The command itself may still be running, so there is no result.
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

  progressOf(run: Run): RunProgress {
    const own = this.#own.get(run.claim);
    const group = own?.pid ?? this.#groupOf(run);
    const running = { state: "running", group } as const;
    if (group && this.#lingers(run, group)) return running;
    if (own?.end) return own.end;
    const decision = this.#link(run, "decision");
    if (!own && decision === WITHDRAWN) return { state: "withdrawn" };
    // With no decision the command has not begun, unless the folder has been deleted, and then nobody can tell.
    if (!own && !group && decision === undefined)
      return { state: fs.existsSync(this.#path(run, "run.json")) ? "claiming" : "unknown" };
    // Check for life before reading the exit code. The wrapper writes the code and then exits, so in the other order a
    // command that ended between the two reads would seem to have died with no result. Until the group is written down,
    // the pid of the worker that is starting the command is checked in its place.
    const isRunning = group ? isAlive(-group) : this.#isOfThisBoot(run) && isAlive(Number(decision));
    const code = /^(\d+)\n$/.exec(this.#read(run, "exit") ?? "")?.[1];
    if (code) return group && this.#lingers(run, group) ? running : this.#resultOf(run, Number(code));
    return isRunning ? running : { state: "unknown" };
  }

  /**
   * Drops a run that the server is done with. If it failed or its result is unknown, its output is kept for a person.
   */
  forget(run: Run, { state, message }: RunProgress): void {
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

  /**
   * Records that the run begins or is withdrawn. False if that was decided already, perhaps by another worker, or if
   * the folder is gone. Creating a symlink is atomic and fails if it exists, so only one decision wins. It is synced to
   * disk, so that the command cannot run a second time after a power cut.
   */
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

  /** Whether the run began since this host last booted. A pid from before that may now belong to any process. */
  #isOfThisBoot(run: Run): boolean {
    return this.#madeAt(run, "decision") > Date.now() - os.uptime() * 1000;
  }

  /** The process group of a run that another worker began. Undefined until that worker has written it down. */
  #groupOf(run: Run): number | undefined {
    const group = this.#isOfThisBoot(run) && this.#link(run, "group");
    if (group) this.#adopted.set(run.claim, Number(group));
    return this.#adopted.get(run.claim);
  }

  /**
   * Whether the command still has processes although the wrapper has ended or is ending, as when only a script's shell
   * is killed. The wrapper leads the group, and exits right after writing the exit code. So a leader that is alive much
   * later is an unrelated process that has been given the same pid.
   */
  #lingers(run: Run, group: number): boolean {
    return isAlive(-group) && (!isAlive(group) || Date.now() - this.#madeAt(run, "exit") < LEADER_LEAVES_WITHIN);
  }

  /**
   * A failure's message goes into the Storage's annotations, the chat and the record, so it must hold none of the
   * command's output. Under `set -x` that output has passwords and tokens in it, and no pattern finds them all.
   */
  #resultOf(run: Run, code: number): RunProgress {
    if (code === 0) return { state: "done" };
    const message = tidyText(ifThere(() => startOfFile(this.#path(run, "message"))) ?? "");
    const how = `The command exited with ${code} on ${os.hostname()}. Its output is in ${run.output} there.`;
    return { state: "failed", message: `${how}${message && ` It says: ${message}`}` };
  }
}
