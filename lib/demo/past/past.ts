// Helpers that write into Warren's record as if Warren had been watching at an earlier time.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import type { NewEntry } from "@/lib/record/audit/entry";
import { AuditRecord } from "@/lib/record/audit/record";
import { writeCause } from "@/lib/record/history/cause-table";
import type { CauseKind, Credit } from "@/lib/model/outages/outage";
import type { Period } from "@/lib/model/outages/outages";
import type { History } from "@/lib/record/history/history";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export type PastNeeds = {
  cache: ClusterCache;
  database: Database;
  history: History;
  problems: ProblemStore;
  clock: Clock;
};

export type EntryFields = Pick<NewEntry, "action"> & Partial<NewEntry>;

export const clockAt = ({ clock }: PastNeeds, time: number) => ({ ...clock, now: () => time });

/** Adds an audit entry, by default of an outside change. `roll` is the id of the roll whose work caused the change. */
export function addEntry(needs: PastNeeds, time: number, rabbit: string, fields: EntryFields, roll?: string): void {
  const record = new AuditRecord(needs.database, clockAt(needs, time));
  record.rollAtWorkOn = () => roll;
  record.add({ source: "outside", outcome: "observed", rabbit, ...fields });
}

export type PastOutage = Period & { rabbit: string; kind: CauseKind; reason?: string; began: Credit; ended: Credit };

export function addOutage(
  { database }: PastNeeds,
  { rabbit, kind, since, until, reason, began, ended }: PastOutage,
): void {
  const act = { ...began, entry: null };
  const originUnlessFlux = began.by ? "person" : "fault";
  writeCause(database, rabbit, {
    ...act,
    id: null,
    kind,
    origin: kind === "flux" ? "flux" : originUnlessFlux,
    beganAt: since,
    seenAt: since,
    undone: { ...ended, entry: null },
    endedAt: until,
    reasons: reason ? [{ ...act, text: reason, at: since, later: false, maybeOlder: false }] : [],
  });
}
