// What the history says of a period.
import { isoTime } from "@/lib/common/clock";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import type { Database } from "@/lib/store/database";
import { type Cause, CAUSE_LABELS, CAUSES, isCause, PLANNED, type Standing } from "./causes";
import { fleetRowsAt, outMsAt, rabbitRowsAt, totalMsAt } from "./history";

/** In milliseconds. `until` is not part of it, and is never past the present. */
export type Period = { since: number; until: number };

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const STEPS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY];
const MOST_STEPS = 60;

type Totals = Record<Cause | "in-service" | "unknown", number>;

/** When the history begins, and with how many rabbits. Before then, all of those are unknown. */
function beginning(database: Database): { at: number; rabbits: number } | null {
  const sql = "SELECT min(at) AS at FROM fleet_history WHERE state = ?";
  const firsts = [...CAUSES, "in-service"].map((state) => database.all<{ at: number | null }>(sql, [state])[0]?.at);
  const at = Math.min(...firsts.map((time) => time ?? Infinity));
  if (at === Infinity) return null;
  return { at, rabbits: [...fleetRowsAt(database, at).values()].reduce((sum, { rabbits }) => sum + rabbits, 0) };
}

/** Running totals, in rabbit-milliseconds. Only their differences mean anything. */
function totalsAt(database: Database, time: number, start: ReturnType<typeof beginning>): Totals {
  const rows = fleetRowsAt(database, time);
  const states = [...CAUSES, "in-service", "unknown"] as const;
  const totals = Object.fromEntries(states.map((state) => [state, totalMsAt(rows.get(state), time)])) as Totals;
  if (start) totals.unknown += start.rabbits * Math.min(0, time - start.at);
  return totals;
}

function between(from: Totals, to: Totals) {
  const ms = (state: keyof Totals) => to[state] - from[state];
  const causes = CAUSES.filter((cause) => ms(cause) > 0);
  return {
    seconds: {
      inService: ms("in-service") / 1000,
      out: causes.reduce((sum, cause) => sum + ms(cause), 0) / 1000,
      unknown: ms("unknown") / 1000,
    },
    causes: causes.map((cause) => ({ cause, label: CAUSE_LABELS[cause], seconds: ms(cause) / 1000 })),
  };
}

/** Each rabbit's first row in the period that says how it stood, or its last that says why it was out. */
function rowsWithin(database: Database, names: string[], { since, until }: Period, which: "first known" | "last out") {
  const [test, order] = which === "first known" ? ["true", "ASC"] : ["was_out", "DESC"];
  const sql = `
    SELECT rabbit, state, reason FROM json_each(?1) CROSS JOIN history ON rabbit = value AND at = (
      SELECT at FROM history WHERE rabbit = value AND at >= ?2 AND at < ?3 AND state != 'unknown' AND ${test}
      ORDER BY at ${order} LIMIT 1
    )`;
  const rows = database.all<Standing & { rabbit: string }>(sql, [JSON.stringify(names), since, until]);
  return new Map(rows.map((row) => [row.rabbit, row]));
}

function outagesIn(database: Database, period: Period) {
  const [before, after] = [rabbitRowsAt(database, period.since), rabbitRowsAt(database, period.until - 1)];
  const unknown = [...before.values()].flatMap(({ rabbit, state }) => (state === "unknown" ? rabbit : []));
  const firstKnown = rowsWithin(database, unknown, period, "first known");
  const lastOut = rowsWithin(database, [...after.keys()], period, "last out");
  return [...after].flatMap(([name, last]) => {
    const first = before.get(name);
    const outSeconds = (outMsAt(last, period.until) - outMsAt(first, period.since)) / 1000;
    const latest = lastOut.get(name) ?? first;
    if (outSeconds === 0 || !latest || !isCause(latest.state)) return [];
    const goesOn = first?.wasOut === 1 && isCause((firstKnown.get(name) ?? first).state);
    const outages = last.outages - (first?.outages ?? 0) + Number(goesOn);
    return { name, outSeconds, outages, lastCause: CAUSE_LABELS[latest.state], lastReason: latest.reason };
  });
}

export function reportOn(database: Database, period: Period) {
  const { since, until } = period;
  const start = beginning(database);
  const step =
    STEPS.find((length) => length * MOST_STEPS >= until - since) ?? Math.ceil((until - since) / MOST_STEPS / DAY) * DAY;
  const opening = totalsAt(database, since, start);
  const series = [];
  let totals = opening;
  for (let from = since; from < until; from += step) {
    const to = Math.min(from + step, until);
    const next = totalsAt(database, to, start);
    series.push({ since: isoTime(from), until: isoTime(to), ...between(totals, next) });
    totals = next;
  }
  const { seconds, causes } = between(opening, totals);
  const rabbits = outagesIn(database, period);
  const known = seconds.inService + seconds.out;
  return {
    since: isoTime(since),
    until: isoTime(until),
    historyBegins: start && isoTime(start.at),
    availability: known > 0 ? seconds.inService / known : null,
    seconds,
    /** The part of `seconds.out` in which someone had taken the rabbit out. */
    planned: causes.reduce((sum, one) => sum + (PLANNED.includes(one.cause) ? one.seconds : 0), 0),
    causes: causes.sort((a, b) => b.seconds - a.seconds),
    rabbits: rabbits.sort(
      (a, b) => b.outages - a.outages || b.outSeconds - a.outSeconds || compareNames(a.name, b.name),
    ),
    series,
  };
}
export type Report = ReturnType<typeof reportOn>;

export type Change = { name: string; change: "went-out" | "came-back" | "out-and-back" | "out-again" };

/** Who stands otherwise at the period's end than at its start, or did in between. */
export function changesIn(database: Database, period: Period) {
  const start = beginning(database);
  const since = Math.min(Math.max(period.since, start?.at ?? 0), period.until);
  const before = rabbitRowsAt(database, since);
  const rabbits = [...rabbitRowsAt(database, period.until).values()].flatMap(
    ({ rabbit, state, wasOut, outages }): Change[] => {
      const first = before.get(rabbit);
      const began = outages > (first?.outages ?? 0);
      if (state === "absent" || (!began && wasOut === (first?.wasOut ?? 0))) return [];
      const [ifOut, ifBack] = first?.wasOut
        ? (["out-again", "came-back"] as const)
        : (["went-out", "out-and-back"] as const);
      return [{ name: rabbit, change: wasOut ? ifOut : ifBack }];
    },
  );
  const unknownMs = totalsAt(database, period.until, start).unknown - totalsAt(database, period.since, start).unknown;
  return { rabbits, unwatchedSeconds: unknownMs / 1000 / Math.max(1, before.size) };
}
