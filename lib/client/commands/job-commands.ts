import type { Command } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { bytes, duration } from "@/lib/common/words";
import type { JobView } from "@/lib/record/jobs/job-view";
import type { EndedJobView } from "@/lib/record/jobs/ended/story-views";
import { hasEnded, isCurrent } from "@/lib/model/jobs/job-story";
import { troublesOf } from "@/lib/model/jobs/job-troubles";
import { between } from "@/lib/server/settings/values";
import { define, parsedBy, serverOf } from "@/lib/client/command";
import { Stop, stopIfStale } from "@/lib/client/exit";
import { jobLines } from "@/lib/client/output/job-lines";
import { ago, type Formatted, outputOption, printHostlist, printListing } from "@/lib/client/output/listing";
import type { Server } from "@/lib/client/server";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "@/lib/client/targets";
import { print, printJson, say, when } from "@/lib/client/output/terminal";

type ListOptions = Formatted & Selecting & { ended?: true; limit?: number };

const FIELDS = [
  "jobId",
  "workflow",
  "user",
  "userName",
  "state",
  "since",
  "rabbits",
  "bytes",
  "stuck",
  "message",
] as const;

const printCurrent = (format: Formatted, reply: ReplyOf<"jobs">) =>
  printListing<JobView>(format, {
    reply,
    items: reply.jobs.filter(isCurrent),
    columns: {
      JOB: ({ jobId }) => jobId,
      USER: ({ userName, user }) => userName ?? user,
      STATE({ state, stuck, warning }) {
        if (stuck) return { text: `${state}, stuck`, tone: "red" };
        return warning ? { text: `${state}; ${warning}`, tone: "yellow" } : state;
      },
      FOR: ({ since }) => ago(since),
      ENDS: ({ endsAt }) => (endsAt ? when(endsAt) : ""),
      STORAGE: (job) => (reply.storageKnown ? bytes(job.bytes) : null),
      RABBITS: ({ rabbits }) => (reply.storageKnown ? rabbits : null),
    },
    fields: [...FIELDS, "endsAt"],
    rabbitsOf: ({ rabbits }) => rabbits,
    none: "No job matches. --ended lists those that have ended.",
  });

const printEnded = (format: Formatted, reply: ReplyOf<"jobs">) =>
  printListing<EndedJobView>(format, {
    reply,
    items: reply.jobs.filter(hasEnded),
    columns: {
      JOB: ({ jobId }) => jobId,
      USER: ({ userName, user }) => userName ?? user,
      ENDED: ({ endedAt, endSeen }) => (endSeen ? when(endedAt) : `by ${when(endedAt)}`),
      RAN({ ranSeconds }) {
        if (ranSeconds === null) return null;
        return ranSeconds > 0 ? duration(ranSeconds * 1000) : "";
      },
      STORAGE: (job) => (job.bytes === null ? null : bytes(job.bytes)),
      RABBITS: ({ rabbits }) => rabbits,
      TROUBLE: (job) =>
        troublesOf(job)
          .map(({ label }) => label)
          .join("; "),
    },
    fields: [...FIELDS, "submittedAt", "endedAt", "endSeen", "ranSeconds", "computes"],
    rabbitsOf: ({ rabbits }) => rabbits,
    none: "No job that has ended matches.",
  });

/** Fetches all pages as one reply. A script that reads a hostlist or CSV cannot tell that it got only the first. */
async function everyPage(server: Server, query: object): Promise<ReplyOf<"jobs">> {
  const pageAt = (cursor?: string) => server.get<ReplyOf<"jobs">>("/jobs", { ...query, limit: 1000, cursor });
  const reply = await pageAt();
  for (let { next } = reply; next !== null;) {
    const page = await pageAt(next);
    reply.jobs.push(...page.jobs);
    next = page.next;
  }
  return reply;
}

export function addJobCommands(program: Command): void {
  define(program, "jobs", "List the jobs, stuck ones first, or those that have ended", [
    "jobs --stuck",
    "jobs 'rabbit[201-208]' --user 1001",
    "jobs rabbit215 --ended --since 2026-03-01",
  ])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--user <USER>", "only this user's, by number or name")
    .option("--stuck", "only jobs that make no progress")
    .option("--ended", "the jobs that have ended, the latest first")
    .option("--had-trouble", "with --ended: only those that had an error, or that a problem hit")
    .option("--since <TIME>", "with --ended: an ISO time with a zone, or a date, which means that day in UTC")
    .option("--until <TIME>", "the same, for the end")
    .option(
      "--limit <N>",
      "the most jobs to show; --ended shows 100 by default, but all as csv or hostlist",
      parsedBy(between(1, 1000)),
    )
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async (hostlists: string[], { output, selector, ...filter }: ListOptions) => {
      const server = serverOf(program);
      const rabbit = await hostlistOf(server, hostlists, { selector });
      const query = { ...filter, rabbit };
      const wantsAll = filter.ended && !filter.limit && (output === "csv" || output === "hostlist");
      const reply = await (wantsAll ? everyPage(server, query) : server.get<ReplyOf<"jobs">>("/jobs", query));
      await (filter.ended ? printEnded : printCurrent)({ output }, reply);
      say(...reply.notices);
      if (reply.jobs.length < reply.matching)
        say(`More jobs match than these ${reply.jobs.length}. Narrow the search, or raise --limit.`);
      stopIfStale(reply);
      if (output === "hostlist" && !reply.storageKnown)
        throw new Stop("unreachable", "That hostlist may lack rabbits.");
    });

  define(program, "job <id>", "Show what a job waits on and what helps, or how it ended", [
    "job f3Gx9tQ",
    "job f3Gx9tQ -o hostlist",
  ])
    .addOption(outputOption("json", "hostlist"))
    .action(async (id: string, { output }: Formatted) => {
      const job = await serverOf(program).get<ReplyOf<"job">>(`/jobs/${encodeURIComponent(id.trim())}`);
      if (output === "json") printJson(job);
      else if (output === "hostlist") printHostlist([job.rabbits]);
      else print(jobLines(job));
      stopIfStale(job);
    });
}
