// Intent (disabled, drained, cordoned) and health, kept apart: Storage status shows only one of them at a time.
import { present } from "@/lib/common/collections";
import { isNodeDown, leavingPods } from "./pods";
import type { DrainPolicy, Rabbit } from "./rabbit";
import type { State } from "./states";

export const UNHEALTHY_STATUSES = ["Degraded", "Failed", "NotPresent", "Fenced"];

/** Someone chose to take it out. */
export const isHeldOut = ({ disabled, drained, node }: Rabbit) => disabled || drained || Boolean(node?.cordoned);

/** A cordon does not count: Flux ignores it. */
export const isInService = (rabbit: Rabbit) =>
  rabbit.storage.status === "Ready" && !rabbit.disabled && !rabbit.drained && !rabbit.fenced && !isNodeDown(rabbit);

export function statesOf(rabbit: Rabbit, policy: DrainPolicy): [State, ...State[]] {
  const { storage, node, nodeKnown, disabled, drained, fenced, jobs } = rabbit;
  const down = isNodeDown(rabbit);
  const [first, ...rest] = present<State>([
    (nodeKnown ? node && down : storage.status === "Offline") && "offline",
    nodeKnown && !node && "no-node",
    fenced && "fenced",
    drained && (!down && leavingPods(rabbit, policy).length > 0 ? "draining" : "drained"),
    disabled && (jobs?.length ? "finishing" : "disabled"),
    !fenced && UNHEALTHY_STATUSES.includes(storage.status) && "unhealthy",
  ]);
  const cordon = present<State>([node?.cordoned && "cordoned"]);
  if (first) return [first, ...rest, ...cordon];
  if (!isInService(rabbit)) return ["unknown", ...cordon];
  return node?.cordoned ? ["cordoned", "ready"] : ["ready"];
}
