// The record has one order: by when things happened, and then by id.
import type { SqlCondition } from "./conditions";

export type AuditCursor = { happened: string; id: number };

export const latestFirst = (a: AuditCursor, b: AuditCursor) =>
  a.happened === b.happened ? b.id - a.id : a.happened < b.happened ? 1 : -1;

export const isBefore = ({ happened, id }: AuditCursor): SqlCondition => [
  "(audit.happened < ? OR audit.happened = ? AND audit.id < ?)",
  happened,
  happened,
  id,
];

/** A cursor holds the time as well as the id, since an entry that waits moves on to where its rabbit is first changed. */
export const cursorAt = ({ happened, id }: AuditCursor) => `${id}_${happened}`;

/** An id alone is a cursor too, as it is in links from earlier releases. */
export const CURSOR = /^([1-9]\d{0,14})(?:_([\dTZ:.-]{0,24}))?$/;
