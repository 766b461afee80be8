// Records refused requests. Any viewer can send one, so the same refusal is recorded at most once in 15 minutes, to
// keep the record from being flooded.
import { LRUCache } from "lru-cache";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import type { NewEntry } from "@/lib/record/audit/entry";
import { type Clock, expiringAfter } from "@/lib/common/clock";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";

export type RefusedRequest = Pick<NewEntry, "action" | "rabbit" | "operation" | "reason"> & { message: string };

const RECORD_AGAIN_AFTER = 15 * 60_000;

export class Refusals {
  readonly #recorded: LRUCache<string, true>;

  constructor(
    private readonly database: Database,
    private readonly audit: AuditRecord,
    clock: Clock,
  ) {
    const bounds = { maxSize: 8_000_000, sizeCalculation: (_: true, key: string) => key.length };
    this.#recorded = new LRUCache({ ...bounds, ...expiringAfter(RECORD_AGAIN_AFTER, clock) });
  }

  record({ name: actor, account }: Caller, refused: RefusedRequest[]): void {
    const { database, audit } = this;
    database.transaction(() => {
      for (const one of refused) {
        const key = JSON.stringify([actor, one.action, one.rabbit, one.operation, one.message]);
        if (this.#recorded.has(key)) continue;
        audit.add({ source: "warren", outcome: "refused", actor, account, ...one });
        database.afterCommit(() => this.#recorded.set(key, true));
      }
    });
  }
}
