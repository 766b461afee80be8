// Groups the audit record for display. All the entries of an operation become one line, which is sorted where the
// latest of them would be.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type * as z from "zod";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Database } from "@/lib/store/database";
import { allOf, type SqlCondition } from "./conditions";
import type { Entry } from "./entry";
import type { Outcome } from "@/lib/model/actions/outcomes";
import { isNotBefore, type AuditCursor } from "./cursor";
import type { Found, AuditSearch } from "./search";
import type { auditLineSchema, operationLineSchema, tallySchema } from "./entry-schemas";

const BATCH = 500;

/** How many of an operation's matching entries have one action, outcome and person. */
export type Tally = z.infer<typeof tallySchema>;

export type OperationLine = z.infer<typeof operationLineSchema>;

/** An operation with only one matching entry is shown as that entry. */
export type AuditLine = z.infer<typeof auditLineSchema>;

/** The SQL after FROM that selects an operation's matching entries. */
const entriesOf = (search: AuditSearch, operation: string, ...more: SqlCondition[]): SqlCondition => {
  const [where, ...values] = allOf([["part_of = ?", operation], ...more, search.test]);
  return [`audit INDEXED BY audit_part_of WHERE ${where}`, ...values];
};

function wasOnEarlierPage(
  database: Database,
  search: AuditSearch,
  operation: string,
  pageBegins: AuditCursor,
): boolean {
  const [entries, ...values] = entriesOf(search, operation, isNotBefore(pageBegins));
  return database.all(`SELECT 1 FROM ${entries} LIMIT 1`, values).length > 0;
}

/** The latest entry of each line, latest first. An operation that an earlier page has shown is left out. */
export async function findLines(
  database: Database,
  search: AuditSearch,
  limit: number,
  before?: AuditCursor,
): Promise<Found[]> {
  const lines: Found[] = [];
  const seenOperations = new Set<string>();
  for (let from = before; ; await yieldToOthers()) {
    const isNew = "(part_of IS NULL OR part_of NOT IN (SELECT value FROM json_each(?)))";
    const batch = await search.find(BATCH, from, [[isNew, JSON.stringify([...seenOperations])]]);
    for (const found of batch) {
      const { operation } = found;
      if (operation !== null) {
        if (seenOperations.has(operation)) continue;
        seenOperations.add(operation);
        if (before && wasOnEarlierPage(database, search, operation, before)) continue;
      }
      lines.push(found);
      if (lines.length === limit) return lines;
    }
    if (batch.length < BATCH) return lines;
    from = batch.at(-1);
  }
}

type Group = { action: string; outcome: Outcome; actor: string | null; count: number } & Record<
  "rabbits" | "since" | "until",
  string
>;

/**
 * The line for operation `id`, or null if only one of its entries matches. `request` is the entry from which the line
 * takes its action, person and reason.
 */
export function sumUp(database: Database, search: AuditSearch, id: string, request: Entry): OperationLine | null {
  const [entries, ...values] = entriesOf(search, id);
  const groups = database.all<Group>(
    `SELECT action, outcome, actor, count(*) AS count, json_group_array(rabbit) AS rabbits,
       min(happened) AS since, max(happened) AS until
     FROM ${entries} GROUP BY action, outcome, actor`,
    values,
  );
  if (groups.reduce((sum, { count }) => sum + count, 0) < 2) return null;
  const times = groups.flatMap(({ since, until }) => [since, until]).sort();
  const rabbits = new Set(groups.flatMap((group) => JSON.parse(group.rabbits) as string[]));
  rabbits.delete("");
  const { action, actor, source, reason, forced = false } = request;
  return {
    id,
    isOperation: request.operation === id,
    action,
    actor,
    source,
    reason,
    forced,
    rabbits: compressHostlist([...rabbits]),
    since: times[0] ?? request.time,
    until: times.at(-1) ?? request.time,
    tallies: groups
      .sort((a, b) => a.since.localeCompare(b.since))
      .map(({ action, outcome, actor, count }) => ({ action, outcome, actor, count })),
  };
}
