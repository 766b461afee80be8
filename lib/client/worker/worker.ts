// What `warren worker` and `roll --exec` both do: claim the work on a rabbit, run its command once, and report its end.
import type { Clock } from "@/lib/common/clock";
import { Signal } from "@/lib/common/signal";
import type { Offer, ReportedRun, WorkerCall, WorkerReply } from "@/lib/maintenance/rolls/worker-calls";

export type Run = Offer & Pick<ReportedRun, "claim" | "output" | "longest" | "again">;
export type Progress = Pick<ReportedRun, "state" | "message" | "group">;

/** Where runs are kept and their commands run. Both outlast the worker, and another worker may share them. */
export type Runs = {
  /** Those that earlier workers have left, and this one is to see to. */
  leftOver(): Run[];
  /** Keeps a new run, before Warren hears of it. */
  add(offer: Offer & Pick<Run, "again">): Run;
  /** Of these two, only the first call for a run has any effect, from whichever worker it comes. */
  begin(run: Run, computes: string, onEnd: () => void): void;
  withdraw(run: Run): void;
  progressOf(run: Run): Progress;
  forget(run: Run, progress: Progress): void;
};

export type Identity = Pick<WorkerCall, "name" | "host" | "instance" | "commands" | "operation">;
type Given = { identity: Identity; runs: Runs; clock: Clock; call: (call: WorkerCall) => Promise<WorkerReply> };

/** Warren said that the rabbit was safe to work on. A word that is older than this is asked for again. */
const LEAVE_TO_BEGIN_LASTS = 5000;
/** After a claim that was turned down, as the same offer may come again at once. */
const REST_AFTER_REFUSAL = 500;

export class Worker {
  readonly #runs: Map<string, Run>;
  readonly #ended: Signal;

  constructor(private readonly given: Given) {
    this.#runs = new Map(given.runs.leftOver().map((run) => [run.claim, run]));
    this.#ended = new Signal(given.clock);
  }

  /** The runs whose end Warren has yet to hear of. */
  open(): (Run & Progress)[] {
    return [...this.#runs.values()].map((run) => ({ ...run, ...this.given.runs.progressOf(run) }));
  }

  claim(offer: Offer & Pick<Run, "again">): void {
    const run = this.given.runs.add(offer);
    this.#runs.set(run.claim, run);
  }

  /** One call to Warren, and what follows from it. Resolves to null if a command has ended first, which cannot wait. */
  async turn(terms: Pick<WorkerCall, "takes" | "wait" | "isLeaving">): Promise<WorkerReply | null> {
    const { identity, runs, clock, call } = this.given;
    const [open, sentAt] = [this.open(), clock.elapsed()];
    const replying = call({ ...identity, ...terms, runs: open.map(({ command: _command, ...reported }) => reported) });
    const isOnlyWaiting = terms.wait > 0 && open.every(({ state }) => state === "running" || state === "unknown");
    const reply = await (isOnlyWaiting ? this.#unlessOneEnds(replying, terms.wait) : replying);
    if (!reply) return null;

    let wasRefused = false;
    for (const run of open) {
      const leave = reply.begin.find(({ claim }) => claim === run.claim);
      if (leave && clock.elapsed() - sentAt < LEAVE_TO_BEGIN_LASTS)
        runs.begin(run, leave.computes, () => this.#ended.notify());
      if (!reply.drop.includes(run.claim)) continue;
      // An earlier call may have had its claim noted, so Warren must hear that it never began.
      if (run.state === "claiming") runs.withdraw(run);
      else this.#forget(run);
      wasRefused ||= run.state === "claiming";
    }
    for (const offer of reply.offers) this.claim(offer);
    if (wasRefused && terms.wait > 0) await this.#ended.wait(REST_AFTER_REFUSAL);
    return reply;
  }

  #forget(run: Run & Progress): void {
    this.given.runs.forget(run, run);
    this.#runs.delete(run.claim);
  }

  /** Nothing is lost with the reply, as the next call gets the same. */
  #unlessOneEnds(replying: Promise<WorkerReply>, wait: number): Promise<WorkerReply | null> {
    return Promise.race([replying, this.#ended.wait(wait).then((hasEnded) => (hasEnded ? null : replying))]);
  }
}
