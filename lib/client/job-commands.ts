import type { Command } from "commander";
import type { ReplyOf } from "@/lib/api/endpoints";
import { present } from "@/lib/common/collections";
import { bytes } from "@/lib/common/words";
import { COST_WORDS } from "@/lib/model/jobs/costs";
import { beyond } from "@/lib/model/jobs/job-words";
import { define, serverOf } from "./command";
import { Stop, stopIfStale } from "./exit";
import { ago, type Formatted, outputOption, printHostlist, printListing } from "./listing";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "./targets";
import { type Line, print, printJson, say } from "./terminal";

const COST_TONES = { nothing: "green", nodes: "yellow", job: "red", work: "red", data: "red" } as const;

const toMinute = (time: string) => `${time.slice(0, 16)}Z`;

function jobLines(job: ReplyOf<"job">): Line[] {
  const { jobId, workflow, userName, user, phase, state, since, problem, message, causes, advice, unread } = job;
  const warning = beyond(problem, job.warning);
  return [
    [{ text: `Job ${jobId}`, tone: "bold" }, ` of user ${userName ?? user ?? "unknown"} (${workflow})`],
    `${phase} (${state})${since ? ` for ${ago(since)}` : ""}.`,
    ...present<Line>([
      job.endsAt && `Its time limit ends at ${toMinute(job.endsAt)}, and copying out comes after that.`,
      problem && { text: problem, tone: "red" },
      warning && { text: warning, tone: "yellow" },
      message && `NNF says: ${message}`,
    ]),
    job.rabbits ? `Rabbits: ${job.rabbits}, with ${bytes(job.bytes)}` : "Rabbits: none known",
    ...causes.map((cause) => `Waits on ${cause.hostlist || "no single node"}: ${cause.message}`),
    ...unread.map((text): Line => ({ text, tone: "yellow" })),
    ...advice.flatMap(({ text, command, cost }): Line[] => [
      "",
      cost ? [{ text: `${COST_WORDS[cost]}. `, tone: COST_TONES[cost] }, text] : text,
      ...(command ? command.split("\n").map((line) => `  ${line}`) : []),
    ]),
  ];
}

export function addJobCommands(program: Command): void {
  define(program, "jobs", "List the jobs, stuck ones first", ["jobs --stuck", "jobs 'rabbit[201-208]' --user 1001"])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--user <USER>", "only this user's, by number or name")
    .option("--stuck", "only jobs that make no progress")
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async (hostlists: string[], { output, selector, ...filter }: Formatted & Selecting) => {
      const server = serverOf(program);
      const rabbit = await hostlistOf(server, hostlists, { selector });
      const reply = await server.get<ReplyOf<"jobs">>("/jobs", { ...filter, rabbit });
      const { storageKnown, notices } = reply;
      await printListing(
        { output },
        {
          reply,
          items: reply.jobs,
          columns: {
            JOB: ({ jobId }) => jobId,
            USER: ({ userName, user }) => userName ?? user,
            STATE: ({ state, stuck, warning }) =>
              stuck
                ? { text: `${state}, stuck`, tone: "red" }
                : warning
                  ? { text: `${state}; ${warning}`, tone: "yellow" }
                  : state,
            FOR: ({ since }) => ago(since),
            ENDS: ({ endsAt }) => (endsAt ? toMinute(endsAt) : ""),
            STORAGE: (job) => (storageKnown ? bytes(job.bytes) : null),
            RABBITS: ({ rabbits }) => (storageKnown ? rabbits : null),
          },
          fields: [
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
            "endsAt",
          ],
          rabbitsOf: ({ rabbits }) => rabbits,
          none: "No job matches.",
        },
      );
      say(...notices);
      stopIfStale(reply);
      if (output === "hostlist" && !storageKnown) throw new Stop("unreachable", "That hostlist may lack rabbits.");
    });

  define(program, "job <id>", "Show what a job waits on, and what helps", ["job f3Gx9tQ", "job f3Gx9tQ -o hostlist"])
    .addOption(outputOption("json", "hostlist"))
    .action(async (id: string, { output }: Formatted) => {
      const job = await serverOf(program).get<ReplyOf<"job">>(`/jobs/${encodeURIComponent(id.trim())}`);
      if (output === "json") printJson(job);
      else if (output === "hostlist") printHostlist([job.rabbits]);
      else print(jobLines(job));
      stopIfStale(job);
    });
}
