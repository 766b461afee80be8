// One rabbit's causes, from the three places that held its outages up to format 7. The history had its leading state
// over time, the record had the people, and the shelf `seen` had the "stories" of what was still in force.
import { type Event, type Facts, type Flag, flagsIn, type HistoryRow } from "./outages-from-record";

type Credit = { by: string | null; via: string | null; entry?: number };

type Story = Credit & {
  since: string | null;
  reason: string | null;
  reworded?: Credit;
  earlier?: (Credit & { reason: string })[];
  olderReason?: string;
};
export type Stories = Partial<Record<"drain" | "disable" | "cordon" | "offline", Story>>;

export type Reason = Credit & { at: number; text: string | null; later: boolean; maybeOlder?: boolean };
export type Cause = Credit & {
  kind: string;
  origin: string;
  beganAt: number | null;
  seenAt: number;
  endedAt: number | null;
  undone?: Credit;
  reasons: Reason[];
};

/** A time in which the record shows a flag as set. */
type Spell = { began: Event; reworded: Event[]; ended?: Event };

const FLAG_OF_STORY = { drain: "drained", disable: "disabled", cordon: "cordoned", offline: "offline" } as const;
const NOBODY: Credit = { by: null, via: null };
/** The record and the history each took their own time of a change. */
const SAME_MOMENT = 5000;

const flagOf = (kind: string) => (kind === "flux" ? "disabled" : kind);
const isHold = (kind: string) => kind === "drained" || flagOf(kind) === "disabled";
const creditOf = ({ by, via, entry }: Credit): Credit => ({ by, via, entry });
const originOf = ({ by, via }: Credit, byRule = by === "rule") =>
  via === "Flux" ? "flux" : byRule ? "rule" : "person";

function spellsIn(events: Event[]): Map<string, Spell[]> {
  const spells = new Map<string, Spell[]>();
  for (const event of events) {
    const own = spells.get(event.flag) ?? [];
    spells.set(event.flag, own);
    const open = own.at(-1)?.ended ? undefined : own.at(-1);
    const drain = event.restoring ? spells.get("drained")?.at(-1)?.began : undefined;
    if (open && !event.on) open.ended = event;
    else if (open && event.rewords) open.reworded.push(event);
    else if (!open && event.on && !event.was) own.push({ began: { ...(drain ?? event), at: event.at }, reworded: [] });
  }
  return spells;
}

/** A cause for each stretch of one state, which goes on through a gap. */
function stretchesIn(rows: HistoryRow[]): Cause[] {
  const causes: Cause[] = [];
  let open: Cause | undefined;
  for (const [index, { at, state, reason: text }] of rows.entries()) {
    if (state === "unknown") continue;
    if (open && open.kind !== state) [open.endedAt, open] = [at, undefined];
    if (state === "in-service" || state === "absent") continue;
    const later = open !== undefined;
    if (!open) {
      const beganAt = (rows[index - 1]?.state ?? "unknown") === "unknown" ? null : at;
      const origin = state === "flux" ? "flux" : isHold(state) ? "person" : "fault";
      const via = state === "flux" ? "Flux" : null;
      causes.push((open = { by: null, via, kind: state, origin, beganAt, seenAt: at, endedAt: null, reasons: [] }));
    }
    if (text !== (open.reasons.at(-1)?.text ?? null)) open.reasons.push({ ...NOBODY, at, text, later });
  }
  return causes;
}

/** Gives each its people, and makes one of a disable's stretches before and after a drain. */
function withPeople(stretches: Cause[], spells: Map<string, Spell[]>): Cause[] {
  const causeOf = new Map<Spell, Cause>();
  return stretches.filter((cause, index) => {
    const { kind, seenAt, endedAt } = cause;
    const spell = spells
      .get(flagOf(kind))
      ?.findLast(({ began }) => began.at < Math.min(seenAt + SAME_MOMENT, endedAt ?? Infinity));
    if (!spell || (spell.ended?.at ?? Infinity) <= seenAt) return true;
    const { began, reworded, ended } = spell;
    if (ended && isHold(kind) && endedAt !== null && ended.at < endedAt + SAME_MOMENT) cause.undone = creditOf(ended);
    // Flux wrote its reason over someone's disable.
    if (kind === "flux" && began.via !== "Flux") return true;

    Object.assign(cause, creditOf(began), { beganAt: began.happenedAt });
    if (isHold(kind)) cause.origin = originOf(began, began.byRule);
    for (const reason of cause.reasons) {
      const author = reason.text === began.reason ? began : reworded.find((event) => event.reason === reason.text);
      if (author) Object.assign(reason, { by: author.by, via: author.via });
    }
    const earlier = causeOf.get(spell);
    const between = stretches.slice(earlier && stretches.indexOf(earlier), earlier ? index + 1 : 0);
    const goesOn = between.every((one, at) => at === 0 || one.seenAt === between[at - 1]?.endedAt);
    if (earlier?.kind !== kind || !isHold(kind) || !goesOn) return causeOf.set(spell, cause);
    const more = cause.reasons.filter(({ text }) => text !== earlier.reasons.at(-1)?.text);
    earlier.reasons.push(...more.map((reason) => ({ ...reason, later: true })));
    Object.assign(earlier, { endedAt, undone: cause.undone });
    return false;
  });
}

/** For a rabbit that was last seen before stories were kept. What the record does not know, the objects will tell. */
function storiesFrom(facts: Facts, spells: Map<string, Spell[]>): Stories {
  const flags = flagsIn(facts);
  return Object.fromEntries(
    Object.entries(FLAG_OF_STORY).flatMap(([key, flag]) => {
      const spell = spells.get(flag)?.at(-1);
      if (!flags[flag] || !spell || spell.ended) return [];
      const [{ began }, last] = [spell, spell.reworded.at(-1)];
      const since = began.happenedAt === null ? null : new Date(began.happenedAt).toISOString();
      return [[key, { ...creditOf(began), since, reason: (last ?? began).reason, reworded: last && creditOf(last) }]];
    }),
  );
}

/** A story has no times for its reasons, and the history has those of the ones that led. */
function reasonsOf(story: Story, seenAt: number, rows: HistoryRow[]): Reason[] {
  const { reason, reworded, earlier = [], olderReason } = story;
  let at = Date.parse(story.since ?? "") || seenAt;
  if (olderReason && !reason) return [{ ...NOBODY, at, text: olderReason, later: false, maybeOlder: true }];
  const given = [...earlier, { ...(reworded ?? { by: story.by, via: story.via }), reason }];
  if (given.length === 1 && reason === null) return [];
  return given.map(({ by, via, entry, reason: text }, index) => {
    const later = index > 0 || (given.length === 1 && reworded !== undefined);
    if (later) at = rows.find((row) => row.at >= Math.max(at, seenAt) && row.reason === text)?.at ?? at;
    return { by, via, entry, at, text, later };
  });
}

/** `lastSeen` is when Warren was last watching. */
export function causesOf(
  { rows, events, facts, stories }: { rows: HistoryRow[]; events: Event[]; facts: Facts; stories?: Stories },
  lastSeen: number,
): Cause[] {
  const spells = spellsIn(events);
  let causes = withPeople(stretchesIn(rows), spells);
  const lastBack = rows.findLastIndex(({ state }) => state === "in-service" || state === "absent");
  const outSince = rows.slice(lastBack + 1).find(({ state }) => state !== "unknown")?.at ?? lastSeen;
  const told = stories ?? storiesFrom(facts, spells);
  // What is still open in the history has been undone, unless a story takes it up.
  for (const cause of causes)
    if (cause.endedAt === null && (isHold(cause.kind) || cause.kind === "offline")) cause.undone ??= NOBODY;

  /** It takes the place of the stretches that were part of it. */
  function reopen(cause: Omit<Cause, "seenAt" | "endedAt" | "reasons">, kinds: string[]) {
    const isPart = ({ kind, seenAt, endedAt }: Cause) =>
      kinds.includes(kind) && seenAt >= outSince && (endedAt ?? Infinity) > (cause.beganAt ?? 0);
    const [first] = causes.filter(isPart);
    const hidden = Math.min(lastSeen, Math.max(outSince, cause.beganAt ?? lastSeen));
    // A disable can have begun under a drain, which the history put first.
    const seenAt = first && (cause.kind !== "disabled" || first.seenAt < hidden + SAME_MOMENT) ? first.seenAt : hidden;
    const open: Cause = { ...cause, seenAt, endedAt: null, reasons: [] };
    // Hours that the history gave to a fault stay a fault's.
    if (first?.origin === "fault") open.origin = "fault";
    causes = [...causes.filter((other) => !isPart(other)), open];
    return open;
  }

  for (const [key, flag] of Object.entries(FLAG_OF_STORY) as [keyof Stories, Flag][]) {
    const story = told[key];
    if (!story) continue;
    const beganAt = Date.parse(story.since ?? "") || null;
    const isFluxs = key === "disable" && story.via === "Flux";
    const wasOutBefore = [told.drain, told.disable].some(
      (hold) => hold && (Date.parse(hold.since ?? "") || 0) <= (beganAt ?? Infinity),
    );
    const origin = key === "offline" && !wasOutBefore ? "fault" : originOf(story);
    const cause = reopen(
      { ...creditOf(story), kind: isFluxs ? "flux" : flag, origin, beganAt },
      isFluxs ? ["flux", flag] : [flag],
    );
    cause.reasons = reasonsOf(story, cause.seenAt, rows);

    const byFlux = key === "disable" && !isFluxs && cause.reasons.find(({ via }) => via === "Flux");
    if (byFlux) {
      const over = reopen({ ...creditOf(byFlux), kind: "flux", origin: "flux", beganAt: byFlux.at }, ["flux"]);
      over.reasons = [{ ...byFlux, later: false }];
    }
  }
  return causes;
}
