import type { Command } from "commander";
import type { ReplyOf } from "@/lib/api/endpoints";
import { sleep, systemClock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { messageOf, plural } from "@/lib/common/words";
import { reasonsText, schedulerText } from "@/lib/model/flux/flux-view";
import { define, serverOf } from "./command";
import { Stop, stopIfStale } from "./exit";
import { type Formatted, outputOption, printListing } from "./listing";
import type { Server } from "./server";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "./targets";
import { print, printJson, say } from "./terminal";

const REPORT_EVERY = 10_000;

/** Resolves to what there is to say of it. */
async function report(server: Server): Promise<string> {
  const { readFlux } = await import("./read-flux");
  const read = await readFlux();
  await server.post("/flux", read);
  return read.partial
    ? "Reporting. This user or instance may not see every job, so Warren will call none abandoned."
    : "Reporting Flux's jobs and nodes.";
}

async function watch(server: Server): Promise<never> {
  for (let said = ""; ; await sleep(systemClock, REPORT_EVERY)) {
    const news = await report(server).catch((error: unknown) => {
      if (error instanceof Stop && error.why === "usage" && !("status" in error)) throw error;
      return `${messageOf(error)} Trying again.`;
    });
    if (news !== said) say(news);
    said = news;
  }
}

export function addFluxCommands(program: Command): void {
  define(program, "watch-flux", "Report Flux's jobs and nodes to Warren, every 10 seconds", ["watch-flux --once"])
    .option("--once", "report once, and fail if that does not work")
    .action(async ({ once }: { once?: boolean }) =>
      once ? say(await report(serverOf(program))) : watch(serverOf(program)),
    );

  define(program, "free", "Say when rabbits are free of their jobs, and how late a drain can start", [
    "free -l cabinet=x1002 --due-by 2026-03-02T08:00Z",
  ])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--due-by <TIME>", "also give the latest start for this ISO time with a zone")
    .addOption(outputOption("json"))
    .action(async (hostlists: string[], { output, selector, dueBy }: Formatted & Selecting & { dueBy?: string }) => {
      const server = serverOf(program);
      const rabbit = await hostlistOf(server, hostlists, { selector });
      const reply = await server.get<ReplyOf<"free">>("/free", { rabbit, dueBy });
      if (output === "json") printJson(reply);
      else print(present([reply.freeNote, reply.startNote]));
      stopIfStale(reply);
    });

  define(program, "computes", "List the computes, with their links and their state in Flux", [
    "computes rabbit201",
    "computes --to-undrain -o hostlist",
  ])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--to-undrain", "only those whose every drain is over, on a rabbit in service")
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async (hostlists: string[], options: Formatted & Selecting & { toUndrain?: boolean }) => {
      const server = serverOf(program);
      const reply = await server.get<ReplyOf<"computes">>("/computes", {
        rabbit: await hostlistOf(server, hostlists, options),
      });
      const unknown = `Flux's side of ${plural(reply.computes.length, "compute")} is unknown, as warren watch-flux is not reporting.`;
      if (reply.flux.state !== "live" && options.toUndrain) throw new Stop("unreachable", unknown);
      const computes = reply.computes.filter(({ toUndrain }) => toUndrain || !options.toUndrain);
      await printListing(options, {
        reply: { ...reply, computes },
        items: computes,
        columns: {
          COMPUTE: ({ name }) => name,
          RABBIT: ({ rabbit }) => rabbit,
          LINK: ({ link }) => link,
          FLUX: schedulerText,
          REASON: reasonsText,
        },
        fields: ["name", "rabbit", "link", "scheduler", "reason", "draining"],
        rabbitsOf: ({ name }) => name,
        none: "No compute matches.",
      });
      if (reply.flux.state !== "live") say(unknown);
      stopIfStale(reply);
    });
}
