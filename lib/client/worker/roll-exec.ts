// `warren roll --exec`: a worker that runs one command for one roll, and can ask the person at its terminal.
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

/**
 * Copies what is appended to the file to standard error, until the command has ended. The file is held open, so the
 * last lines are still shown if the run's folder is removed first.
 */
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
  /** The rabbits whose work has begun, but whose result this client cannot learn. A person must report it. */
  readonly #leftAlone = new Set<string>();
  /** The rabbits whose work had already begun at this client's first call. */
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

  /**
   * Whether a rabbit is partway through the roll. If the client left now, that rabbit would not get its command, or the
   * result of its recovery check would not be shown.
   */
  hasBegun({ rabbits }: OperationView): boolean {
    return rabbits.some(
      ({ name, phase, state }) =>
        phase !== "queued" && phase !== "ended" && state !== "needs-answer" && !this.#leftAlone.has(name),
    );
  }

  async turn(terms: Parameters<Worker["turn"]>[0]): Promise<OperationView> {
    const roll = (await this.worker.turn(terms))?.roll;
    // There is no reply if a command ended during the call. Call again at once, to report its result.
    if (!roll) return this.turn(terms);
    this.#begunEarlier ??= new Set(roll.rabbits.flatMap(({ name, workStarted }) => (workStarted ? name : [])));
    const known = new Set(this.worker.open().flatMap(({ rabbit, state }) => (state === "unknown" ? [] : rabbit)));
    // Work that has begun, that is not known to be running, and whose result this client does not have either.
    const inDoubt = roll.rabbits.filter(
      ({ name, waitingOn, workStarted, runState }) =>
        waitingOn === "work" && workStarted && runState !== "running" && !known.has(name) && !this.#leftAlone.has(name),
    );
    if (terms.takes === "none") return roll;
    for (const step of inDoubt) {
      if (await this.#mayRunAgain(roll, step))
        this.worker.claim({ operation: roll.id, rabbit: step.name, command: null, again: true });
    }
    return roll;
  }

  /**
   * Decides about work that has begun and has no result. Work from before this client started is run again if the
   * person agrees. Any other is left for a person to report.
   */
  async #mayRunAgain({ id }: OperationView, { name, workStarted }: StepView): Promise<boolean> {
    const report = `warren work ${id} ${name} --outcome done|failed`;
    const where = workStarted?.run ? ` on ${workStarted.run.host}` : "";
    const begun = `${workStarted?.by} began the work on ${name}${where} at ${workStarted?.at}, and no result has come.`;
    if (this.#begunEarlier?.has(name)) {
      const isAccepted = this.options.accept?.includes(RUN_AGAIN);
      // A prompt would block the reporting of our own commands' results, so ask later.
      if (!isAccepted && this.busy) return false;
      if (!isAccepted && !mayAsk(this.options))
        throw new Stop(
          "refused",
          `${begun} It may still be running. Report it with "${report}", or add --accept ${RUN_AGAIN}.`,
        );
      // Consent covers one more run. If that one's result is lost too, the command is not run yet again.
      this.#begunEarlier.delete(name);
      if (isAccepted || (await saysYes(`${begun} It may still be running. Run the command again?`))) return true;
    }
    say(`${begun} The roll waits for it: ${report}`);
    this.#leftAlone.add(name);
    return false;
  }
}

/**
 * Returns a function that makes the client once the roll's id is known. The state folder is opened right away, so that
 * an unwritable one stops the request before any rabbit goes out.
 */
export function prepareExec(server: Server, line: string, options: Executing): (id: string) => RollClient {
  let operation: string | undefined;
  const runs: RunFolders = openRunFolders({
    stateDir: options.stateDir,
    env: process.env,
    isOwn: (run) => run.operation === operation && run.command === null,
    commandFor: (offer) =>
      offer.operation === operation ? { line, longest: options.longest ?? USUAL_LONGEST } : undefined,
    // Failing to show the output does no harm, as it is in its file anyway.
    onBegin: (output, ended) => void showOutput(output, ended).catch(() => undefined),
  });
  return (id) => {
    operation = id.trim();
    return new RollExec(startWorker(server, runs, { commands: [], operation }), options);
  };
}
