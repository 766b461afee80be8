// Which rabbits each of the fleet's counts stands for. The count and its filter are the same test.
import type { FleetRow } from "@/lib/live/messages";
import { openOn } from "@/lib/model/problems/problem";
import { RABBIT_KEY } from "@/lib/model/pods/taints";

export type Matcher = (row: FleetRow) => boolean;

/** Every rabbit has NNF's own taint, so showing it would only hide the ones that matter. */
export const notableTaints = ({ taints }: FleetRow) => taints.filter(({ key }) => key !== RABBIT_KEY);

export const needsAttention: Matcher = (row) => openOn(row).length > 0;

/** The filters that are more than one state. */
const WIDER = new Map<string, Matcher>([
  ["attention", needsAttention],
  ["power-off", ({ powerOff }) => powerOff !== null],
  ["disabled", ({ disabled }) => disabled],
]);

export const hasState = (row: FleetRow, state: string) =>
  WIDER.get(state)?.(row) ?? row.states.some((held) => held === state);
