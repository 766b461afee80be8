import type { Command } from "commander";
import type { ReplyOf } from "@/lib/api/endpoints";
import { listed } from "@/lib/common/words";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { idOf, keyIn, type Problem } from "@/lib/model/problems/problem";
import { groupBy } from "@/lib/common/collections";
import { collected, define, serverOf } from "./command";
import { type Consenting, obtainConsent, withConsent } from "./consent";
import { Stop, stopIfStale } from "./exit";
import { ago, type Formatted, outputOption, printListing } from "./listing";
import type { Server } from "./server";
import { say } from "./terminal";

type Choosing = Consenting & { code?: string[] };

const WHICH = "ids from warren problems, or hostlists for all the problems of those rabbits";
const CODE_OPTION = ["--code <CODE>", "only problems with this code, such as failed-drive", collected] as const;

async function choose(server: Server, names: string[], { code }: Choosing, fits: (problem: Problem) => boolean) {
  const { problems } = await server.get<ReplyOf<"problems">>("/problems");
  const wanted = names.flatMap((name) => (name.includes(":") ? name.trim().toLowerCase() : expandHostlist(name)));
  const isCalled = (name: string) => (problem: Problem) => problem.id === name || keyIn(problem.id) === name;
  const candidates = problems.filter((problem) => fits(problem) && (code?.includes(problem.code) ?? true));
  const lacking = wanted.filter((name) => !candidates.some(isCalled(name)));
  if (lacking.length > 0 || wanted.length === 0)
    throw new Stop(
      "failed",
      `Nothing was changed, as there is no such problem for ${listed(lacking)}. See warren problems.`,
    );
  const chosen = candidates.filter((problem) => wanted.some((name) => isCalled(name)(problem)));
  say(...chosen.map(({ id, text }) => `${id}: ${text}.`));
  return chosen;
}

async function send(server: Server, chosen: Problem[], route: "ack" | "unack", fields: (same: Problem[]) => object) {
  for (const [code, same] of groupBy(chosen, (problem) => problem.code)) {
    const keys = same.map(({ id }) => keyIn(id));
    const id = idOf(same[0]?.rabbit ? compressHostlist(keys) : keys.join(), code);
    await server.post(`/problems/${encodeURIComponent(id)}/${route}`, fields(same));
  }
}

export function addProblemCommands(program: Command): void {
  define(program, "problems", "List the problems, urgent ones first and known ones last", ["problems"])
    .addOption(outputOption("json", "hostlist"))
    .action(async (options: Formatted) => {
      const reply = await serverOf(program).get<ReplyOf<"problems">>("/problems");
      await printListing(options, {
        reply,
        items: reply.problems.toSorted((a, b) => Number(a.ack !== null) - Number(b.ack !== null)),
        columns: {
          ID: ({ id }) => id,
          STATE: ({ urgent, ack }) => (ack ? "known" : urgent ? { text: "urgent", tone: "red" } : "open"),
          SINCE: ({ since }) => ago(since),
          PROBLEM: ({ text, ack }) =>
            ack ? `${text} (${ack.by}${ack.until ? `, until ${ack.until.slice(0, 16)}Z` : ""}: ${ack.note})` : text,
        },
        rabbitsOf: ({ rabbit }) => rabbit ?? "",
        none: "There are no problems.",
      });
      stopIfStale(reply);
    });

  withConsent(
    define(program, "ack", "Mark problems as known, until they worsen", [
      'ack rabbit207 -r "case 5390003, drive ordered" --until 2027-01-15',
    ]),
  )
    .argument("<problems...>", WHICH)
    .requiredOption("-r, --reason <TEXT>", "a note for whoever comes next")
    .option("--until <TIME>", "when they come back: a date, taken as UTC, or a time with its zone")
    .option(...CODE_OPTION)
    .action(async (names: string[], options: Choosing & { reason: string; until?: string }) => {
      const server = serverOf(program);
      const chosen = await choose(server, names, options, () => true);
      if (options.dryRun) return;
      await obtainConsent(options, []);
      await send(server, chosen, "ack", (same) => ({
        note: options.reason,
        until: options.until,
        seen: same
          .map(({ raisedAt }) => raisedAt)
          .sort()
          .at(-1),
      }));
      say("Acknowledged.");
    });

  withConsent(define(program, "unack", "Put known problems back under Needs attention", ["unack rabbit207"]))
    .argument("<problems...>", WHICH)
    .option(...CODE_OPTION)
    .action(async (names: string[], options: Choosing) => {
      const server = serverOf(program);
      const chosen = await choose(server, names, options, ({ ack }) => ack !== null && !ack.implied);
      if (options.dryRun) return;
      await obtainConsent(options, []);
      await send(server, chosen, "unack", () => ({}));
      say("No longer known.");
    });
}
