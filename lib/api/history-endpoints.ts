import type { z } from "zod";
import { Refusal } from "@/lib/common/refusal";
import type { Services } from "@/lib/engine/services";
import { changesIn, type Period, reportOn } from "@/lib/history/report";
import { reportCsv } from "@/lib/history/report-csv";
import { timelineOf } from "@/lib/history/timeline";
import { utc } from "@/lib/scheduling/timing";
import { CSV, download } from "./download";
import { endpoint } from "./endpoint";
import * as schemas from "./history-schemas";

const WEEK = 7 * 86_400_000;

function periodOf({ clock }: Services, given: z.output<typeof schemas.period>): Period {
  const now = clock.now();
  const until = Math.min(given.until ?? now, now);
  const { since = until - WEEK } = given;
  if (since < until) return { since, until };
  const fault =
    given.until !== undefined && since >= given.until
      ? `The period must end after it begins, and ${utc(given.until)} is not after ${utc(since)}.`
      : `The period begins in the future, at ${utc(since)}. It is now ${utc(now)}.`;
  throw new Refusal(400, "bad-period", fault);
}

export const HISTORY_ENDPOINTS = {
  report: endpoint(
    {
      route: "GET /report",
      summary: "Availability and time lost in a period",
      input: schemas.period,
      reply: schemas.report,
    },
    ({ services }, given) => reportOn(services.database, periodOf(services, given)),
  ),
  reportCsv: endpoint(
    { route: "GET /report.csv", summary: "The same as a table", input: schemas.period, reply: "text/csv" },
    ({ services }, given) =>
      download("warren-report.csv", CSV, reportCsv(reportOn(services.database, periodOf(services, given)))),
  ),
  timeline: endpoint(
    {
      route: "GET /timeline",
      summary: "When one rabbit was in service, out or unknown",
      input: schemas.timelineQuery,
      reply: schemas.timeline,
    },
    ({ services }, { rabbit, ...given }) => {
      const timeline = timelineOf(services.database, rabbit, periodOf(services, given));
      if (services.cache.rabbit(rabbit) || timeline.spans.some(({ state }) => state !== "unknown")) return timeline;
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
    ({ services }, given) => changesIn(services.database, periodOf(services, given)),
  ),
};
