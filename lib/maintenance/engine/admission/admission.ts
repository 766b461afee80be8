// Gives out permits, so that Warren takes no more rabbits out than the site's limits allow, even with a second Warren
// on the cluster. It works in rounds, one at a time. A round gathers the steps that ask, takes the Lease, counts who is
// out by a fresh read, tells each step whether it may write, and releases the Lease once all have left.
import { type Cluster, WRITE_DEADLINE } from "@/lib/cluster/cluster";
import type { FreshReads } from "@/lib/cluster/fresh-read";
import { type HeldLease, Lease, LEASE_NAME } from "@/lib/cluster/lease";
import { type Chance, type Clock, sleep } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import { takesOut } from "@/lib/maintenance/actions/actions";
import type { Waiting } from "@/lib/maintenance/actions/progress";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import { requestOf, type Step } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { joinRabbit } from "@/lib/model/rabbits/rabbit";
import type { Permit } from "./permit";
import type { WaitingList } from "./waiting-list";

type Needs = {
  cluster: Cluster;
  reads: FreshReads;
  operations: OperationStore;
  memories: Memories;
  waitingList: WaitingList;
  clock: Clock;
  chance: Chance;
  settings: { leaseNamespace: string };
};

/** `waits` has the steps that may not write, by id. `at` is on the monotonic clock. */
type Count = { lease: HeldLease; waits: Map<number, Waiting>; at: number };
/**
 * `left` has a promise for each permit, which resolves when its step gives the permit up by calling `leave`. `count` is
 * null if another Warren held the Lease.
 */
type Round = { steps: Set<number>; left: Promise<void>[]; count: Promise<Count | null> };

/**
 * A count expires even while the Lease is held. The Lease stops other Warrens from taking rabbits out, but it does not
 * stop other tools, or faults.
 */
const COUNT_STAYS_GOOD_FOR = 30_000;

export class Admission {
  readonly #lease: Lease;
  /** The next round, while steps can still join it. */
  #gathering: Round | null = null;
  #lastRound: Promise<unknown> = Promise.resolve();
  #cancelRelease: (() => void) | undefined;

  constructor(private readonly needs: Needs) {
    const { cluster, clock, chance, settings } = needs;
    this.#lease = new Lease(cluster, clock, settings.leaseNamespace, `warren_${chance.id()}`);
  }

  /** Resolves when no round is left. */
  async over(): Promise<void> {
    await this.#lastRound;
  }

  /** Joins the next round, and resolves once that has counted. Null while another Warren has the Lease. */
  async permitFor({ id }: Step): Promise<Permit | null> {
    const round = (this.#gathering ??= this.#gather());
    let leave = () => {};
    round.steps.add(id);
    round.left.push(new Promise((resolve) => (leave = resolve)));
    const count = await round.count;
    const isRecent = ({ at }: Count) => this.needs.clock.elapsed() - at < COUNT_STAYS_GOOD_FOR;
    if (!count) return null;
    return { waiting: count.waits.get(id), coversWrite: () => count.lease.coversWrite() && isRecent(count), leave };
  }

  #gather(): Round {
    const steps = new Set<number>();
    const left: Promise<void>[] = [];
    // Waiting for a timer tick lets the steps of one batch join the same round.
    const count = Promise.all([this.#lastRound, sleep(this.needs.clock, 0)]).then(() => {
      this.#gathering = null;
      return this.#count(steps);
    });
    this.#lastRound = count.then(
      (counted) => counted && Promise.all(left).then(() => this.#giveUp(counted.lease)),
      // A failed count reaches each step through its own `permitFor`, and must not keep the next round from starting.
      () => undefined,
    );
    return { steps, left, count };
  }

  async #count(steps: Set<number>): Promise<Count | null> {
    const { reads, waitingList, clock, settings } = this.needs;
    this.#cancelRelease?.();
    const lease = await this.#lease.tryAcquire().catch((error: unknown) => {
      const name = `${settings.leaseNamespace}/${LEASE_NAME}`;
      throw new Error(`The Lease ${name} cannot be taken: ${messageOf(error)}`, { cause: error });
    });
    if (!lease) return null;
    try {
      // List the claims before the read. A write that is applied meanwhile then counts either as a claim or in the
      // read. In the other order it could be missed by both.
      const claims = waitingList.claims(steps);
      const index = await reads.ofFleet();
      const fleet = () => index.names().flatMap((name) => joinRabbit(index, name) ?? []);
      const waits = waitingList.schedule(fleet, claims);
      // `waits` lists only steps that are standing in line for a slot, which `claims` are. A step that has dropped out
      // of the line is missing from it too, and must not be taken for one that may go ahead.
      for (const id of steps) {
        if (!claims.some(({ step }) => step === id))
          waits.set(id, { on: "slot", waitsFor: "a count", expectedAt: null });
      }
      return { lease, waits, at: clock.elapsed() };
    } catch (error) {
      await this.#giveUp(lease);
      throw error;
    }
  }

  /**
   * Releases the Lease, but not while an unresolved write may still take a rabbit out. This Warren counts such a write,
   * but another knows nothing of it. So the Lease stays held until the write's deadline has passed.
   */
  #giveUp(lease: HeldLease): Promise<void> {
    const { operations, memories, clock } = this.needs;
    const unresolved = operations.active().filter((step) => step.pending && takesOut(requestOf(step).action));
    const left = Math.max(
      0,
      ...unresolved.map(({ rabbit }) => memories.of(rabbit).sentAt + WRITE_DEADLINE - clock.elapsed()),
    );
    if (left === 0) return lease.release();
    this.#cancelRelease = clock.after(left, () => {
      if (!this.#gathering) this.#lastRound = this.#lastRound.then(() => lease.release());
    });
    return lease.keep();
  }
}
