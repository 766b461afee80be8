// What `warren watch-flux --manage-computes` does: it fetches Warren's orders, compares them with Flux, and reports.
import { groupBy } from "@/lib/common/collections";
import { messageOf } from "@/lib/common/words";
import type { GivenOrders, ReporterCall } from "@/lib/maintenance/computes/compute-orders";
import type { FluxReport } from "@/lib/record/jobs/flux/flux-report";
import { isWarrensReason } from "@/lib/model/flux/drains";
import type { InFlux } from "@/lib/model/flux/flux-view";
import { commandsFor, commandsOf, type FluxCommand } from "@/lib/model/flux/orders";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/tidy-text";

/** `reasons` are those of the drains that the undrain ended. `at` tells one undrain from the next. */
export type Undrain = { at: number; reasons: string[] };

/** The drained nodes by name. Their `reasons`, and each node's last undrain, are known only from the eventlog. */
export type Drains = { drained: ReadonlyMap<string, InFlux>; lastUndrains: ReadonlyMap<string, Undrain> };

export type FluxAccess = {
  /** The instance's hostlist. It throws why this process cannot manage its computes. */
  hosts(): Promise<string>;
  readDrains(withLog: boolean): Promise<Drains>;
  run(command: FluxCommand): Promise<void>;
};

const NOT_DRAINED: InFlux = { scheduler: "up", draining: false, reason: null, reasons: [] };
/** An undrain fails whole if someone has just undrained one of its computes, and then needs a second try. */
const MOST_TRIES = 3;

function toReported(nodes: ReadonlyMap<string, InFlux>): FluxReport["nodes"] {
  return [
    ...groupBy(nodes, ([, { reason, reasons, scheduler }]) => JSON.stringify([scheduler, reason, reasons])).values(),
  ].flatMap((same) =>
    same.slice(0, 1).map(([, { scheduler: state, reason, reasons }]) => {
      return { hostlist: compressHostlist(same.map(([name]) => name)), state, reason, reasons };
    }),
  );
}

export class ComputeManager {
  /** Those that it has drained, until Warren has been told. */
  readonly #drained = new Set<string>();
  /** Those that it has undrained, until Warren no longer asks for that. */
  readonly #released = new Set<string>();
  /** What was known of each compute just before its undrain, until the eventlog shows that no other drain came between. */
  readonly #undrained = new Map<string, { reasons: string[]; undrainBefore: number | undefined }>();

  constructor(
    private readonly reporter: string,
    private readonly flux: FluxAccess,
    private readonly call: (call: ReporterCall) => Promise<GivenOrders | null>,
    private readonly onCommand: (command: FluxCommand) => void = () => {},
  ) {}

  /** One turn, which ends when Warren has news or some seconds have passed. Resolves to what went wrong in Flux, or null. */
  async turn(): Promise<string | null> {
    const { reporter } = this;
    const found = await this.flux.hosts().then(
      (hosts) => ({ hosts, failure: undefined }),
      (error: unknown) => ({ hosts: undefined, failure: tidyText(messageOf(error)) }),
    );
    const orders = await this.call({ reporter, ...found });
    if (!orders || !found.hosts) return found.failure ?? null;

    const toRelease = new Set(orders.release.flatMap(({ hostlist }) => expandHostlist(hostlist)));
    for (const name of this.#released) if (!toRelease.has(name)) this.#released.delete(name);
    const outcome = await this.#carryOut(orders, new Set(expandHostlist(found.hosts))).catch((error: unknown) => ({
      nodes: null,
      failure: tidyText(messageOf(error)),
    }));
    const [drained, undrained] = [this.#drained, this.#released].map((names) => compressHostlist(names) || undefined);
    const done = outcome.nodes && { orders: orders.id, nodes: toReported(outcome.nodes), drained, undrained };
    await this.call({ reporter, failure: outcome.failure, ...(done && { hosts: found.hosts, done }) });
    if (done) this.#drained.clear();
    return outcome.failure ?? null;
  }

  async #carryOut(
    orders: GivenOrders,
    hosts: ReadonlySet<string>,
  ): Promise<{ nodes: Map<string, InFlux>; failure?: string }> {
    // Any other reason would never be taken for over, or could pass for a fault of someone else's.
    if (!orders.drain.every(({ reason }) => isWarrensReason(reason)))
      throw new Error("Warren has asked for a drain that is not in its own name.");
    const named = [...orders.drain, ...orders.release]
      .flatMap(({ hostlist }) => expandHostlist(hostlist))
      .filter((name) => hosts.has(name));
    if (named.length + this.#undrained.size === 0) return { nodes: new Map() };

    let failure: string | undefined;
    for (let tries = 0; ; tries++) {
      const drains = await this.flux.readDrains(orders.release.length + this.#undrained.size > 0);
      const nodes = new Map(named.map((name) => [name, drains.drained.get(name) ?? NOT_DRAINED]));
      const commands = [...this.#toDrainAgain(drains), ...commandsFor(orders, nodes)];
      if (commands.length === 0) return { nodes };
      if (tries === MOST_TRIES)
        return { nodes, failure: failure ?? "Flux takes the commands, but they have no effect." };
      for (const command of commands)
        await this.#run(command, drains).catch((error: unknown) => (failure = tidyText(messageOf(error))));
    }
  }

  async #run(command: FluxCommand, { drained, lastUndrains }: Drains): Promise<void> {
    // Noted first, as a command that times out may still have had its effect.
    for (const name of command.does === "undrain" ? command.computes : [])
      this.#undrained.set(name, {
        reasons: drained.get(name)?.reasons ?? [],
        undrainBefore: lastUndrains.get(name)?.at,
      });
    await this.flux.run(command);
    if (command.does === "drain" && isWarrensReason(command.reason))
      for (const name of command.computes) this.#drained.add(name);
    if (command.does === "undrain") for (const name of command.computes) this.#released.add(name);
    this.onCommand(command);
  }

  /** No undrain is conditional on the reasons, so it also ends a drain that came after they were read. That one is made again. */
  #toDrainAgain({ drained, lastUndrains }: Drains): FluxCommand[] {
    return commandsOf(
      [...this.#undrained].flatMap(([compute, { reasons, undrainBefore }]) => {
        const undrain = lastUndrains.get(compute);
        const ended = undrain && undrain.at !== undrainBefore ? undrain.reasons : [];
        const lost = ended.filter(
          (reason) => !reasons.includes(reason) && !drained.get(compute)?.reasons?.includes(reason),
        );
        if (lost.length === 0) this.#undrained.delete(compute);
        return lost.map((reason) => ({ does: "drain" as const, reason, compute }));
      }),
    );
  }
}
