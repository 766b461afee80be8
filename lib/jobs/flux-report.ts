// What `warren watch-flux` sends. It is compact, as a large site has tens of thousands of jobs in its queue.
import * as z from "zod";
import { type FluxView, type InFlux } from "@/lib/model/flux/flux-view";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/notes-text";
import { Refusal } from "@/lib/common/refusal";

export const MOST_FLUX_JOBS = 100_000;
export const MOST_REPORT_BYTES = 10 * 1024 * 1024;
const MOST_COMPUTES = 100_000;
/** The year 5138. Flux takes any time limit, and a date cannot hold every number. */
const LATEST_SECOND = 1e11;

const atMost = <Item extends z.ZodType>(most: number, item: Item) =>
  z
    .array(z.unknown())
    .max(most, `can have ${most.toLocaleString("en-US")} at most`)
    .pipe(z.array(item));
const words = z.string().max(500).nullable();

export const fluxReport = z.object({
  took: z.number().min(0).describe("The milliseconds since the read of the jobs began"),
  partial: z.boolean().describe("Other users' jobs may be missing"),
  marksComputes: z.enum(["drain", "badrabbit"]).nullable(),
  longestLimit: z.number().min(0).nullable().describe("In seconds"),
  jobs: atMost(
    MOST_FLUX_JOBS,
    z.tuple([z.string().regex(/^\d{1,20}$/), words, words, z.number().min(0).nullable()]),
  ).describe("Each active job as its decimal id, user's name, name, and expiration in seconds since 1970"),
  nodes: atMost(
    MOST_COMPUTES,
    z.object({ hostlist: z.string(), state: z.enum(["up", "drained", "down"]), reason: words }),
  ),
});
export type FluxReport = z.infer<typeof fluxReport>;

export function computesIn({ nodes }: FluxReport): FluxView["computes"] {
  const computes = new Map<string, InFlux>();
  let count = 0;
  for (const { hostlist, state, reason } of nodes) {
    const [names, known] = [expandHostlist(hostlist), { scheduler: state, reason: tidyText(reason ?? "") || null }];
    if ((count += names.length) > MOST_COMPUTES)
      throw new Refusal(400, "bad-request", "nodes: can name 100,000 at most.");
    for (const name of names) computes.set(name, known);
  }
  return computes;
}

const milliseconds = (seconds: number | null) =>
  seconds && seconds < LATEST_SECOND ? Math.round(seconds * 1000) : null;

export const viewOf = (report: FluxReport, computes: FluxView["computes"]): FluxView => ({
  jobs: new Map(
    report.jobs.map(([id, userName, name, expiration]) => [
      id,
      { userName: userName && tidyText(userName), name: name && tidyText(name), endsAt: milliseconds(expiration) },
    ]),
  ),
  partial: report.partial,
  longestLimit: milliseconds(report.longestLimit),
  computes,
  marksComputes: report.marksComputes,
});
