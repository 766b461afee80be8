import { type Command, Option } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { sleep, systemClock } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import { duration, plural } from "@/lib/common/words";
import { reasonsText, schedulerText } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { define, serverOf } from "@/lib/client/command";
import { type Consenting, obtainConsent, withConsent } from "@/lib/client/operations/consent";
import { Stop, stopIfStale } from "@/lib/client/exit";
import { type Formatted, outputOption, printListing } from "@/lib/client/output/listing";
import type { Server } from "@/lib/client/server";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION, someOrAll } from "@/lib/client/targets";
import { print, say } from "@/lib/client/output/terminal";

type Options = Formatted &
  Selecting &
  Consenting & { toUndrain?: boolean; undrain?: boolean; early?: boolean; all?: boolean };
type Compute = ReplyOf<"computes">["computes"][number];

const POLL_EVERY = 300;
const WAIT_AT_MOST = 60_000;

const hostlistIn = (computes: Compute[]) => compressHostlist(computes.map(({ name }) => name));
const linesOf = (computes: Compute[], lead: string) =>
  [...groupBy(computes, reasonsText)].map(([reasons, same]) => `${lead} ${hostlistIn(same)}: ${reasons}`);

const fluxUnknownText = ({ computes }: ReplyOf<"computes">) =>
  `Flux's side of ${plural(computes.length, "compute")} is unknown, as warren watch-flux is not reporting.`;

async function list(server: Server, hostlists: string[], options: Options): Promise<void> {
  if (options.yes ?? options.dryRun ?? options.early ?? options.all)
    throw new Stop("usage", "--yes, --dry-run, --early and --all need --undrain.");
  const reply = await server.get<ReplyOf<"computes">>("/computes", {
    rabbit: await hostlistOf(server, hostlists, options),
  });
  if (reply.flux.state !== "live" && options.toUndrain) throw new Stop("unreachable", fluxUnknownText(reply));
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
  if (reply.flux.state !== "live") say(fluxUnknownText(reply));
  stopIfStale(reply);
}

async function undrain(server: Server, hostlists: string[], options: Options): Promise<void> {
  const { early = false, dryRun } = options;
  const rabbit = await someOrAll(server, hostlists, options);
  if (early && !rabbit) throw new Stop("usage", "--early needs the rabbits' names.");
  const reply = await server.get<ReplyOf<"computes">>("/computes", { rabbit });
  if (reply.flux.state !== "live") throw new Stop("unreachable", fluxUnknownText(reply));
  stopIfStale(reply);
  const chosen = reply.computes.filter((compute) => (early ? compute.keptOut : compute.toUndrain));
  if (chosen.length === 0) {
    const isKept = reply.computes.some(({ keptOut }) => keptOut);
    return say(
      `No compute is to be undrained.${isKept ? " Some go back when their rabbit does. To have them sooner, name it and add --early." : ""}`,
    );
  }
  const risk = early ? ["Their rabbit is not back yet, so a job with only a container that lands on them stalls."] : [];
  const preview = [...linesOf(chosen, "Undrain"), ...risk];
  if (dryRun) return print(preview);
  say(...preview);
  await obtainConsent(options, []);
  await server.post("/computes/undrain", { computes: hostlistIn(chosen), early });
  await waitUntilUndrained(server, chosen);
}

/** The server only records the request. The reporter undrains the computes, and the result shows in its next report. */
async function waitUntilUndrained(server: Server, chosen: Compute[]): Promise<void> {
  const names = new Set(chosen.map(({ name }) => name));
  const rabbits = compressHostlist(chosen.map((compute) => compute.rabbit));
  const deadline = systemClock.elapsed() + WAIT_AT_MOST;
  while (systemClock.elapsed() < deadline) {
    const { computes, trouble } = await server.get<ReplyOf<"computes">>("/computes", { rabbit: rabbits });
    // `scheduler` is null while the compute's state in Flux is unknown.
    const left = computes.filter(
      ({ name, scheduler }) => names.has(name) && (scheduler === "drained" || scheduler === null),
    );
    if (left.length === 0) return say("Done.");
    if (trouble) throw new Stop("failed", `${trouble.replace(/\.?$/, ".")} They are undrained once that is mended.`);
    const mayYetReturn = left.some(({ returning, scheduler }) => returning || scheduler === null);
    if (!mayYetReturn) throw new Stop("failed", `${linesOf(left, "Left drained:").join(". ")}.`);
    await sleep(systemClock, POLL_EVERY);
  }
  throw new Stop(
    "failed",
    `The reporter has not undrained them within ${duration(WAIT_AT_MOST)}, and will when it can. See warren problems.`,
  );
}

export function addComputeCommands(program: Command): void {
  const command = define(
    program,
    "computes",
    "List the computes, with their links and their state in Flux, or undrain some",
    ["computes rabbit201", "computes --to-undrain -o hostlist", "computes --undrain --yes"],
  )
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--to-undrain", "only those whose every drain is over, on a rabbit in service")
    .addOption(new Option("--undrain", "have the reporter undrain those").conflicts("output"))
    .option("--early", "with --undrain: those that Warren keeps drained for a rabbit that is still out")
    .option("--all", "with --undrain: those of every rabbit, whatever is on standard input")
    .addOption(outputOption("json", "hostlist", "csv"));
  withConsent(command).action((hostlists: string[], options: Options) =>
    (options.undrain ? undrain : list)(serverOf(program), hostlists, options),
  );
}
