import { type Command, InvalidArgumentError } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { sleep, systemClock } from "@/lib/common/clock";
import { listed } from "@/lib/common/words";
import { duration, name as dnsName } from "@/lib/server/settings/values";
import { define, parsedBy, serverOf } from "@/lib/client/command";
import { Stop } from "@/lib/client/exit";
import { keepTrying } from "@/lib/client/keep-trying";
import { ago, type Formatted, outputOption, table } from "@/lib/client/output/listing";
import type { Server } from "@/lib/client/server";
import { print, printJson, say } from "@/lib/client/output/terminal";

/**
 * How long the server may hold a call open while it has no work. This is well below the silence after which it
 * considers a worker gone.
 */
const WAIT_FOR_WORK = 2000;
/** The default of --longest: how long a command may run before that becomes a problem. */
export const USUAL_LONGEST = 3_600_000;
export const STATE_DIR_OPTION = [
  "--state-dir <FOLDER>",
  "where commands' output and results are kept (default: ~/.local/state/warren/runs)",
] as const;

type Named<Value> = [name: string, value: Value][];
type Options = { command: Named<string>; longest?: Named<number>; name?: string; stateDir?: string };

export const positiveDuration = parsedBy((text) => {
  if (duration(text) <= 0) throw new Error("It must be longer than no time at all");
  return duration(text);
});

function withNamed<Value>(before: Named<Value>, name: string, value: Value): Named<Value> {
  if (before.some(([known, other]) => known === name && other !== value))
    throw new InvalidArgumentError(`${name || "It"} is given twice, with different values.`);
  return [...before, [name, value]];
}

function namedCommand(text: string, before: Named<string> = []): Named<string> {
  const [, name, line] = /^\s*([a-z0-9][\w.-]{0,62})\s*=\s*(\S.*)$/is.exec(text) ?? [];
  if (!name || !line)
    throw new InvalidArgumentError("It takes NAME=COMMAND, where the name has letters, digits, dots and dashes.");
  return withNamed(before, name.toLowerCase(), line);
}

/**
 * Parses [NAME=]DURATION. With no NAME the name is "", which applies to every command that has no duration of its own.
 */
function namedDuration(text: string, before: Named<number> = []): Named<number> {
  const at = text.indexOf("=");
  return withNamed(before, text.slice(0, Math.max(0, at)).trim().toLowerCase(), positiveDuration(text.slice(at + 1)));
}

async function work(server: Server, { command, longest = [], name, stateDir }: Options): Promise<never> {
  const lines = new Map(command);
  const limits = new Map(longest);
  const unknownNames = [...limits.keys()].filter((known) => known && !lines.has(known));
  if (unknownNames.length > 0)
    throw new Stop("usage", `--longest names ${listed(unknownNames)}, which no --command does.`);
  const { openRunFolders, startWorker } = await import("@/lib/client/worker/start-worker");
  const runs = openRunFolders({
    stateDir,
    // Keep the token from the commands, since a vendor's tool may log its environment. The server's URL can hold it
    // too.
    env: { ...process.env, WARREN_TOKEN: undefined, WARREN_SERVER: undefined },
    isOwn: (run) => run.command !== null,
    commandFor({ command: wanted }) {
      const line = lines.get(wanted ?? "");
      return line ? { line, longest: limits.get(wanted ?? "") ?? limits.get("") ?? USUAL_LONGEST } : undefined;
    },
  });
  const worker = startWorker(server, runs, { name, commands: [...lines.keys()] });

  let isLeaving = false;
  /** Tells the server that this worker is leaving. Commands that are running are left to finish. */
  async function leave() {
    isLeaving = true;
    const running = worker.open().flatMap(({ rabbit, state }) => (state === "running" ? rabbit : []));
    if (running.length > 0)
      say(`The command for ${listed(running)} goes on. Start the worker again, and it reports the end.`);
    await Promise.race([worker.turn({ takes: "none", wait: 0, isLeaving }), sleep(systemClock, WAIT_FOR_WORK)]);
  }
  for (const signal of ["SIGTERM", "SIGINT"])
    process.once(signal, () => void Promise.allSettled([leave()]).then(() => process.exit(0)));

  const offering = `Offering ${listed([...lines.keys()], 10)}.`;
  const turn = () =>
    worker.turn({ takes: isLeaving ? "none" : "any", wait: WAIT_FOR_WORK, isLeaving }).then(() => offering);
  // A first call that does not wait for work. If it fails, the loop below says why.
  await worker.turn({ takes: "any", wait: 0 }).catch(() => undefined);
  return keepTrying(turn, { afterSuccess: async () => {}, afterFailure: 1000 });
}

export function addWorkerCommands(program: Command): void {
  define(program, "worker", "Run the site's commands for rolls, which name them with --run", [
    `worker --command firmware='/opt/site/update "$WARREN_RABBIT"' --longest firmware=30m`,
  ])
    .requiredOption("--command <NAME=COMMAND>", "a command to offer (required); may be repeated", namedCommand)
    .option(
      "--longest <[NAME=]DURATION>",
      "a command that takes longer becomes a problem (default: 1h); may be repeated",
      namedDuration,
    )
    .option("--name <NAME>", "what the pages call this worker (default: the host's name)", parsedBy(dnsName))
    .option(...STATE_DIR_OPTION)
    .action((options: Options) => work(serverOf(program), options));

  define(program, "workers", "List the workers, and the commands that they offer", ["workers"])
    .addOption(outputOption("json"))
    .action(async ({ output }: Formatted) => {
      const reply = await serverOf(program).get<ReplyOf<"workers">>("/workers");
      if (output) return printJson(reply);
      if (reply.workers.length === 0) return say("No worker has called since Warren started.");
      print(
        table(reply.workers, {
          WORKER: ({ name }) => name,
          COMMANDS: ({ commands }) => commands.join(", "),
          SEEN: ({ present, lastSeen }) => (present ? "now" : { text: `${ago(lastSeen)} ago`, tone: "red" }),
        }),
      );
    });
}
