import type { z } from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { unique } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { changesIn } from "@/lib/record/history/changes";
import type { History } from "@/lib/record/history/history";
import { listOutages, requireFewOutages } from "@/lib/record/history/outage-list";
import { reportCsv } from "@/lib/record/history/report-csv";
import { problemsOn, timelineOf } from "@/lib/record/history/timeline";
import { type Report, wholeReport } from "@/lib/record/history/whole-report";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { Period } from "@/lib/model/outages/outages";
import { utc } from "@/lib/maintenance/scheduling/timing";
import { CSV, download } from "@/lib/server/api/download";
import { endpoint } from "@/lib/server/api/endpoint";
import * as schemas from "@/lib/server/api/schemas/history-schemas";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";

type Needs = { cache: ClusterCache; database: Database; history: History; problems: ProblemStore };

const WEEK = 7 * 86_400_000;

function periodOf(history: History, given: z.output<typeof schemas.period>): Period {
  const now = history.now();
  const until = Math.min(given.until ?? now, now);
  const { since = until - WEEK } = given;
  if (since < until) return { since, until };
  const fault =
    given.until !== undefined && since >= given.until
      ? `The period must end after it begins, and ${utc(given.until)} is not after ${utc(since)}.`
      : `The period begins in the future, at ${utc(since)}. It is now ${utc(now)}.`;
  throw new Refusal(400, "bad-period", fault);
}

async function reportFor(needs: Needs, { zone, ...given }: z.output<typeof schemas.reportQuery>): Promise<Report> {
  await needs.history.readAll();
  return wholeReport(needs, periodOf(needs.history, given), zone);
}

/**
 * The rabbits that a hostlist names, or all that were ever in the fleet. A rabbit that has left the fleet is accepted,
 * as it still has its outages. A compute's name means its rabbit.
 */
function rabbitsIn({ history, cache }: Needs, hostlist: string | undefined): string[] {
  if (hostlist === undefined) return [...history.timesInFleet().keys()];
  const names = unique(expandHostlist(hostlist).map((name) => cache.index.rabbitOf(name) ?? name));
  const unknown = names.filter((name) => !history.timesInFleet().has(name) && !cache.rabbit(name));
  if (unknown.length === 0) return names;
  throw new Refusal(404, "unknown-rabbit", `No rabbit was ever called ${compressHostlist(unknown)}.`);
}

export const HISTORY_ENDPOINTS = {
  report: endpoint(
    {
      route: "GET /report",
      summary: "Availability, time lost, faults, failed drives and space used in a period",
      input: schemas.reportQuery,
      reply: schemas.report,
    },
    (needs: Needs, given) => reportFor(needs, given),
  ),
  reportCsv: endpoint(
    { route: "GET /report.csv", summary: "The same as a table", input: schemas.reportQuery, reply: CSV },
    async (needs: Needs, given) => download("warren-report.csv", reportCsv(await reportFor(needs, given))),
  ),
  outages: endpoint(
    {
      route: "GET /outages",
      summary: "Each outage that reaches into a period, with its causes and their reasons",
      input: schemas.outagesQuery,
      reply: schemas.outages,
    },
    async (needs: Needs, { rabbit, ...given }) => {
      const history = await needs.history.readAll();
      const rabbits = rabbitsIn(needs, rabbit);
      const period = periodOf(history, given);
      requireFewOutages(history, rabbits, period);
      return { outages: listOutages(history, rabbits, period) };
    },
  ),
  timeline: endpoint(
    {
      route: "GET /timeline",
      summary: "When one rabbit was in service, out or unknown",
      input: schemas.timelineQuery,
      reply: schemas.timeline,
    },
    ({ cache, history, problems }: Needs, { rabbit, ...given }) => {
      const period = periodOf(history, given);
      const timeline = {
        ...timelineOf(history, rabbit, period),
        problems: problemsOn(problems, rabbit, period),
      };
      if (cache.rabbit(rabbit) || timeline.spans.some(({ state }) => state !== "unknown")) return timeline;
      throw new Refusal(404, "unknown-rabbit", `No rabbit was called ${rabbit} in that period.`);
    },
  ),
  changes: endpoint(
    {
      route: "GET /changes",
      summary: "The rabbits that went out or came back in a period",
      input: schemas.period,
      reply: schemas.changes,
    },
    async ({ history }: Needs, given) => changesIn(await history.readAll(), periodOf(history, given)),
  ),
};
