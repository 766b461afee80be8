// Writes into Warren's memory as if it had been watching at an earlier time.
import type { NewEntry } from "@/lib/record/audit/entry";
import { AuditRecord } from "@/lib/record/audit/record";
import type { Services } from "@/lib/maintenance/engine/services";
import { writeCause } from "@/lib/record/history/cause-table";
import type { CauseKind, Credit } from "@/lib/model/outages/outage";
import type { Period } from "@/lib/model/outages/outages";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export type Parts = Pick<Services, "history" | "problems" | "database" | "clock" | "cache">;
export type EntryFields = Pick<NewEntry, "action"> & Partial<NewEntry>;

export const clockAt = ({ clock }: Parts, time: number) => ({ ...clock, now: () => time });

/** It is an outside change, unless `fields` say otherwise. `roll` is the one whose work it comes from. */
export function addEntry(parts: Parts, time: number, rabbit: string, fields: EntryFields, roll?: string): void {
  const record = new AuditRecord(parts.database, clockAt(parts, time));
  record.rollAtWorkOn = () => roll;
  record.add({ source: "outside", outcome: "observed", rabbit, ...fields });
}

export type PastOutage = Period & { rabbit: string; kind: CauseKind; reason?: string; began: Credit; ended: Credit };

export function addOutage({ database }: Parts, { rabbit, kind, since, until, reason, began, ended }: PastOutage): void {
  const act = { ...began, entry: null };
  writeCause(database, rabbit, {
    ...act,
    id: null,
    kind,
    origin: kind === "flux" ? "flux" : began.by ? "person" : "fault",
    beganAt: since,
    seenAt: since,
    undone: { ...ended, entry: null },
    endedAt: until,
    reasons: reason ? [{ ...act, text: reason, at: since, later: false, maybeOlder: false }] : [],
  });
}
