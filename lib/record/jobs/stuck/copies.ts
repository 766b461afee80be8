// Tells whether a job's copies of data (its NnfDataMovements) are moving. The Workflow looks the same whether they move
// or hang.
import type { Copy } from "@/lib/cluster/kinds/job-parts";
import { present, unique } from "@/lib/common/collections";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";

/** PostRun waits for the copies that the job started while it ran. */
export const waitsForCopies = ({ state, ready, deletedAt }: WorkflowObject) =>
  !ready && !deletedAt && ["DataIn", "PostRun", "DataOut"].includes(state);

export type CopyState = "failed" | "silent" | "moving" | "done";

/** A copy that was last heard from at or before `silentSince` counts as stopped. */
export function copyState(copy: Copy, { state }: WorkflowObject, silentSince: number): CopyState {
  // A running copy whose command prints no progress cannot be told from one that hangs, so it counts as moving.
  const canTell = copy.reports || !copy.started || copy.error !== undefined;
  if (copy.outcome === null) return canTell && copy.heardAt <= silentSince ? "silent" : "moving";
  // A job may cancel the copies that it started itself.
  const failed = state === "PostRun" ? copy.outcome === "Failed" : copy.outcome !== "Success";
  return failed ? "failed" : "done";
}

export const copiesOfState = (copies: Copy[], { state }: WorkflowObject) =>
  copies.filter(({ belongsTo = state }) => belongsTo === state);

export type CopiesSummary = {
  /** The worst state that any of the copies is in. */
  state: CopyState | "unreadable";
  lastHeardAt: number;
  readAt: number;
  /** None of the silent ones has ever started. */
  neverStarted: boolean;
  /** The rabbits whose copy has failed or is silent. */
  rabbits: string[];
};

/** `all` is undefined when the copies cannot be read. */
export function summarize(
  all: Copy[] | undefined,
  workflow: WorkflowObject,
  now: number,
  stuckAfter: number,
): CopiesSummary {
  if (!all) return { state: "unreadable", lastHeardAt: 0, readAt: now, neverStarted: false, rabbits: [] };
  const copies = copiesOfState(all, workflow);
  const having = (state: CopyState) => copies.filter((copy) => copyState(copy, workflow, now - stuckAfter) === state);
  return {
    state: (["failed", "silent", "moving"] as const).find((state) => having(state).length > 0) ?? "done",
    lastHeardAt: copies.reduce((last, { heardAt }) => Math.max(last, heardAt), 0),
    readAt: now,
    neverStarted: having("silent").every(({ started }) => !started),
    rabbits: unique(present([...having("failed"), ...having("silent")].map(({ rabbit }) => rabbit))),
  };
}
