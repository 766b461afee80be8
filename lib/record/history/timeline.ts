// One rabbit's states and problems over a period, for the timeline on its page.
import { isoTime } from "@/lib/common/clock";
import { present, unique } from "@/lib/common/collections";
import { CAUSE_LABELS, isCauseKind } from "@/lib/model/outages/outage";
import { overlap, type Period, type Span } from "@/lib/model/outages/outages";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { History } from "./history";
import { viewCauses } from "./outage-list";

const MOST_SPANS = 1000;
const MOST_PROBLEMS = 200;

const LABELS = { ...CAUSE_LABELS, "in-service": "In service", unknown: "Unknown", absent: "Not in the fleet" };
export type TimelineState = keyof typeof LABELS;
export const TIMELINE_STATES = Object.keys(LABELS) as TimelineState[];

type Stretch = Period & { state: TimelineState; reason: string | null };

const covers = (period: Period, time: number) => period.since <= time && time < period.until;

/** `inFleet` are the rabbit's periods in the fleet. `span` is the part of an outage that covers the time. */
function stateAt(time: number, inFleet: Period[], gaps: Period[], span: Span | undefined): TimelineState {
  if (!inFleet.some((period) => covers(period, time))) {
    const hasLeft = inFleet.some(({ until }) => until <= time);
    return hasLeft ? "absent" : "unknown";
  }
  if (gaps.some((gap) => covers(gap, time))) return "unknown";
  return span?.kind ?? "in-service";
}

/** The spans are oldest first, with no holes. Of very many, only the latest are given, and `since` is their start. */
export function timelineOf(history: History, rabbit: string, period: Period) {
  const outages = history.outages(rabbit, period);
  const inFleet = history.timesInFleet().get(rabbit) ?? [];
  const gaps = history.gaps().filter((gap) => overlap(gap, period) > 0);
  const out = outages.flatMap(({ spans }) => spans);
  const cuts = [...out, ...gaps, ...inFleet].flatMap(({ since, until }) => [since, until]);
  const within = cuts.filter((time) => time > period.since && time < period.until).sort((a, b) => a - b);
  const times = unique([period.since, ...within]);

  const stretches: Stretch[] = [];
  for (const [at, since] of times.entries()) {
    const span = out.find((one) => covers(one, since));
    const state = stateAt(since, inFleet, gaps, span);
    const reason = state === span?.kind ? span.reason : null;
    const until = times[at + 1] ?? period.until;
    const last = stretches.at(-1);
    if (last?.state === state && last.reason === reason) last.until = until;
    else stretches.push({ since, until, state, reason });
  }

  const shown = stretches.slice(-MOST_SPANS);
  const since = shown[0]?.since ?? period.since;
  const secondsOf = (test: (state: TimelineState) => boolean) =>
    shown.reduce((sum, span) => sum + (test(span.state) ? span.until - span.since : 0), 0) / 1000;
  return {
    since: isoTime(since),
    until: isoTime(period.until),
    seconds: {
      inService: secondsOf((state) => state === "in-service"),
      out: secondsOf(isCauseKind),
      unknown: secondsOf((state) => state === "unknown"),
    },
    spans: shown.map(({ since, until, state, reason }) => ({
      since: isoTime(since),
      until: isoTime(until),
      state,
      label: LABELS[state],
      reason,
    })),
    outages: outages.flatMap(({ spans, causes }) => {
      const watched = spans.filter((span) => span.watched && span.until > since);
      const [first, last] = [watched[0], watched.at(-1)];
      if (!first || !last) return [];
      return {
        since: isoTime(first.since),
        until: isoTime(last.until),
        labels: unique(watched.map(({ kind }) => CAUSE_LABELS[kind])),
        reasons: unique(present(watched.map(({ reason }) => reason))),
        causes: viewCauses(causes),
      };
    }),
  };
}

/** The rabbit's problems, with their times cut to the period. Of very many closed ones, only the latest are given. */
export function problemsOn(problems: ProblemStore, rabbit: string, period: Period) {
  return [...problems.ofRabbit(rabbit), ...problems.closedIn(period, { rabbits: [rabbit], limit: MOST_PROBLEMS })]
    .map(({ code, text, began, since, closed }) => ({
      code,
      text,
      since: Math.max(period.since, Date.parse(began ?? since)),
      until: Math.min(period.until, closed ? Date.parse(closed.time) : Infinity),
    }))
    .flatMap(({ since, until, ...problem }) =>
      since < until ? { ...problem, since: isoTime(since), until: isoTime(until) } : [],
    );
}
