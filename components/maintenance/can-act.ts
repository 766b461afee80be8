// Whether an action could do anything to a rabbit, so that only those are offered. The preview has the last word.
import type { FleetRow } from "@/lib/live/messages";
import { DESCRIPTORS } from "@/lib/actions/actions";
import type { Action } from "@/lib/actions/situation";
import { CSI_DRAIN_KEY, DRAIN_KEY } from "@/lib/model/pods/taints";

/** Where Nodes cannot be read, the preview says so, which is better than a missing button. */
const WOULD_WRITE: Record<Action, (row: FleetRow) => boolean> = {
  disable: ({ disabled }) => !disabled,
  enable: ({ disabled, hasNotes }) => disabled || hasNotes,
  drain: ({ states, taints }) =>
    !states.includes("drained") || !taints.some(({ key, effect }) => key === DRAIN_KEY && effect === "NoExecute"),
  undrain: ({ drained, hasNotes, nodeKnown }) => drained || hasNotes || !nodeKnown,
  restore: ({ disabled, drained, hasNotes, nodeKnown }) => disabled || drained || hasNotes || !nodeKnown,
  "drain-csi": ({ drained, taints }) => drained && taints.filter(({ key }) => key === CSI_DRAIN_KEY).length < 2,
  cordon: ({ states }) => !states.includes("cordoned"),
  uncordon: ({ states, nodeKnown }) => states.includes("cordoned") || !nodeKnown,
  roll: () => true,
  "set-reason": ({ disabled, drained }) => disabled || drained,
  "clear-pods": ({ terminatingCount }) => terminatingCount !== 0,
};

/** With nothing to write, an action can still cancel an unfinished request. */
export const canAct = (action: Action, row: FleetRow) =>
  WOULD_WRITE[action](row) || (row.step?.planned === false && DESCRIPTORS[action].cancels.includes(row.step.action));
