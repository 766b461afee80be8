// `warren COMMAND`: a thin client of the JSON API, so it has the same guards, limits and record as the pages.
import { Command, CommanderError } from "commander";
import { isRefusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";
import { addActionCommands } from "./commands/action-commands";
import { takeAsWritten } from "./as-written";
import { addCompletion } from "./commands/completion";
import { addComputeCommands } from "./commands/compute-commands";
import { addDriveCommands } from "./commands/drive-commands";
import { EXIT, Stop } from "./exit";
import { faultsInFlags } from "./flag-words";
import { addFleetCommands } from "./commands/fleet-commands";
import { addFluxCommands } from "./commands/flux-commands";
import { addJobCommands } from "./commands/job-commands";
import { addOperationCommands } from "./commands/operation-commands";
import { addEvidenceCommands } from "./commands/evidence-commands";
import { addProblemCommands } from "./commands/problem-commands";
import { addRecordCommands } from "./commands/record-commands";
import { RefusedByServer } from "./server";
import { say } from "./output/terminal";
import { addWorkerCommands } from "./commands/worker-commands";

const EXIT_CODES =
  "Exit codes: 0 done; 1 failed or cancelled; 2 bad usage; 3 refused or needs accepting; 4 unreachable or stale; 130 interrupted.";

function createProgram(): Command {
  const program = new Command("warren")
    .description("Talk to a running Warren. With no command, warren serves: see warren --help.")
    .option("--server <URL>", "the Warren to talk to; else WARREN_SERVER")
    .option("--allow-plain-http", "send the token to another host over plain HTTP")
    .option("--kubeconfig <FILE>", "whose token to send, when WARREN_TOKEN is not set")
    .option("--context <NAME>", "the kubeconfig's context")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("afterAll", `\n${EXIT_CODES}`)
    .exitOverride();
  for (const add of [
    addFleetCommands,
    addDriveCommands,
    addProblemCommands,
    addEvidenceCommands,
    addJobCommands,
    addFluxCommands,
    addComputeCommands,
    addRecordCommands,
    addActionCommands,
    addOperationCommands,
    addWorkerCommands,
    addCompletion,
  ]) {
    add(program);
  }
  takeAsWritten(program);
  return program;
}

/** For the server's own --help. */
export function commandList(): string {
  const program = createProgram();
  const commands = program.createHelp().visibleCommands(program);
  return commands.map((command) => `  ${command.name().padEnd(12)}${command.description()}`).join("\n");
}

/** Resolves to the exit code. */
export async function runClient(argv: string[]): Promise<number> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // EPIPE means that the reader has stopped reading, as `head` does. That is not a failure.
    if (error.code !== "EPIPE") say(`warren: The output cannot be written: ${error.message}.`);
    process.exit(error.code === "EPIPE" ? undefined : EXIT.failed);
  });
  // With `warren roll --exec … 2>&1 | tee log`, Ctrl-C also ends tee, and writes to standard error then fail. That must
  // not crash this process, which still has to report the results of the roll's commands.
  process.stderr.on("error", () => undefined);
  const program = createProgram();
  let running = program;
  program.hook("preAction", (_, command) => void (running = command));
  try {
    await program.parseAsync(argv, { from: "user" });
    return EXIT.done;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    const faults = error instanceof RefusedByServer && error.reply.faults;
    say(`warren: ${faults ? faultsInFlags(faults, running) : messageOf(error)}`);
    if (error instanceof Stop) return EXIT[error.why];
    return isRefusal(error) ? EXIT.usage : EXIT.failed;
  }
}
