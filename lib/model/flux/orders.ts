// What Warren wants of the computes in Flux, and the commands that get there from how they stand now.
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

/** `links` are their rabbit's. */
export function releasesOf(hostlist: string, links: Link[], isAskedFor: boolean): Release[] {
  const linked = new Set(links.flatMap(({ name, status }) => (status === "Ready" ? name : [])));
  return [...groupBy(expandHostlist(hostlist), (name) => linked.has(name))].map(([isLinked, names]) => ({
    hostlist: compressHostlist(names),
    isLinked,
    isAskedFor,
  }));
}

function toRelease({ scheduler, reason: shown, reasons }: InFlux, { isLinked, isAskedFor }: Release): Move | null {
  // Its link was lost just before an undrain, and flux-coral2 does not drain it again until its Storage next changes.
  if (scheduler !== "drained") return isLinked ? null : { does: "drain", reason: LOST_LINK };
  // Without every reason, the one that is shown may hide a fault.
  if (reasons === null) return null;
  const isOver = (reason: string) =>
    isWarrensReason(reason) || reason === LOST_LINK || (isAskedFor && reason === MAINTENANCE);
  const others = [shown ?? "", ...reasons].filter((reason) => !isOver(reason));
  if (others.length === 0 && isLinked) return { does: "undrain", reason: "" };
  if (!isWarrensReason(shown ?? "")) return null;
  // Someone may have drained it with no reason at all, which reads as "".
  return { does: "reword", reason: others.length === 0 ? LOST_LINK : (others.find(Boolean) ?? "") };
}

/** One command for all the computes that need the same. */
export const commandsOf = (moves: (Move & { compute: string })[]): FluxCommand[] =>
  [...groupBy(moves, ({ does, reason }) => `${does} ${reason}`).values()].flatMap((same) =>
    same.slice(0, 1).map(({ does, reason }) => ({ does, reason, computes: same.map(({ compute }) => compute) })),
  );

/**
 * None once the orders are carried out. `nodes` has every host of the instance. Any other name is left out, as Flux would
 * refuse the whole command for it, or take a number for a rank.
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
