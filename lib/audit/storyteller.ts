// Carries a rabbit's stories on from one sighting to the next, and writes the entries that go with them. The row, the
// rabbit's page and the record agree because each reason, person and time is decided here, once.
import { createHash } from "node:crypto";
import {
  isPython,
  isWarren,
  NOTE_KEYS,
  type NoteKind,
  noteWriter,
  readNotes,
  toolOf,
  zonelessDate,
  ZONES_APART,
} from "@/lib/model/outages/notes";
import {
  type Credit,
  hasReason,
  IS_IN_FORCE,
  isLeftOver,
  mayHaveDrained,
  ONE_ACT,
  type Sighting,
  type Stories,
  type Story,
  STORY_KINDS,
  storyFrom,
  type StoryKind,
} from "@/lib/model/outages/notes-stories";
import { tidyText } from "@/lib/model/outages/notes-text";
import { DRAIN_KEY } from "@/lib/model/pods/taints";
import type { Difference } from "./differences";
import type { Entry } from "./entry";
import type { AuditRecord } from "./record";

/** `at` is when Warren saw the annotations change. It is null once an outage has used them, or if they were found. */
type Noted = { digest: string; date: number | null; at: number | null };
export type Told = { stories: Stories; noted: Partial<Record<NoteKind, Noted>> };

export type Occasion = Sighting & {
  name: string;
  nodeKnown: boolean;
  /** No version was skipped since the last sighting. */
  exact: boolean;
  /** The annotations that a write of Warren's has just set. */
  ownAnnotations: Record<string, string | null> | undefined;
  foundLaterSince: string | undefined;
  now: number;
};

const BEGINS: Record<StoryKind, string[]> = {
  disable: ["disable"],
  drain: ["drain", "drain-csi"],
  cordon: ["cordon"],
  offline: ["went-offline"],
};

const ENDS: Record<StoryKind, string[]> = {
  disable: ["enable"],
  drain: ["undrain", "node-registered"],
  cordon: ["uncordon", "node-registered"],
  offline: ["came-back", "node-registered"],
};

/** Warren's clock and the API server's may differ by this much. */
const CLOCKS_APART = 60_000;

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
export class Storyteller {
  readonly #told: Told;
  /** The credits that wait for the id of their entry. */
  readonly #credits = new Map<Difference, Credit>();
  readonly #differences: Difference[];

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
    for (const kind of STORY_KINDS) if (nodeKnown || kind === "disable") this.#follow(kind);
    for (const difference of this.#differences) {
      const entry = { source: "outside", rabbit: name, outcome: "observed", foundLaterSince } as const;
      const { id } = this.record.add({ ...entry, ...difference });
      const credit = this.#credits.get(difference);
      if (credit) credit.entry = id;
    }
    return this.#told;
  }

  #follow(kind: StoryKind): void {
    const { stories, noted } = this.#told;
    const was = hasReason(kind) ? noted[kind] : undefined;
    const note = hasReason(kind) ? (noted[kind] = noteNow(this.occasion, kind, was)) : undefined;
    const isNewNote = was !== undefined && note !== was;
    const story = stories[kind];
    const beginning = this.#differences.find(({ action }) => BEGINS[kind].includes(action));

    if (!IS_IN_FORCE[kind](this.occasion)) {
      if (story && note && !isNewNote) note.at = null;
      delete stories[kind];
    } else if (beginning && (kind !== "drain" || (!story && !wasDrained(beginning)))) {
      const isRecent = !story && typeof was?.at === "number" && this.#earliest() - was.at < ONE_ACT;
      stories[kind] = this.#begin(kind, beginning, was && (isNewNote || isRecent));
    } else if (!story) stories[kind] = this.#recall(kind);
    else if (isNewNote && hasReason(kind)) stories[kind] = this.#reword(kind, story);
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
  #begin(kind: StoryKind, beginning: Difference, isFresh: boolean | undefined): Story {
    const { storage, exact, foundLaterSince } = this.occasion;
    const mayBeOlder = !exact && kind === "disable" && isLeftOver(storage);
    const story = storyFrom(kind, this.occasion, isFresh && !mayBeOlder);
    const { manager, changedAt = null } = beginning;
    if (foundLaterSince) beginning.changedAt = this.#ifInGap(story.since) ?? beginning.changedAt;
    if (story.by === null) {
      story.since = foundLaterSince ? (beginning.changedAt ?? null) : (changedAt ?? story.since);
      story.via ??= manager ?? null;
    }
    Object.assign(beginning, { reason: story.reason, via: story.via ?? undefined });
    this.#credits.set(beginning, story);
    return story;
  }

  /** For Warren's own change, and for one from before stories were kept. The record may know more than the objects. */
  #recall(kind: StoryKind): Story {
    const { name, node } = this.occasion;
    const story = storyFrom(kind, this.occasion);
    const entry = story.by === null ? this.record.lastChange(name, BEGINS[kind].slice(0, 1), ENDS[kind]) : undefined;
    if (!entry) return story;
    if (entry.source !== "outside") {
      const isOurs = kind === "cordon" && isWarren(node?.cordonWriter ?? null);
      return isOurs ? { ...story, by: entry.actor, reason: entry.reason } : story;
    }
    const writer = entry.manager ? { manager: entry.manager, time: null } : null;
    // The entry is of an earlier outage, or was written when the list's last writer was taken for who drained it.
    if ((story.via === "Warren" && !isWarren(writer)) || (kind === "drain" && !mayHaveDrained(writer))) return story;
    const via = (isPython(writer) ? story.via : null) ?? toolOf(writer);
    return { ...story, by: entry.actor, via, since: entry.changedAt ?? story.since, entry: entry.id };
  }

  #reword(kind: NoteKind, story: Story): Story {
    const { storage, node, ownAnnotations } = this.occasion;
    const { reason = null, stamp = null, by = null } = readNotes(storage, node)[kind] ?? {};
    const { reworded: _earlier, ...begun } = story;
    if (stamp) {
      // The Node's watch can bring a drain of Warren's before the Storage's brings its note.
      if (by !== null && story.via === "Warren" && story.by === null) return storyFrom(kind, this.occasion);
      if (reason === story.reason) return story;
      return {
        ...begun,
        reason,
        ...(stamp.by !== story.by && { reworded: { by: tidyText(stamp.by), via: "Warren" } }),
      };
    }
    if (reason === story.reason) return story;
    const key = NOTE_KEYS[kind].reason;
    if (reason === null || ownAnnotations?.[key] === storage.annotations[key]) return { ...begun, reason };

    const writer = noteWriter(storage, kind);
    const written = {
      manager: writer?.manager,
      changedAt: this.#ifInGap(writer?.time) ?? undefined,
      trace: { field: "reason", kind, reason },
    } as const;
    const via = toolOf(writer, storage, kind);
    const delay = Date.parse(written.changedAt ?? "") - Date.parse(story.since ?? "");
    if (story.reason === null && story.entry !== undefined && delay < ONE_ACT) {
      this.record.complete(story.entry, { reason, reasonAdded: written });
      return { ...begun, reason };
    }
    const snapshot = (text: string | null) => ({ [`${kind}Reason`]: text });
    const difference = {
      action: "reason",
      reason,
      before: snapshot(story.reason),
      after: snapshot(reason),
      ...written,
    };
    const reworded = { by: null, via };
    this.#differences.push(Object.assign(difference, { via: via ?? undefined }));
    this.#credits.set(difference, reworded);
    return { ...begun, reason, reworded };
  }
}

/** Takes over what the API server's audit log has added to an entry. */
export function withNames(stories: Stories, { id, actor, manager, changedAt, reason, reasonAdded }: Entry): Stories {
  const named = structuredClone(stories);
  for (const story of Object.values(named)) {
    if (story.reworded?.entry === id) story.reworded.by = actor;
    if (story.entry !== id) continue;
    Object.assign(story, { by: actor ?? story.by, via: story.via ?? manager ?? null, since: changedAt ?? story.since });
    if (reasonAdded?.actor && reason === story.reason) {
      if (reasonAdded.actor === story.by) delete story.reworded;
      else story.reworded = { by: reasonAdded.actor, via: reasonAdded.manager ?? null };
    }
  }
  return named;
}
