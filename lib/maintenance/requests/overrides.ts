import type { Operation } from "@/lib/maintenance/operations/operation";
import type { AuditRecord } from "@/lib/record/audit/record";

/** If the operation goes past the limits, adds an audit entry that says so for each of these rabbits. */
export function recordOverrides(record: AuditRecord, operation: Operation, rabbits: string[]): void {
  const { id, request, reason, caller } = operation;
  if (!request.override) return;
  const entry = { source: "warren", action: "override-limit", outcome: "done", reason, operation: id } as const;
  for (const rabbit of rabbits) record.add({ ...entry, rabbit, actor: request.actor, account: caller?.account });
}
