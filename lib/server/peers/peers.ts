// Polls the peers, which are other clusters' Warrens, in the background, so that no request ever waits for one.
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Peer } from "@/lib/server/settings/peer";
import { type ClusterSummary, type PeerState, unreachable } from "./cluster-summary";
import { readPeer } from "./read-peer";

type Needs = { clock: Clock; chance: Chance; log: Log; settings: { peer: Peer[] } };

const READ_EVERY = 5000;

export class Peers {
  readonly #states = new Map<string, PeerState>();
  readonly #queues: WorkQueue[];

  constructor(private readonly needs: Needs) {
    const { settings, clock, chance, log } = needs;
    const onError = (error: unknown, peer: string) => log.error({ err: error, peer }, "a peer cannot be read");
    this.#queues = settings.peer.map((peer) => {
      const queue = new WorkQueue(() => this.#read(peer), { clock, chance, onError });
      queue.wake(peer.name);
      return queue;
    });
  }

  summaries(): ClusterSummary[] {
    return this.needs.settings.peer.map(({ name, url }) => ({
      name,
      url,
      ...(this.#states.get(name) ?? unreachable("It has not answered yet.")),
    }));
  }

  stop(): void {
    for (const queue of this.#queues) void queue.stop();
  }

  async #read(peer: Peer): Promise<number> {
    const state = await readPeer(peer);
    if (state.trouble && state.trouble !== this.#states.get(peer.name)?.trouble) {
      this.needs.log.warn({ peer: peer.name, cause: state.trouble }, "a peer has no summary");
    }
    this.#states.set(peer.name, state);
    return READ_EVERY;
  }
}
