// Part of the migration to format 9. It works out one rabbit's causes from the three places that held its outages:
// 1. The table `history` had only the leading state, so a drain hid a disable. Each run of one state becomes a cause.
// 2. The audit record says who began and ended each, and shows which runs were really one disable or drain.
// 3. The shelf "seen" had a "story" (who, since when, why) for whatever was still in force. Each becomes an open cause,
// in place of the runs that it covers.
import { type Event, type Facts, type Flag, flagsIn, type HistoryRow } from "./outages-from-record";

/** Who did something, with which tool, and the id of its audit entry. */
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

/** A time in which the audit record shows a flag, such as "disabled", as set. */
type Spell = { began: Event; reworded: Event[]; ended?: Event };

const FLAG_OF_STORY = { drain: "drained", disable: "disabled", cordon: "cordoned", offline: "offline" } as const;
const NOBODY: Credit = { by: null, via: null };
/** The audit record and the history each took their own time for a change. Times this close are the same change. */
const SAME_MOMENT = 5000;

const flagOf = (kind: string) => (kind === "flux" ? "disabled" : kind);
/** Whether someone chose to take the rabbit out, as opposed to a fault. "flux" is a disable by Flux. */
const isHold = (kind: string) => kind === "drained" || flagOf(kind) === "disabled";
const creditOf = ({ by, via, entry }: Credit): Credit => ({ by, via, entry });
const originOf = ({ by, via }: Credit, byRule = by === "rule") =>
  via === "Flux" ? "flux" : byRule ? "rule" : "person";

/** Each flag's spells, oldest first. The disable that a restore adds is credited to whoever began the drain. */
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

/** A cause for each run of history rows with the same state. A time in which Warren was not watching ends no run. */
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

/**
 * Adds to each cause who began and who undid it, from the spell that it falls in. Runs that belong to one spell are
 * merged: a disable that a drain hid for a while has a run before the drain and one after it.
 */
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
    // Flux wrote its reason over someone else's disable, so whoever began the spell did not begin this cause.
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

/**
 * Rebuilds the stories from the audit record, for a rabbit that was last seen before Warren kept them. Anything that
 * the record lacks is picked up from the cluster's objects once Warren runs.
 */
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

/** A story's reasons in order. It has no times for them, so those are taken from the history where it has the text. */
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

/** All of one rabbit's causes. `lastSeen` is when Warren was last watching. */
export function causesOf(
  { rows, events, facts, stories }: { rows: HistoryRow[]; events: Event[]; facts: Facts; stories?: Stories },
  lastSeen: number,
): Cause[] {
  const spells = spellsIn(events);
  let causes = withPeople(stretchesIn(rows), spells);
  const lastBack = rows.findLastIndex(({ state }) => state === "in-service" || state === "absent");
  const outSince = rows.slice(lastBack + 1).find(({ state }) => state !== "unknown")?.at ?? lastSeen;
  const told = stories ?? storiesFrom(facts, spells);
  // A disable, drain or time offline that the history left open is marked as undone, by someone unknown. If a story
  // says that it is still in force, `reopen` replaces it below.
  for (const cause of causes)
    if (cause.endedAt === null && (isHold(cause.kind) || cause.kind === "offline")) cause.undone ??= NOBODY;

  /** Adds an open cause, and removes the causes of these `kinds` that were runs of the same one. */
  function reopen(cause: Omit<Cause, "seenAt" | "endedAt" | "reasons">, kinds: string[]) {
    const isPart = ({ kind, seenAt, endedAt }: Cause) =>
      kinds.includes(kind) && seenAt >= outSince && (endedAt ?? Infinity) > (cause.beganAt ?? 0);
    const [first] = causes.filter(isPart);
    const hidden = Math.min(lastSeen, Math.max(outSince, cause.beganAt ?? lastSeen));
    // The history showed a drain in preference to a disable, so a disable can have begun before its first run.
    const seenAt = first && (cause.kind !== "disabled" || first.seenAt < hidden + SAME_MOMENT) ? first.seenAt : hidden;
    const open: Cause = { ...cause, seenAt, endedAt: null, reasons: [] };
    // Time that the history booked to a fault stays booked to a fault.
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
