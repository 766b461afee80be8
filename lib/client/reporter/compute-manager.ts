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

/** An undrain in Flux's eventlog. `at` is its timestamp, and `reasons` are those of the drains that it ended. */
export type Undrain = { at: number; reasons: string[] };

/** The drained nodes by name. Their `reasons`, and each node's last undrain, are known only from the eventlog. */
export type Drains = { drained: ReadonlyMap<string, InFlux>; lastUndrains: ReadonlyMap<string, Undrain> };

export type FluxAccess = {
  /** The hostlist of the Flux instance. Throws, with the reason, if this process cannot manage its computes. */
  hosts(): Promise<string>;
  /** With `withLog`, Flux's resource eventlog is read too. */
  readDrains(withLog: boolean): Promise<Drains>;
  run(command: FluxCommand): Promise<void>;
};

const NOT_DRAINED: InFlux = { scheduler: "up", draining: false, reason: null, reasons: [] };
/**
 * Flux fails a whole undrain if someone has just undrained one of its computes, so commands are worked out and tried
 * again.
 */
const MOST_TRIES = 3;

/** Groups nodes that have the same state and reasons into one entry with a hostlist. */
function toReported(nodes: ReadonlyMap<string, InFlux>): FluxReport["nodes"] {
  const groups = groupBy(nodes, ([, { reason, reasons, scheduler }]) => JSON.stringify([scheduler, reason, reasons]));
  return [...groups.values()].flatMap((same) =>
    same.slice(0, 1).map(([, { scheduler: state, reason, reasons }]) => {
      return { hostlist: compressHostlist(same.map(([name]) => name)), state, reason, reasons };
    }),
  );
}

export class ComputeManager {
  /** The computes that this process has drained for Warren, and has not yet reported to the server. */
  readonly #drained = new Set<string>();
  /**
   * The computes that this process has undrained. Each is reported for as long as the orders still ask for its undrain.
   */
  readonly #released = new Set<string>();
  /**
   * For each compute that was just undrained: its drain reasons and the time of its previous undrain, as read
   * beforehand. An entry stays until the eventlog shows that the undrain ended no other drain. See `#toDrainAgain`.
   */
  readonly #undrainsToVerify = new Map<string, { reasons: string[]; undrainBefore: number | undefined }>();

  constructor(
    private readonly reporter: string,
    private readonly flux: FluxAccess,
    private readonly call: (call: ReporterCall) => Promise<GivenOrders | null>,
    private readonly onCommand: (command: FluxCommand) => void = () => {},
  ) {}

  /**
   * Fetches the orders, carries them out, and reports. The server holds the report's call open until it has new orders
   * or some seconds have passed. Resolves to what went wrong in Flux, or null.
   */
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

  /** Reads Flux and runs commands until it agrees with the orders. Resolves to the computes' states as last read. */
  async #carryOut(
    orders: GivenOrders,
    hosts: ReadonlySet<string>,
  ): Promise<{ nodes: Map<string, InFlux>; failure?: string }> {
    // Warren recognizes its own drains by the form of their reason. A drain with any other reason would never be
    // undrained, or could be mistaken for a fault that someone else found.
    if (!orders.drain.every(({ reason }) => isWarrensReason(reason)))
      throw new Error("Warren has asked for a drain that is not in its own name.");
    const named = [...orders.drain, ...orders.release]
      .flatMap(({ hostlist }) => expandHostlist(hostlist))
      .filter((name) => hosts.has(name));
    if (named.length + this.#undrainsToVerify.size === 0) return { nodes: new Map() };

    let failure: string | undefined;
    for (let tries = 0; ; tries++) {
      const drains = await this.flux.readDrains(orders.release.length + this.#undrainsToVerify.size > 0);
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
    // Remember the undrain before running it, since a command that times out may still have had its effect.
    if (command.does === "undrain") {
      for (const name of command.computes)
        this.#undrainsToVerify.set(name, {
          reasons: drained.get(name)?.reasons ?? [],
          undrainBefore: lastUndrains.get(name)?.at,
        });
    }
    await this.flux.run(command);
    if (command.does === "drain" && isWarrensReason(command.reason))
      for (const name of command.computes) this.#drained.add(name);
    if (command.does === "undrain") for (const name of command.computes) this.#released.add(name);
    this.onCommand(command);
  }

  /**
   * Flux cannot make an undrain conditional on the drain's reason. If someone drains a compute between our read and our
   * undrain, as for a failed unmount, the undrain ends their drain too. This finds such drains in the eventlog, and
   * gives the commands that restore them.
   */
  #toDrainAgain({ drained, lastUndrains }: Drains): FluxCommand[] {
    return commandsOf(
      [...this.#undrainsToVerify].flatMap(([compute, { reasons, undrainBefore }]) => {
        const undrain = lastUndrains.get(compute);
        const ended = undrain && undrain.at !== undrainBefore ? undrain.reasons : [];
        const lost = ended.filter(
          (reason) => !reasons.includes(reason) && !drained.get(compute)?.reasons?.includes(reason),
        );
        if (lost.length === 0) this.#undrainsToVerify.delete(compute);
        return lost.map((reason) => ({ does: "drain" as const, reason, compute }));
      }),
    );
  }
}
