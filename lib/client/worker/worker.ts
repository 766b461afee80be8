// The protocol of `warren worker` and `roll --exec`. The server offers the work on a rabbit. The worker claims it by
// storing a run under a random id (the claim) and sending that. If the server answers "begin", the worker runs the
// command once, and reports the run in every call until the server answers "drop".
import type { Clock } from "@/lib/common/clock";
import { Signal } from "@/lib/common/signal";
import type { Offer, ReportedRun, WorkerCall, WorkerReply } from "@/lib/maintenance/rolls/worker-calls";

export type Run = Offer & Pick<ReportedRun, "claim" | "output" | "longest" | "again">;
export type RunProgress = Pick<ReportedRun, "state" | "message" | "group">;

/** Stores runs and runs their commands. Both outlive the worker's process, and another worker may share the store. */
export type Runs = {
  /** The runs that earlier workers left unfinished, and that this one must report. */
  leftOver(): Run[];
  /** Stores a new run. This happens before the server hears of the claim. */
  add(offer: Offer & Pick<Run, "again">): Run;
  /**
   * `begin` starts a run's command, and `withdraw` ensures that it never starts. For each run, only the first call of
   * either has any effect, whichever worker makes it.
   */
  begin(run: Run, computes: string, onEnd: () => void): void;
  withdraw(run: Run): void;
  progressOf(run: Run): RunProgress;
  forget(run: Run, progress: RunProgress): void;
};

export type Identity = Pick<WorkerCall, "name" | "host" | "instance" | "commands" | "operation">;
type Given = { identity: Identity; runs: Runs; clock: Clock; call: (call: WorkerCall) => Promise<WorkerReply> };

/**
 * "Begin" means that the rabbit was safe to work on when the server answered. If the call took longer than this, the
 * command is not started, and the next call asks again.
 */
const GO_AHEAD_LASTS = 5000;
/** The pause after a refused claim. The same offer may come again at once, which would make a busy loop. */
const REST_AFTER_REFUSAL = 500;

export class Worker {
  readonly #runs: Map<string, Run>;
  readonly #ended: Signal;

  constructor(private readonly given: Given) {
    this.#runs = new Map(given.runs.leftOver().map((run) => [run.claim, run]));
    this.#ended = new Signal(given.clock);
  }

  /** The runs that the server has not yet told this worker to drop, each with its present state. */
  open(): (Run & RunProgress)[] {
    return [...this.#runs.values()].map((run) => ({ ...run, ...this.given.runs.progressOf(run) }));
  }

  claim(offer: Offer & Pick<Run, "again">): void {
    const run = this.given.runs.add(offer);
    this.#runs.set(run.claim, run);
  }

  /**
   * Makes one call to the server, and acts on the reply. Resolves to null if a command ends while the server holds the
   * call open, so that the caller can report the result at once.
   */
  async turn(terms: Pick<WorkerCall, "takes" | "wait" | "isLeaving">): Promise<WorkerReply | null> {
    const { identity, runs, clock, call } = this.given;
    const open = this.open();
    const sentAt = clock.elapsed();
    const replying = call({ ...identity, ...terms, runs: open.map(({ command: _command, ...reported }) => reported) });
    const isOnlyWaiting = terms.wait > 0 && open.every(({ state }) => state === "running" || state === "unknown");
    const reply = await (isOnlyWaiting ? this.#unlessOneEnds(replying, terms.wait) : replying);
    if (!reply) return null;

    let wasRefused = false;
    for (const run of open) {
      const goAhead = reply.begin.find(({ claim }) => claim === run.claim);
      if (goAhead && clock.elapsed() - sentAt < GO_AHEAD_LASTS)
        runs.begin(run, goAhead.computes, () => this.#ended.notify());
      if (!reply.drop.includes(run.claim)) continue;
      // The server may have recorded this claim in an earlier call whose reply was lost. So keep the run as withdrawn,
      // and the next call tells the server that it never began.
      if (run.state === "claiming") runs.withdraw(run);
      else this.#forget(run);
      wasRefused ||= run.state === "claiming";
    }
    for (const offer of reply.offers) this.claim(offer);
    if (wasRefused && terms.wait > 0) await this.#ended.wait(REST_AFTER_REFUSAL);
    return reply;
  }

  #forget(run: Run & RunProgress): void {
    this.given.runs.forget(run, run);
    this.#runs.delete(run.claim);
  }

  /** The reply, or null if a command ends first. Ignoring the reply is safe, as the next call gets the same answers. */
  #unlessOneEnds(replying: Promise<WorkerReply>, wait: number): Promise<WorkerReply | null> {
    return Promise.race([replying, this.#ended.wait(wait).then((hasEnded) => (hasEnded ? null : replying))]);
  }
}
