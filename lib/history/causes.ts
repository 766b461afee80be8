// Why a rabbit is out of service. The keys are stored, so none may change.
import type { Row } from "@/lib/model/rabbits/views";

/** In order of precedence. What a person chose comes first, so a planned power-off counts as the drain that it is. */
export const CAUSE_LABELS = {
  drained: "Drained",
  flux: "Disabled by Flux",
  disabled: "Disabled",
  missing: "Storage missing",
  "no-node": "No Node",
  offline: "Offline",
  fenced: "Fenced",
  unhealthy: "Unhealthy",
  "not-ready": "Not ready",
} as const;

/** Time that someone chose to lose. */
export const PLANNED = ["drained", "disabled"];

export type Cause = keyof typeof CAUSE_LABELS;
export const CAUSES = Object.keys(CAUSE_LABELS) as Cause[];

/** "absent" is a rabbit that has left the fleet. */
export type HistoryState = Cause | "in-service" | "unknown" | "absent";
export type Standing = { state: HistoryState; reason: string | null };

export const isCause = (state: HistoryState): state is Cause => state in CAUSE_LABELS;

export const IN_SERVICE: Standing = { state: "in-service", reason: null };
export const UNKNOWN: Standing = { state: "unknown", reason: null };

export type Judged = Pick<Row, "inService" | "disabled" | "drained" | "states" | "notes" | "reason" | "status">;

/** `before` goes on while NNF's status has yet to catch up with a rabbit that has been put back. */
export function standingOf(row: Judged, before?: Standing): Standing {
  if (row.inService) return IN_SERVICE;
  const byFlux = row.notes.some(({ kind, via, reworded }) => kind === "Disabled" && (reworded?.via ?? via) === "Flux");
  if (row.drained || row.disabled)
    return { state: row.drained ? "drained" : byFlux ? "flux" : "disabled", reason: row.reason };
  const fault = (["missing", "no-node", "offline", "fenced", "unhealthy"] as const).find((state) =>
    row.states.includes(state),
  );
  if (fault) return { state: fault, reason: null };
  const lags = ["Disabled", "Drained", "Offline"].includes(row.status);
  return lags && before && isCause(before.state) ? before : { state: "not-ready", reason: null };
}
