// Carries a rabbit's outage on from one sighting to the next, and writes the entries that go with them. The row, the
// rabbit's page and the record agree because each reason, person and time is decided here, once.
import { createHash } from "node:crypto";
import { dequal } from "dequal";
import {
  isLeftOver,
  isPython,
  isWarren,
  NOTE_KEYS,
  type NoteKind,
  noteWriter,
  ONE_ACT,
  readNotes,
  toolOf,
  zonelessDate,
  ZONES_APART,
} from "@/lib/model/outages/notes";
import {
  type Credit,
  isNoteKind,
  IS_IN_FORCE,
  mayHaveDrained,
  type Sighting,
  type Outage,
  type OutageCause,
  CAUSE_KINDS,
  causeFrom,
  type CauseKind,
} from "@/lib/model/outages/outage";
import { tidyText } from "@/lib/model/outages/notes-text";
import { DRAIN_KEY } from "@/lib/model/pods/taints";
import type { Difference } from "./differences";
import type { Entry } from "./entry";
import type { AuditRecord } from "./record";

/** `at` is when Warren saw the annotations change. It is null once an outage has used them, or if they were found. */
type Noted = { digest: string; date: number | null; at: number | null };
/** As it is stored. */
export type Told = { stories: Outage; noted: Partial<Record<NoteKind, Noted>> };

export type Occasion = Sighting & {
  name: string;
  nodeKnown: boolean;
  /** No version was skipped since the last sighting. */
  exact: boolean;
  /** The annotations that a write of this Warren's has just set, and for whom. */
  own: { annotations: Record<string, string | null>; by: string | undefined } | undefined;
  foundLaterSince: string | undefined;
  now: number;
};

const BEGINS: Record<CauseKind, string[]> = {
  disable: ["disable"],
  drain: ["drain", "drain-csi"],
  cordon: ["cordon"],
  offline: ["went-offline"],
};

const ENDS: Record<CauseKind, string[]> = {
  disable: ["enable"],
  drain: ["undrain", "node-registered"],
  cordon: ["uncordon", "node-registered"],
  offline: ["came-back", "node-registered"],
};

/** Warren's clock and the API server's may differ by this much. */
const CLOCKS_APART = 60_000;
/** The record has them all. */
const MOST_REASONS_KEPT = 10;

const wasDrained = ({ before }: Difference) => before?.taints?.some((text) => text.startsWith(DRAIN_KEY));

function noteNow({ storage, now }: Occasion, kind: NoteKind, was: Noted | undefined): Noted {
  const texts = Object.values(NOTE_KEYS[kind]).map((key) => storage.annotations[key]);
  const digest = texts.some(Boolean) ? createHash("sha1").update(texts.join("\n")).digest("base64") : "";
  if (digest === was?.digest) return was;
  const date = zonelessDate(storage, kind) || null;
  const isBackdated = date !== null && date !== was?.date && now - date > ZONES_APART;
  return { digest, date, at: was && digest && !isBackdated ? now : null };
}

/** One sighting's work. Call `tell` inside a transaction. */
export class OutageKeeper {
  readonly #told: Told;
  /** The credits that wait for the id of their entry. */
  readonly #credits = new Map<Difference, Credit>();
  readonly #differences: Difference[];
  #drainBefore: OutageCause | undefined;

  constructor(
    private readonly record: AuditRecord,
    private readonly occasion: Occasion,
    differences: Difference[],
    before: Told | undefined,
  ) {
    this.#told = structuredClone(before) ?? { stories: {}, noted: {} };
    this.#differences = differences.map(({ changedAt, ...difference }) => ({
      ...difference,
      changedAt: this.#ifInGap(changedAt) ?? undefined,
    }));
  }

  tell(): Told {
    const { name, nodeKnown, foundLaterSince } = this.occasion;
    this.#drainBefore = this.#told.stories.drain;
    for (const kind of CAUSE_KINDS) if (nodeKnown || kind === "disable") this.#follow(kind);
    for (const difference of this.#differences) {
      const entry = { source: "outside", rabbit: name, outcome: "observed", foundLaterSince } as const;
      const { id } = this.record.add({ ...entry, ...difference });
      const credit = this.#credits.get(difference);
      if (credit) credit.entry = id;
    }
    return this.#told;
  }

  #follow(kind: CauseKind): void {
    const { stories, noted } = this.#told;
    const was = isNoteKind(kind) ? noted[kind] : undefined;
    const note = isNoteKind(kind) ? (noted[kind] = noteNow(this.occasion, kind, was)) : undefined;
    const isNewNote = was !== undefined && note !== was;
    const cause = stories[kind];
    const beginning = this.#differences.find(({ action }) => BEGINS[kind].includes(action));

    if (!IS_IN_FORCE[kind](this.occasion)) {
      if (cause && note && !isNewNote) note.at = null;
      delete stories[kind];
    } else if (beginning && (kind !== "drain" || (!cause && !wasDrained(beginning)))) {
      const isRecent = !cause && typeof was?.at === "number" && this.#earliest() - was.at < ONE_ACT;
      const begun = this.#begin(kind, beginning, was && (isNewNote || isRecent));
      stories[kind] = this.#drainGoingOn(kind) ?? begun;
    } else if (!cause) stories[kind] = this.#drainGoingOn(kind) ?? this.#recall(kind);
    else if (isNewNote && isNoteKind(kind)) stories[kind] = this.#reword(kind, cause);
  }

  /** A restore keeps a drained rabbit disabled until it is ready. That is the drain's outage still, and not a new one. */
  #drainGoingOn(kind: CauseKind): OutageCause | undefined {
    const { storage, node } = this.occasion;
    const note = readNotes(storage, node).disable;
    return kind === "disable" && note?.current && note.stamp?.restoring
      ? structuredClone(this.#drainBefore)
      : undefined;
  }

  #earliest(): number {
    const { foundLaterSince, now } = this.occasion;
    return foundLaterSince ? Date.parse(foundLaterSince) : now;
  }

  /** A time from before Warren last looked is that of some earlier write. */
  #ifInGap(time: string | null | undefined): string | null {
    const { foundLaterSince } = this.occasion;
    return time && !(foundLaterSince && Date.parse(time) < this.#earliest() - CLOCKS_APART) ? time : null;
  }

  /** `isFresh` is undefined where Warren has not followed the annotations. */
  #begin(kind: CauseKind, beginning: Difference, isFresh: boolean | undefined): OutageCause {
    const { storage, exact, foundLaterSince } = this.occasion;
    // One request wrote both, if the reason is new and has the state's own writer and time.
    const cameTogether = dequal(storage.stateWriter, storage.annotationWriters[NOTE_KEYS.disable.reason]);
    const mayBeOlder = !exact && kind === "disable" && !cameTogether && isLeftOver(storage);
    const cause = causeFrom(kind, this.occasion, isFresh && !mayBeOlder);
    const { manager, changedAt = null } = beginning;
    if (foundLaterSince) beginning.changedAt = this.#ifInGap(cause.since) ?? beginning.changedAt;
    if (cause.by === null) {
      cause.since = foundLaterSince ? (beginning.changedAt ?? null) : (changedAt ?? cause.since);
      cause.via ??= manager ?? null;
    }
    // A second Warren signs for its person, where the API server knows only its own account.
    Object.assign(beginning, { actor: cause.by, reason: cause.reason, via: cause.via ?? undefined });
    this.#credits.set(beginning, cause);
    return cause;
  }

  /** For Warren's own change, and for one from before outages were kept. The record may know more than the objects. */
  #recall(kind: CauseKind): OutageCause {
    const { name, node } = this.occasion;
    const cause = causeFrom(kind, this.occasion);
    const entry = cause.by === null ? this.record.lastChange(name, BEGINS[kind].slice(0, 1), ENDS[kind]) : undefined;
    if (!entry) return cause;
    if (entry.source !== "outside") {
      const isOurs = kind === "cordon" && isWarren(node?.cordonWriter ?? null);
      return isOurs ? { ...cause, by: entry.actor, reason: entry.reason } : cause;
    }
    const writer = entry.manager ? { manager: entry.manager, time: null } : null;
    // The entry is of an earlier outage, or was written when the list's last writer was taken for who drained it.
    if ((cause.via === "Warren" && !isWarren(writer)) || (kind === "drain" && !mayHaveDrained(writer))) return cause;
    const via = (isPython(writer) ? cause.via : null) ?? toolOf(writer);
    return { ...cause, by: entry.actor, via, since: entry.changedAt ?? cause.since, entry: entry.id };
  }

  #reword(kind: NoteKind, cause: OutageCause): OutageCause {
    const { storage, node, own } = this.occasion;
    const { reason = null, stamp = null, by = null } = readNotes(storage, node)[kind] ?? {};
    // The Node's watch can bring a drain of Warren's before the Storage's brings its note.
    if (by !== null && cause.via === "Warren" && cause.by === null) return causeFrom(kind, this.occasion);
    if (reason === cause.reason || (cause.reason === null && reason === cause.olderReason)) return cause;
    const { reworded: author = cause, olderReason: _older, ...begun } = cause;
    const earlier = [
      ...(cause.earlier ?? []),
      ...(cause.reason ? [{ reason: cause.reason, by: author.by, via: author.via }] : []),
    ];
    const changed = { ...begun, reason, ...(earlier.length > 0 && { earlier: earlier.slice(-MOST_REASONS_KEPT) }) };
    const signer = stamp && tidyText(stamp.rewordedBy ?? stamp.by);
    const withAuthor = (credit: Credit) =>
      reason === null || (credit.by && credit.by === cause.by) ? changed : { ...changed, reworded: credit };

    // This Warren's own change has its step's entry.
    const key = NOTE_KEYS[kind].reason;
    if (own && key in own.annotations && (own.annotations[key] ?? undefined) === storage.annotations[key])
      return withAuthor({ by: signer ?? own.by ?? null, via: "Warren" });

    const writer = reason === null ? null : noteWriter(storage, kind);
    const written = {
      manager: writer?.manager,
      changedAt: this.#ifInGap(writer?.time) ?? undefined,
      trace: reason === null ? undefined : ({ field: "reason", kind, reason } as const),
    };
    const credit = { by: signer, via: toolOf(writer, storage, kind) };
    const delay = Date.parse(written.changedAt ?? "") - Date.parse(cause.since ?? "");
    const isSameAct = cause.reason === null && delay < ONE_ACT && !signer && credit.via !== "Flux";
    if (isSameAct && cause.entry !== undefined) {
      this.record.complete(cause.entry, { reason, reasonAdded: written });
      return changed;
    }
    const snapshot = (text: string | null) => ({ [`${kind}Reason`]: text });
    const [before, after] = [snapshot(cause.reason), snapshot(reason)];
    const difference = {
      action: "reason",
      actor: signer,
      reason,
      before,
      after,
      ...written,
      via: credit.via ?? undefined,
    };
    this.#differences.push(difference);
    this.#credits.set(difference, credit);
    return withAuthor(credit);
  }
}

/** Takes over what the API server's audit log has added to an entry. */
export function withNames(stories: Outage, { id, actor, manager, changedAt, reason, reasonAdded }: Entry): Outage {
  const named = structuredClone(stories);
  for (const cause of Object.values(named)) {
    if (cause.reworded?.entry === id) cause.reworded.by = actor ?? cause.reworded.by;
    if (cause.entry !== id) continue;
    if (reason !== null && reason === cause.olderReason) Object.assign(cause, { reason, olderReason: undefined });
    Object.assign(cause, { by: actor ?? cause.by, via: cause.via ?? manager ?? null, since: changedAt ?? cause.since });
    if (reasonAdded?.actor && reason === cause.reason) {
      if (reasonAdded.actor === cause.by) delete cause.reworded;
      else cause.reworded = { by: reasonAdded.actor, via: reasonAdded.manager ?? null };
    }
  }
  return named;
}
