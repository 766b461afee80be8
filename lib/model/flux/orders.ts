// Orders say which computes Warren wants drained in Flux, and which it releases. This file works out the Flux commands
// that carry them out, given the computes' present state.
import type * as z from "zod";
import { groupBy } from "@/lib/common/collections";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { Link } from "@/lib/model/objects/objects";
import { isWarrensReason, LOST_LINK, MAINTENANCE } from "./drains";
import type { InFlux } from "./flux-view";
import type { ordersSchema, releaseSchema } from "./flux-schemas";

export type Release = z.infer<typeof releaseSchema>;

export type Orders = z.infer<typeof ordersSchema>;

/** "reword" leaves a compute drained, and replaces the reason that Flux shows. */
export type FluxCommand = { does: "drain" | "reword" | "undrain"; reason: string; computes: string[] };

type Move = Omit<FluxCommand, "computes">;

/** Orders to release these computes, split by whether each one's link is Ready. `links` are those of their rabbit. */
export function releasesOf(hostlist: string, links: Link[], isAskedFor: boolean): Release[] {
  const linked = new Set(links.flatMap(({ name, status }) => (status === "Ready" ? name : [])));
  return [...groupBy(expandHostlist(hostlist), (name) => linked.has(name))].map(([isLinked, names]) => ({
    hostlist: compressHostlist(names),
    isLinked,
    isAskedFor,
  }));
}

/** What to do with one compute that Warren no longer needs drained, or null for nothing. */
function toRelease({ scheduler, reason: shown, reasons }: InFlux, { isLinked, isAskedFor }: Release): Move | null {
  // A compute with no link must be drained. It may not be if the link was lost just before an undrain, as flux-coral2
  // does not drain it again until the Storage next changes.
  if (scheduler !== "drained") return isLinked ? null : { does: "drain", reason: LOST_LINK };
  // Flux shows only a compute's first reason. Unless all are known, an undrain could also end a drain for a fault.
  if (reasons === null) return null;
  const isOver = (reason: string) =>
    isWarrensReason(reason) || reason === LOST_LINK || (isAskedFor && reason === MAINTENANCE);
  const others = [shown ?? "", ...reasons].filter((reason) => !isOver(reason));
  if (others.length === 0 && isLinked) return { does: "undrain", reason: "" };
  if (!isWarrensReason(shown ?? "")) return null;
  // It stays drained, so show the true reason in place of Warren's. A drain that was given no reason reads as "".
  return { does: "reword", reason: others.length === 0 ? LOST_LINK : (others.find(Boolean) ?? "") };
}

/** One command for all the computes that need the same. */
export const commandsOf = (moves: (Move & { compute: string })[]): FluxCommand[] =>
  [...groupBy(moves, ({ does, reason }) => `${does} ${reason}`).values()].flatMap((same) =>
    same.slice(0, 1).map(({ does, reason }) => ({ does, reason, computes: same.map(({ compute }) => compute) })),
  );

/**
 * The commands that are still needed, which are none once the orders are carried out. `nodes` has every host of the
 * Flux instance. Any other name is left out, as Flux would refuse the whole command for it, or read a number as a rank.
 */
export function commandsFor({ drain, release }: Orders, nodes: ReadonlyMap<string, InFlux>): FluxCommand[] {
  const movesFor = (hostlist: string, moveOf: (node: InFlux) => Move | null) =>
    expandHostlist(hostlist).flatMap((compute) => {
      const node = nodes.get(compute);
      const move = node && moveOf(node);
      return move ? { ...move, compute } : [];
    });
  return commandsOf([
    ...drain.flatMap(({ hostlist, reason }) =>
      movesFor(hostlist, ({ scheduler }) => (scheduler === "drained" ? null : { does: "drain", reason })),
    ),
    ...release.flatMap((order) => movesFor(order.hostlist, (node) => toRelease(node, order))),
  ]);
}
