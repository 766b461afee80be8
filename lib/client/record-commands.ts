import type { Command } from "commander";
import type { ReplyOf } from "@/lib/api/endpoints";
import { latestFirst } from "@/lib/audit/entry";
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { between } from "@/lib/settings/values";
import { hours, percent, plannedAndFaults } from "@/lib/history/figures";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { define, parsedBy, serverOf } from "./command";
import { type Formatted, outputOption, printCsv, printListing, table } from "./listing";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "./targets";
import { type Line, print, say } from "./terminal";

type AuditOptions = Formatted & Selecting & { since?: string; until?: string; search?: string };

const SINCE = ["--since <TIME>", "an ISO time with a zone, or a date, which means that day in UTC"] as const;
const UNTIL = ["--until <TIME>", "the same, for the end"] as const;

const toSecond = (time: string) => time.replace(/\.\d+/, "");

function reportLines({ since, until, availability, seconds, causes, problems }: ReplyOf<"report">): Line[] {
  const { inService, out, unknown } = seconds;
  const share = availability !== null && percent(availability);
  return [
    { text: share ? `In service for ${share} of the known time.` : "Nothing is known of that time.", tone: "bold" },
    `From ${toSecond(since)} to ${toSecond(until)}.`,
    `Rabbit-hours: ${hours(inService)} in service, ${hours(out)} out, ${hours(unknown)} unknown.`,
    ...(out > 0 ? [`Of the hours out: ${plannedAndFaults(seconds)}.`] : []),
    ...(causes.length > 0
      ? ["", ...table(causes, { CAUSE: ({ label }) => label, "RABBIT-HOURS": ({ seconds }) => hours(seconds) })]
      : []),
    ...(problems.length > 0
      ? [
          "",
          ...table(problems, {
            PROBLEM: ({ code }) => code,
            COUNT: ({ count }) => count,
            RABBITS: ({ rabbits }) => compressHostlist(rabbits),
          }),
        ]
      : []),
    "",
  ];
}

export function addRecordCommands(program: Command): void {
  define(program, "audit", "Show who changed what, newest first", [
    "audit rabbit201",
    "audit --since 2026-03-01 -o csv",
  ])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--person <NAME>", "only a person's or a tool's, by part of the name")
    .option("--action <ACTION>", "only this action, such as disable")
    .option("--outcome <OUTCOME>", "only this outcome, such as refused")
    .option("--source <SOURCE>", "warren, rule or outside")
    .option("--search <TEXT>", "only entries that hold this")
    .option(...SINCE)
    .option(...UNTIL)
    .option("--limit <N>", "the most entries to show (default: 100); -o csv gives all", parsedBy(between(1, 1000)))
    .option("--cursor <CURSOR>", "go on from where the last page ended")
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async (hostlists: string[], { output, selector, since, until, search, ...filter }: AuditOptions) => {
      const server = serverOf(program);
      const query = {
        ...filter,
        happenedSince: since,
        happenedUntil: until,
        text: search,
        rabbit: await hostlistOf(server, hostlists, { selector }),
      };
      if (output === "csv") return printCsv(server.download("/audit.csv", query));
      const reply = await server.get<ReplyOf<"audit">>("/audit", query);
      await printListing(
        { output },
        {
          reply,
          items: latestFirst(reply.entries),
          columns: {
            TIME: ({ time, happenedAt }) => toSecond(happenedAt ?? time),
            RABBIT: ({ rabbit }) => rabbit,
            ACTION: ({ action, forced }) => (forced ? `forced ${action}` : action),
            OUTCOME: ({ outcome }) => outcome,
            BY: ({ actor, manager, via = manager }) => actor ?? (via ? `via ${via}` : ""),
            DETAILS: ({ reason, message }) => present([reason, message]).join(": "),
          },
          rabbitsOf: ({ rabbit }) => rabbit,
          none: "No entry matches.",
        },
      );
      if (reply.next) say(`There are older entries. For those, add --cursor ${reply.next}.`);
    });

  define(program, "report", "Show how long the rabbits were out, and why", [
    "report --since 2026-03-01 --until 2026-03-31",
  ])
    .option(...SINCE)
    .option(...UNTIL)
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async ({ output, ...period }: Formatted) => {
      const server = serverOf(program);
      if (output === "csv") return printCsv(server.download("/report.csv", period));
      const reply = await server.get<ReplyOf<"report">>("/report", period);
      if (!output) print(reportLines(reply));
      await printListing(
        { output },
        {
          reply,
          items: reply.rabbits.filter(({ outages, outSeconds }) => outages > 0 || outSeconds > 0),
          columns: {
            RABBIT: ({ name }) => name,
            OUT: ({ outSeconds }) => duration(outSeconds * 1000),
            OUTAGES: ({ outages }) => outages,
          },
          rabbitsOf: ({ name }) => name,
          none: "No rabbit is known to have been out.",
        },
      );
    });
}
