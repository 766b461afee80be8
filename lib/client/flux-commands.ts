import type { Command } from "commander";
import type { ReplyOf } from "@/lib/api/endpoints";
import { sleep, systemClock } from "@/lib/common/clock";
import { messageOf, plural } from "@/lib/common/words";
import { define, serverOf } from "./command";
import { Stop, stopIfStale } from "./exit";
import { type Formatted, outputOption, printListing } from "./listing";
import type { Server } from "./server";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "./targets";
import { say } from "./terminal";

const REPORT_EVERY = 10_000;

/** Resolves to what there is to say of it. */
async function report(server: Server): Promise<string> {
  const { readFlux } = await import("./read-flux");
  const read = await readFlux();
  await server.post("/flux", read);
  return read.partial
    ? "Reporting. This user may not see every job, so Warren will call none abandoned."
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

  define(program, "computes", "List the computes, with their links and their state in Flux", [
    "computes rabbit201",
    "computes --to-undrain -o hostlist",
  ])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--to-undrain", "only those drained for a lost link, which is back, on a rabbit in service")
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
          FLUX: ({ scheduler }) => scheduler,
          REASON: ({ reason }) => reason ?? "",
        },
        fields: ["name", "rabbit", "link", "scheduler", "reason"],
        rabbitsOf: ({ name }) => name,
        none: "No compute matches.",
      });
      if (reply.flux.state !== "live") say(unknown);
      stopIfStale(reply);
    });
}
