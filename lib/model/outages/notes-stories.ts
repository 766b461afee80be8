// Why a rabbit is out, who did it and since when. Warren keeps these as it sees them happen (lib/audit/storyteller.ts),
// as the cluster forgets: a field's writer and time give way to the next write. This file has what can be told from the
// objects alone, and how a story is shown.
import {
  isPython,
  isWarren,
  localDate,
  type Note,
  NOTE_KEYS,
  notedAt,
  type NoteKind,
  noteWriter,
  readNotes,
  toolOf,
  zonelessDate,
  ZONES_APART,
} from "./notes";
import {
  isNodeReady,
  type NodeObject,
  readyCondition,
  type StorageObject,
  type Writer,
} from "@/lib/model/objects/objects";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { drainsRabbit } from "@/lib/model/pods/taints";

/** In the order in which they speak for a rabbit that is in several. */
export const STORY_LABELS = { drain: "Drained", disable: "Disabled", cordon: "Cordoned", offline: "Offline" } as const;
export type StoryKind = keyof typeof STORY_LABELS;
export const STORY_KINDS = Object.keys(STORY_LABELS) as StoryKind[];

/** The person and the tool. `entry` is the id of the outside change in the record. */
export type Credit = { by: string | null; via: string | null; entry?: number };
/** `reworded` is whoever gave the reason, where that was a later act. */
export type Story = Credit & { reason: string | null; since: string | null; reworded?: Credit };
export type Stories = Partial<Record<StoryKind, Story>>;

export type NoteView = Story & { kind: (typeof STORY_LABELS)[StoryKind] };

export type Sighting = { storage: StorageObject; node: NodeObject | null };

/** A change and its reason that come this close together are one act. */
export const ONE_ACT = 10 * 60_000;

const NOTHING_KNOWN: Story = { reason: null, by: null, via: null, since: null };

export const IS_IN_FORCE: Record<StoryKind, (sighting: Sighting) => boolean> = {
  drain: ({ node }) => node?.taints.some(drainsRabbit) ?? false,
  disable: ({ storage }) => storage.disabled,
  cordon: ({ node }) => node?.cordoned ?? false,
  offline: ({ node }) => node !== null && !isNodeReady(node),
};

/** Controllers rewrite the whole taint list for their own ends, so its last writer is often not who drained it. */
export const mayHaveDrained = (writer: Writer | null) =>
  isPython(writer) || isWarren(writer) || Boolean(writer?.manager.startsWith("kubectl"));

/** A plain `kubectl patch` leaves the last outage's annotations behind. `nnf rabbit` and Flux always write their own. */
export function isLeftOver(storage: StorageObject): boolean {
  const [state, note] = [storage.stateWriter, noteWriter(storage, "disable")];
  if (!state?.time || isPython(state)) return false;
  const disabledAt = Date.parse(state.time);
  const lead = disabledAt - Date.parse(note?.time ?? state.time);
  if (lead < 0) return false;
  return lead > (isPython(note) ? 0 : ONE_ACT) || disabledAt - zonelessDate(storage, "disable") > ZONES_APART;
}

function disableStory({ storage }: Sighting, note: Note | null): Story {
  const writer = storage.stateWriter;
  const together = isPython(writer) && isPython(noteWriter(storage, "disable"));
  const noted = note && notedAt(storage, "disable");
  return {
    reason: note?.reason ?? null,
    by: null,
    via: toolOf(writer, note ? storage : null, "disable"),
    since: (together ? noted : null) ?? writer?.time ?? noted,
  };
}

function drainStory({ storage, node }: Sighting, note: Note | null): Story {
  const noting = note && noteWriter(storage, "drain");
  const tainting = node && mayHaveDrained(node.taintsWriter) ? node.taintsWriter : null;
  const [added] = node?.taints.flatMap((taint) => (drainsRabbit(taint) && taint.timeAdded) || []).sort() ?? [];
  const noted = note && notedAt(storage, "drain");
  return {
    reason: note?.reason ?? null,
    by: null,
    via: toolOf(isPython(noting) ? noting : tainting, note ? storage : null, "drain"),
    since: added ?? (isPython(noting) ? noted : null) ?? tainting?.time ?? noted,
  };
}

/** What the objects tell of an outage that is in force. `hasOwnNote` says whether the annotations are about this one. */
export function storyFrom(kind: StoryKind, sighting: Sighting, hasOwnNote?: boolean): Story {
  const { storage, node } = sighting;
  if (kind === "offline") return { ...NOTHING_KNOWN, since: (node && readyCondition(node)?.since) ?? null };
  if (kind === "cordon") {
    const writer = node?.cordonWriter ?? null;
    return { ...NOTHING_KNOWN, via: toolOf(writer), since: writer?.time ?? null };
  }
  const note = readNotes(storage, node)[kind];
  if (note?.current && note.stamp) return { reason: note.reason, by: note.by, via: note.via, since: note.since };
  const counts = note?.current && (hasOwnNote ?? (kind === "drain" || !isLeftOver(storage)));
  return (kind === "disable" ? disableStory : drainStory)(sighting, counts ? note : null);
}

/** Annotations that give an outage a new reason, and leave who began it and when as they are. */
export function reasonAnnotations(
  sighting: Sighting,
  kind: NoteKind,
  { by, reason, now }: { by: string; reason: string; now: Date },
): Record<string, string | null> {
  const keys = NOTE_KEYS[kind];
  const note = readNotes(sighting.storage, sighting.node)[kind];
  if (note?.current && note.stamp) {
    const stamp = { ...note.stamp, reason, rewordedBy: by, restoring: undefined };
    return { [keys.reason]: reason, [keys.stamp]: JSON.stringify(stamp) };
  }
  const story = storyFrom(kind, sighting);
  const date = story.reason === null ? undefined : sighting.storage.annotations[keys.date];
  return { [keys.reason]: reason, [keys.date]: date ?? localDate(new Date(story.since ?? now)), [keys.stamp]: null };
}

export const hasReason = (kind: StoryKind): kind is NoteKind => kind === "disable" || kind === "drain";

/** Every story that is in force. One that Warren has not followed is told from the objects. */
export function notesOf(rabbit: RabbitWith<never>, kept: Stories = {}): NoteView[] {
  return STORY_KINDS.filter((kind) => (kind === "drain" ? rabbit.drained : IS_IN_FORCE[kind](rabbit))).map((kind) => ({
    kind: STORY_LABELS[kind],
    ...((rabbit.nodeKnown || kind === "disable" ? kept[kind] : undefined) ?? storyFrom(kind, rabbit)),
  }));
}

/** The one story that a row has room for. Its `by` and `via` are of whoever gave the reason that it shows. */
export function leadingStory(notes: NoteView[]): Pick<Story, "reason" | "by" | "via" | "since"> {
  const story = notes.find(({ reason }) => reason !== null) ?? notes[0] ?? NOTHING_KNOWN;
  const { by, via } = story.reworded ?? story;
  return { reason: story.reason, by, via, since: story.since };
}
