// `roll --exec`: a worker with one command and one roll, and a person at its terminal.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "./worker";
import { listed } from "@/lib/common/words";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { type Consenting, mayAsk, saysYes } from "@/lib/client/operations/consent";
import { Stop } from "@/lib/client/exit";
import type { RollClient } from "@/lib/client/operations/follow";
import type { RunFolders } from "./run-folders";
import type { Server } from "@/lib/client/server";
import { openRunFolders, startWorker } from "./start-worker";
import { say } from "@/lib/client/output/terminal";
import { USUAL_LONGEST } from "@/lib/client/commands/worker-commands";

export type Executing = Consenting & { longest?: number; stateDir?: string };

const RUN_AGAIN = "run-again";
const SHOW_OUTPUT_EVERY = 200;

/** Shows what is added to the file until the command has ended. The file is held open, so its removal changes nothing. */
async function showOutput(file: string, ended: Promise<unknown>): Promise<void> {
  const handle = await fs.promises.open(file);
  for (let isOver = false; !isOver;) {
    isOver = await Promise.race([ended.then(() => true), sleep(SHOW_OUTPUT_EVERY, false, { ref: false })]);
    for (let read = await handle.read(); read.bytesRead > 0; read = await handle.read())
      process.stderr.write(read.buffer.subarray(0, read.bytesRead));
  }
  await handle.close();
}

class RollExec implements RollClient {
  /** Work whose end this client cannot learn, and that is left to a person. */
  readonly #leftAlone = new Set<string>();
  /** Work that had begun before this client came. */
  #begunEarlier: Set<string> | undefined;

  constructor(
    private readonly worker: Worker,
    private readonly options: Consenting,
  ) {}

  get busy(): boolean {
    return this.worker.open().some(({ state }) => state !== "unknown");
  }

  whatIsLeft(): string | null {
    const open = this.worker.open();
    const running = open.flatMap(({ rabbit, state }) => (state === "running" ? rabbit : []));
    const ended = open.flatMap(({ rabbit, state }) => (state === "done" || state === "failed" ? rabbit : []));
    if (running.length > 0)
      return `The command for ${listed(running)} is still running. Take the roll up again on this host, and its end is reported.`;
    return ended.length > 0
      ? `The result for ${listed(ended)} is kept, and is reported when the roll is taken up again on this host.`
      : null;
  }

  /** Whether a rabbit has gone out that would be left without its work, or without word of its check. */
  hasBegun({ rabbits }: OperationView): boolean {
    return rabbits.some(
      ({ name, phase, state }) =>
        phase !== "queued" && phase !== "ended" && state !== "needs-answer" && !this.#leftAlone.has(name),
    );
  }

  async turn(terms: Parameters<Worker["turn"]>[0]): Promise<OperationView> {
    const roll = (await this.worker.turn(terms))?.roll;
    if (!roll) return this.turn(terms);
    this.#begunEarlier ??= new Set(roll.rabbits.flatMap(({ name, workStarted }) => (workStarted ? name : [])));
    const known = new Set(this.worker.open().flatMap(({ rabbit, state }) => (state === "unknown" ? [] : rabbit)));
    const inDoubt = roll.rabbits.filter(
      ({ name, waitingOn, workStarted, runState }) =>
        waitingOn === "work" && workStarted && runState !== "running" && !known.has(name) && !this.#leftAlone.has(name),
    );
    for (const step of terms.takes === "none" ? [] : inDoubt) {
      if (await this.#mayRunAgain(roll, step))
        this.worker.claim({ operation: roll.id, rabbit: step.name, command: null, again: true });
    }
    return roll;
  }

  async #mayRunAgain({ id }: OperationView, { name, workStarted }: StepView): Promise<boolean> {
    const report = `warren work ${id} ${name} --outcome done|failed`;
    const where = workStarted?.run ? ` on ${workStarted.run.host}` : "";
    const begun = `${workStarted?.by} began the work on ${name}${where} at ${workStarted?.at}, and no result has come.`;
    if (this.#begunEarlier?.has(name)) {
      const isAccepted = this.options.accept?.includes(RUN_AGAIN);
      // Asking would hold up the results of our own commands.
      if (!isAccepted && this.busy) return false;
      if (!isAccepted && !mayAsk(this.options))
        throw new Stop(
          "refused",
          `${begun} It may still be running. Report it with "${report}", or add --accept ${RUN_AGAIN}.`,
        );
      // The word holds for one more run, and not for as many as go astray.
      this.#begunEarlier.delete(name);
      if (isAccepted || (await saysYes(`${begun} It may still be running. Run the command again?`))) return true;
    }
    say(`${begun} The roll waits for it: ${report}`);
    this.#leftAlone.add(name);
    return false;
  }
}

/** The folder is opened at once, so that one which cannot be written stops the request before any rabbit goes out. */
export function prepareExec(server: Server, line: string, options: Executing): (id: string) => RollClient {
  let operation: string | undefined;
  const runs: RunFolders = openRunFolders({
    stateDir: options.stateDir,
    env: process.env,
    isOwn: (run) => run.operation === operation && run.command === null,
    commandFor: (offer) =>
      offer.operation === operation ? { line, longest: options.longest ?? USUAL_LONGEST } : undefined,
    // The output is in its file whether or not it can be shown.
    onBegin: (output, ended) => void showOutput(output, ended).catch(() => undefined),
  });
  return (id) => {
    operation = id.trim();
    return new RollExec(startWorker(server, runs, { commands: [], operation }), options);
  };
}
