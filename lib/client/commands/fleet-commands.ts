import { type Command, InvalidArgumentError } from "commander";
import { requestName } from "@/lib/model/actions/names";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present } from "@/lib/common/collections";
import { bytes } from "@/lib/common/words";
import type { FleetRow } from "@/lib/server/live/messages";
import { type Problem, textAsSeen, unknownAmong } from "@/lib/model/problems/problem";
import { userText } from "@/lib/model/jobs/job-words";
import { byWhom, reasonsIn } from "@/lib/model/outages/reasons";
import { allClearOf, fleetList } from "@/lib/model/fleet/fleet-list";
import { hasState, STATE_FILTERS, STATE_LABELS } from "@/lib/model/rabbits/states";
import { collected, define, serverOf } from "@/lib/client/command";
import { Stop, stopIfStale } from "@/lib/client/exit";
import { ago, type Formatted, outputOption, printListing, table } from "@/lib/client/output/listing";
import { linesOfNotes } from "@/lib/client/output/problem-lines";
import { headlineOf, listLines, peerLines } from "@/lib/client/output/status-lines";
import {
  chooseRows,
  type Fleet,
  namesIn,
  ofRabbit,
  RABBITS_HELP,
  type Selecting,
  SELECTOR_OPTION,
} from "@/lib/client/targets";
import { type TerminalLine, print, printJson, type Text } from "@/lib/client/output/terminal";

export const STATE_CHOICES = [...STATE_FILTERS.keys()];

function parseStates(text: string, before?: string[]): string[] {
  const states = collected(text, before);
  if (states.length > 0 && states.every((state) => STATE_FILTERS.has(state))) return states;
  throw new InvalidArgumentError(`It takes ${STATE_CHOICES.join(", ")}.`);
}

function stateOf({ states, problems }: FleetRow): Text {
  const text = states.map((state) => STATE_LABELS[state]).join("; ");
  if (unknownAmong(problems).some(({ urgent }) => urgent)) return { text, tone: "red" };
  return { text, tone: states[0] === "ready" ? "green" : "yellow" };
}

const problemLine = (
  words: string,
  { urgent, remedy, ack }: Pick<Problem, "urgent" | "remedy"> & Partial<Problem>,
): TerminalLine => [
  "  ",
  ack ? "Known: " : { text: urgent ? "Urgent: " : "", tone: "red" },
  `${words}. `,
  { text: remedy, tone: "dim" },
];

async function ownClusterLines(program: Command): Promise<TerminalLine[]> {
  const [{ rabbits }, overview] = await Promise.all([
    serverOf(program).get<Fleet>("/rabbits"),
    serverOf(program).get<ReplyOf<"overview">>("/overview"),
  ]);
  return listLines(fleetList(rabbits, overview.problems, overview.ahead), allClearOf(overview));
}

function rabbitLines(rabbit: ReplyOf<"rabbit">): TerminalLine[] {
  const { name, problems, step, powerOff, nextStep, jobs, capacity, allocated, computeHostlist } = rabbit;
  const amount = (count: number | null) => (count === null ? "an unknown amount" : bytes(count));
  // The API calls the causes of a rabbit's outage `notes`.
  const causeLines = rabbit.notes.map((cause) => {
    const { kind, by, via, since } = cause;
    const summary = present([kind, byWhom({ by, via }), since && `${ago(since)} ago`]).join(" ");
    const [reason] = reasonsIn([cause]);
    return reason === undefined ? `${summary}.` : `${summary}: ${reason}`;
  });
  return [
    [{ text: `${name}: `, tone: "bold" }, stateOf(rabbit)],
    ...problems.flatMap((problem) => [problemLine(textAsSeen(problem), problem), ...linesOfNotes(problem, "    ")]),
    ...causeLines,
    ...present([step && `The ${requestName(step)} is unfinished. ${step.message ?? ""}`, powerOff ?? nextStep]),
    `Computes: ${computeHostlist || "none"}`,
    `Storage: ${amount(allocated)} in use of ${amount(capacity)}`,
    ...(jobs?.length
      ? ["", ...table(jobs, { JOB: ({ jobId }) => jobId, USER: userText, STATE: ({ state }) => state })]
      : [`Jobs: ${jobs ? "none" : "unknown"}`]),
  ];
}

export function addFleetCommands(program: Command): void {
  define(program, "status", "Show each cluster's health, and what needs attention", ["status"])
    .addOption(outputOption("json"))
    .action(async ({ output }: Formatted) => {
      const reply = await serverOf(program).get<ReplyOf<"clusters">>("/clusters");
      const [own, ...peers] = reply.clusters;
      if (output) printJson(reply);
      else if (own)
        print([headlineOf(own), ...(own.stale ? [] : await ownClusterLines(program)), ...peers.flatMap(peerLines)]);
      if (own?.stale) throw new Stop("unreachable", "The fleet's health is unknown.");
    });

  define(program, "rabbits", "List the rabbits", ["rabbits --state disabled -o hostlist", "rabbits -l cabinet=x1002"])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--state <STATE>", `any of ${STATE_CHOICES.join(", ")}`, parseStates)
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async (hostlists: string[], options: Formatted & Selecting & { state?: string[] }) => {
      const fleet = await serverOf(program).get<Fleet>("/rabbits");
      const rabbits = chooseRows(fleet, await namesIn(hostlists), options).filter(
        (row) => options.state?.some((state) => hasState(row, state)) ?? true,
      );
      await printListing(options, {
        reply: { ...fleet, rabbits },
        items: rabbits,
        columns: {
          NAME: ({ name }) => name,
          STATE: stateOf,
          JOBS: ({ jobCount }) => jobCount,
          TERMINATING: ({ terminatingCount }) => terminatingCount,
          SINCE: ({ since }) => ago(since),
          BY: ({ by, via }) => by ?? (via ? `via ${via}` : ""),
          REASON: ({ notes }) => reasonsIn(notes).join("; "),
        },
        fields: [
          "name",
          "status",
          "disabled",
          "drained",
          "jobCount",
          "terminatingCount",
          "capacity",
          "allocated",
          "since",
          "by",
          "reason",
          "reasonBy",
        ],
        rabbitsOf: ({ name }) => name,
        none: "No rabbit matches.",
      });
      stopIfStale(fleet);
    });

  define(program, "rabbit <name>", "Show one rabbit, and what to do next", ["rabbit rabbit201"])
    .addOption(outputOption("json"))
    .action(async (name: string, { output }: Formatted) => {
      const rabbit = await ofRabbit(name, (path) => serverOf(program).get<ReplyOf<"rabbit">>(path));
      if (output) printJson(rabbit);
      else print(rabbitLines(rabbit));
      stopIfStale(rabbit);
    });
}
