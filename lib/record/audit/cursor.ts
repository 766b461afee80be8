// Positions in the audit record, for paging. Entries are always ordered by when they happened, and then by id.
import type { SqlCondition } from "./conditions";

export type AuditCursor = { happened: string; id: number };

export function latestFirst(a: AuditCursor, b: AuditCursor): number {
  if (a.happened === b.happened) return b.id - a.id;
  return a.happened < b.happened ? 1 : -1;
}

export const isBefore = ({ happened, id }: AuditCursor): SqlCondition => [
  "(audit.happened < ? OR audit.happened = ? AND audit.id < ?)",
  happened,
  happened,
  id,
];

export function isNotBefore(cursor: AuditCursor): SqlCondition {
  const [sql, ...values] = isBefore(cursor);
  return [`NOT ${sql}`, ...values];
}

/**
 * A cursor as text. It holds the time as well as the id, because an entry can move: that of a waiting step is sorted by
 * its request at first, and by its first write to the rabbit once that is made.
 */
export const cursorAt = ({ happened, id }: AuditCursor) => `${id}_${happened}`;

/**
 * Parses what `cursorAt` gives. An id alone is accepted too, since saved links from earlier releases have that form.
 */
export const CURSOR = /^([1-9]\d{0,14})(?:_([\dTZ:.-]{0,24}))?$/;
