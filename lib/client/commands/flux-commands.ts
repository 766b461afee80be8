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
/**
 * After changing computes in Flux, the reporter sends an extra report this much later. By then the server has been told
 * of the change, and so knows that the report reflects it.
 */
const REPORT_AFTER_CHANGE = 300;

/** Reads Flux and sends one report. Resolves to a status message for the terminal. */
async function report(server: Server): Promise<string> {
  const { readFlux } = await import("@/lib/client/reporter/read-flux");
  const read = await readFlux();
  await server.post("/flux", read);
  return read.partial
    ? "Reporting. This user or instance may not see every job, so Warren will call none abandoned."
    : "Reporting Flux's jobs and nodes.";
}

/** Reports for ever: every REPORT_EVERY, and at once when `changed` is notified. */
function watch(server: Server, changed: Signal): Promise<never> {
  let isOutOfDate = false;
  async function turn() {
    isOutOfDate = false;
    // A change that happens while Flux is being read may be missing from this report, so report again at once.
    void changed.wait(REPORT_EVERY).then((hasChanged) => (isOutOfDate ||= hasChanged));
    return report(server);
  }
  return keepTrying(turn, {
    afterSuccess: async () => isOutOfDate || changed.wait(REPORT_EVERY),
    afterFailure: REPORT_EVERY,
  });
}

const VERBS = { drain: "Drained", undrain: "Undrained", reword: "Left drained" };

/** Drains and undrains computes for ever. It has a loop of its own, because one report can take seconds. */
async function manageComputes(server: Server, changed: Signal): Promise<never> {
  const [{ ComputeManager }, { fluxAccess }] = await Promise.all([
    import("@/lib/client/reporter/compute-manager"),
    import("@/lib/client/reporter/flux-access"),
  ]);
  /** A Flux command has run since the server was last told of the results. */
  let hasActed = false;
  async function call(body: ReporterCall) {
    // The server can hold this call open for seconds, until it has new orders. So the extra report, which brings the
    // change to the pages, is started by a timer and not after the reply.
    if (body.done?.nodes.length && hasActed) setTimeout(() => changed.notify(), REPORT_AFTER_CHANGE);
    if (body.done) hasActed = false;
    return (await server.post<ReplyOf<"reporterCall">>("/flux/computes", body)).orders;
  }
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
      const server = serverOf(program);
      const changed = new Signal(systemClock);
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
