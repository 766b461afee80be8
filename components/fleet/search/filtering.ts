import type { FleetRow } from "@/lib/server/live/messages";
import { hasState } from "@/lib/model/rabbits/states";
import { RABBIT_KEY } from "@/lib/model/pods/taints";

export type Matcher = (row: FleetRow) => boolean;

/** Every rabbit has NNF's own taint, so showing it would only hide the ones that matter. */
export const notableTaints = ({ taints }: FleetRow) => taints.filter(({ key }) => key !== RABBIT_KEY);

export const needsAttention: Matcher = (row) => hasState(row, "attention");

/** `state` is the URL's parameter of that name: a rabbit's state, or a filter such as "planned" or "attention". */
export const isIn = (state: string): Matcher =>
  state === "planned" ? ({ inService, step }) => inService && step !== null : (row) => hasState(row, state);
