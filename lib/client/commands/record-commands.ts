import type { Command } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { actionText } from "@/lib/record/audit/entry";
import { OUTCOME_LABELS } from "@/lib/model/actions/outcomes";
import { present } from "@/lib/common/collections";
import { personText } from "@/lib/common/people";
import { duration } from "@/lib/common/words";
import { between } from "@/lib/server/settings/values";
import { define, parsedBy, serverOf } from "@/lib/client/command";
import { type Formatted, outputOption, printCsv, printListing, sayIfOlder } from "@/lib/client/output/listing";
import { reportLines } from "@/lib/client/output/report-lines";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "@/lib/client/targets";
import { print, when } from "@/lib/client/output/terminal";

type AuditOptions = Formatted & Selecting & { since?: string; until?: string; search?: string };

const SINCE = ["--since <TIME>", "an ISO time with a zone, or a date, which means that day in UTC"] as const;
const UNTIL = ["--until <TIME>", "the same, for the end"] as const;

export function addRecordCommands(program: Command): void {
  define(program, "audit", "Show who changed what, latest first", [
    "audit rabbit201",
    "audit --since 2026-03-01 -o csv",
  ])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--person <NAME>", "only a person's or a tool's, by part of the name")
    .option("--action <ACTION>", "only this action, such as disable")
    .option("--outcome <OUTCOME>", "only this outcome, such as refused")
    .option("--source <SOURCE>", "warren, rule or outside")
    .option("--operation <ID>", "only what was part of this operation")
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
          items: reply.entries,
          columns: {
            TIME: ({ time, happenedAt }) => (happenedAt ? when(happenedAt) : `by ${when(time)}`),
            RABBIT: ({ rabbit }) => rabbit,
            ACTION: actionText,
            OUTCOME: ({ outcome }) => OUTCOME_LABELS[outcome],
            BY({ actor, manager, via = manager }) {
              if (actor) return personText(actor);
              return via ? `via ${via}` : "";
            },
            DETAILS: ({ foundLater, reason, message }) =>
              present([foundLater && "Found later", reason, message]).join(": "),
          },
          rabbitsOf: ({ rabbit }) => rabbit,
          none: "No entry matches.",
        },
      );
      sayIfOlder(reply);
    });

  define(program, "report", "Show availability, faults, failed drives and space used", [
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
            FAULTS: ({ problems }) => problems,
          },
          rabbitsOf: ({ name }) => name,
          none: "No rabbit is known to have been out.",
        },
      );
    });
}
