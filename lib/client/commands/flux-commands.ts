import { type Command, Option } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { systemClock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { Signal } from "@/lib/common/signal";
import type { ReporterCall } from "@/lib/maintenance/computes/compute-orders";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { define, serverOf } from "@/lib/client/command";
import { stopIfStale } from "@/lib/client/exit";
import { keepTrying } from "@/lib/client/keep-trying";
import { type Formatted, outputOption } from "@/lib/client/output/listing";
import type { Server } from "@/lib/client/server";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "@/lib/client/targets";
import { print, printJson, say } from "@/lib/client/output/terminal";

const REPORT_EVERY = 10_000;
/** By then Warren has had word of the change, and knows that this report shows it. */
const REPORT_AFTER_CHANGE = 300;

/** Resolves to what there is to say of it. */
async function report(server: Server): Promise<string> {
  const { readFlux } = await import("@/lib/client/reporter/read-flux");
  const read = await readFlux();
  await server.post("/flux", read);
  return read.partial
    ? "Reporting. This user or instance may not see every job, so Warren will call none abandoned."
    : "Reporting Flux's jobs and nodes.";
}

function watch(server: Server, changed: Signal): Promise<never> {
  let isOutOfDate = false;
  async function turn() {
    isOutOfDate = false;
    // A change during the read may or may not be in it.
    void changed.wait(REPORT_EVERY).then((hasChanged) => (isOutOfDate ||= hasChanged));
    return report(server);
  }
  return keepTrying(turn, {
    afterSuccess: async () => isOutOfDate || changed.wait(REPORT_EVERY),
    afterFailure: REPORT_EVERY,
  });
}

const VERBS = { drain: "Drained", undrain: "Undrained", reword: "Left drained" };

/** It runs beside the reports, which can take seconds each. */
async function manageComputes(server: Server, changed: Signal): Promise<never> {
  const [{ ComputeManager }, { fluxAccess }] = await Promise.all([
    import("@/lib/client/reporter/compute-manager"),
    import("@/lib/client/reporter/flux-access"),
  ]);
  async function call(body: ReporterCall) {
    // Warren holds its answer back until it has news, and the pages should not wait so long for Flux's side.
    if (body.done?.nodes.length && hasActed) setTimeout(() => changed.notify(), REPORT_AFTER_CHANGE);
    if (body.done) hasActed = false;
    return (await server.post<ReplyOf<"reporterCall">>("/flux/computes", body)).orders;
  }
  let hasActed = false;
  const manager = new ComputeManager(crypto.randomUUID(), fluxAccess, call, ({ does, computes, reason }) => {
    hasActed = true;
    say(present([`${VERBS[does]} ${compressHostlist(computes)}`, reason]).join(": "));
  });
  const turn = async () => {
    const failure = await manager.turn();
    return failure ? `Computes cannot be managed. ${failure}` : "Managing computes.";
  };
  return keepTrying(turn, { afterSuccess: async () => {}, afterFailure: 1000 });
}

type Watching = { once?: boolean; manageComputes?: boolean };

export function addFluxCommands(program: Command): void {
  define(program, "watch-flux", "Report Flux's jobs and nodes to Warren, every 10 seconds", [
    "watch-flux --once",
    "watch-flux --manage-computes",
  ])
    .option("--once", "report once, and fail if that does not work")
    .addOption(
      new Option(
        "--manage-computes",
        "as Flux's owner, also drain and undrain the computes of rabbits that go out",
      ).conflicts("once"),
    )
    .action(async (options: Watching) => {
      const [server, changed] = [serverOf(program), new Signal(systemClock)];
      if (options.once) return say(await report(server));
      await Promise.all([watch(server, changed), options.manageComputes && manageComputes(server, changed)]);
    });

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
}
