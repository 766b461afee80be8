// One Warren of the race model. It follows the queue's protocol, and yields wherever the queue awaits.
import { POLICY } from "@/lib/rabbits/builders.test-support";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import type { Request } from "./actions";
import { type Change, writeFor } from "./changes";
import { decide } from "./decide";
import type { Finding } from "./findings";
import { Ledger, toMember } from "./limits";
import { LIMITS, type ModelCluster, seenIn, type View } from "./model-cluster.test-support";
import { situation } from "./requests.test-support";
import { SettleClock } from "./settle-clock";
import { type Hold, takeTurns } from "./turns";

export type Safeguards = { lease: boolean; freshRead: boolean; settle: boolean };
type Step = { request: Request; made: Change[]; accepted: Finding[]; settle: SettleClock };

const LONGEST_LAG = 3000;
const READ_STAYS_FRESH_FOR = 5000;

export class ModelWarren {
  /** By rabbit, in order of arrival. */
  readonly steps = new Map<string, Step>();
  /** Every write that went in, and how each step ended. */
  readonly history: string[] = [];
  readonly process = this.#run();
  #cache = { at: 0, view: new Map() as View };

  constructor(
    private readonly cluster: ModelCluster,
    private readonly safeguards: Safeguards,
  ) {}

  ask(name: string, request: Request): void {
    if (!this.steps.has(name)) this.steps.set(name, { request, made: [], accepted: [], settle: new SettleClock() });
  }

  *#run(): Generator<void, never> {
    const { cluster, safeguards } = this;
    for (;;) {
      yield;
      if (cluster.now - this.#cache.at > LONGEST_LAG) this.#cache = { at: cluster.now, view: cluster.view };
      const cached = this.#cache.view;
      const cachedHolds = this.#holds(cached);
      const due = [...this.steps].filter(
        ([name, step]) => this.#decide(step, seenIn(cached, name), cachedHolds).next !== "wait",
      );
      if (due.length === 0 || (safeguards.lease && cluster.leaseHeld)) continue;

      cluster.leaseHeld = true;
      yield;
      const start = { at: cluster.now, view: cluster.view };
      const read = safeguards.freshRead ? cluster.view : cached;
      const holds = this.#holds(read);
      for (const [name, step] of due) yield* this.#runStep(step, seenIn(read, name), holds, start);
      cluster.leaseHeld = false;
    }
  }

  *#runStep(step: Step, read: Rabbit, holds: Map<string, Hold>, start: { at: number; view: View }): Generator<void> {
    const { cluster } = this;
    const { name } = read;
    for (let rabbit = read; this.steps.get(name) === step;) {
      const move = this.#decide(step, rabbit, holds);
      if (move.next === "ask") step.accepted.push(...move.findings);
      if (move.next === "end") {
        this.history.push(move.state);
        this.steps.delete(name);
      }
      if (move.next !== "write" || cluster.now - start.at >= READ_STAYS_FRESH_FOR) return;

      const write = writeFor(move.change, rabbit, {
        by: step.request.actor,
        reason: "model",
        now: new Date(cluster.now),
      });
      yield;
      if (cluster.patch(rabbit, write, step.request, start.view)) {
        step.made.push(move.change);
        this.history.push(move.change.kind);
        if (move.waitAfter) return;
      } else this.history.push("conflict");
      // Neither a reply nor the read after a conflict brings news of jobs.
      rabbit = { ...seenIn(cluster.view, name), jobs: read.jobs };
    }
  }

  #holds(view: View): Map<string, Hold> {
    const claims = [...this.steps].map(([rabbit, { request }]) => ({ rabbit, request, startsDrain: false }));
    const ledger = new Ledger(
      LIMITS,
      [...view.values()].map((rabbit) => toMember(rabbit)),
    );
    return takeTurns(claims, ledger, { spacing: 0, lastStart: 0 }, this.cluster.now);
  }

  #decide(step: Step, rabbit: Rabbit, holds: Map<string, Hold>) {
    const { now } = this.cluster;
    const quietSince = step.settle.look(rabbit, now);
    const policy = this.safeguards.settle ? POLICY : { ...POLICY, settle: 0 };
    const given = { ...step, now, policy, quietSince, hold: holds.get(rabbit.name) };
    return decide(situation(step.request.action, { step: given }, rabbit));
  }
}
