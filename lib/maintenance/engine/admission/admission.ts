// Under a limit, steps go out in rounds: take the Lease, count who is out afresh, let each write, give the Lease up.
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

type Count = { lease: HeldLease; waits: Map<number, Waiting>; at: number };
type Round = { steps: Set<number>; left: Promise<void>[]; count: Promise<Count | null> };

/** The Lease keeps other Warrens from changing the count, but not other tools or faults. */
const COUNT_STAYS_GOOD_FOR = 30_000;

export class Admission {
  readonly #lease: Lease;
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

  /** Null while another Warren has the Lease. */
  async permitFor({ id }: Step): Promise<Permit | null> {
    const round = (this.#gathering ??= this.#gather());
    let leave = () => {};
    round.steps.add(id);
    round.left.push(new Promise((resolve) => (leave = resolve)));
    const count = await round.count;
    const isRecent = ({ at }: Count) => this.needs.clock.elapsed() - at < COUNT_STAYS_GOOD_FOR;
    return (
      count && { waiting: count.waits.get(id), coversWrite: () => count.lease.coversWrite() && isRecent(count), leave }
    );
  }

  #gather(): Round {
    const [steps, left]: [Set<number>, Promise<void>[]] = [new Set(), []];
    const count = Promise.all([this.#lastRound, sleep(this.needs.clock, 0)]).then(() => {
      this.#gathering = null;
      return this.#count(steps);
    });
    this.#lastRound = count.then(
      (counted) => counted && Promise.all(left).then(() => this.#giveUp(counted.lease)),
      // Each step hears of it from its own call.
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
      // Before the read, so that a write which is applied meanwhile is in one or the other.
      const claims = waitingList.claims(steps);
      const index = await reads.ofFleet();
      const fleet = () => index.names().flatMap((name) => joinRabbit(index, name) ?? []);
      const waits = waitingList.schedule(fleet, claims);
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

  /** A write that may still land is counted here, but not by another Warren, so the Lease stays until it cannot. */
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
