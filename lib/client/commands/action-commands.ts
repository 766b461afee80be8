// One command for each action: `warren disable`, `warren drain`, `warren roll` and so on.
import { type Command, InvalidArgumentError, Option } from "commander";
import { LEFT_OUT_FOR } from "@/lib/maintenance/actions/guards/findings";
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { OperationView } from "@/lib/maintenance/operations/views";
import {
  canDrainComputes,
  DIRECTIONS,
  endsInService,
  isDrain,
  isRoll,
  takesFromFlux,
} from "@/lib/model/actions/traits";
import { between, duration, durationText } from "@/lib/server/settings/values";
import { requestName, ACTIONS, type Action } from "@/lib/model/actions/names";
import { collected, define, parsedBy, serverOf } from "@/lib/client/command";
import { ACCEPT_OPTION, obtainConsent, withConsent } from "@/lib/client/operations/consent";
import { Stop } from "@/lib/client/exit";
import { follow, type Following, pathOf, stepLines } from "@/lib/client/operations/follow";
import { outputOption } from "@/lib/client/output/listing";
import type { Executing } from "@/lib/client/worker/roll-exec";
import type { Server } from "@/lib/client/server";
import type { Starting } from "@/lib/client/operations/start-operation";
import { RABBITS_HELP, type Selecting, SELECTOR_OPTION, targetsOf } from "@/lib/client/targets";
import { say } from "@/lib/client/output/terminal";
import { positiveDuration, STATE_DIR_OPTION } from "./worker-commands";

type Options = Starting & Following & Selecting & Executing & { exec?: string; resume?: string; notice?: boolean };

/** Each action's line of help, and what follows its name in its examples. */
const HELP: Record<Action, [description: string, ...examples: string[]]> = {
  disable: ["Stop new jobs from using rabbits", `rabbit201 -r "fan noise"`, `-l cabinet=x1002 -r "power work" --yes`],
  enable: ["Undo a disable", "rabbit201"],
  drain: [
    "Prepare rabbits for a power-off, once their jobs are gone",
    `'rabbit[201-208]' -r "fan swap" --yes --wait`,
    `-l cabinet=x1002 -r "power work" --due-by 2026-03-02T08:00Z`,
  ],
  undrain: ["Remove the drain taints", "rabbit201"],
  restore: ["Undo both a drain and a disable, once the rabbits are ready", "'rabbit[201-208]' --yes --wait"],
  "drain-csi": ["Evict the CSI driver from rabbits that are drained already", `rabbit201 -r "driver update" --wait`],
  cordon: ["Cordon the rabbits' Nodes, which Flux ignores", `rabbit201 -r "kubelet update"`],
  uncordon: ["Undo a cordon", "rabbit201"],
  "clear-pods": ["Force-delete pods that are stuck in Terminating", "rabbit201 --dry-run"],
  "set-reason": ["Change why rabbits are out", `rabbit201 -r "waiting for a part"`],
  roll: [
    "Take rabbits out a few at a time, have work done on each, and put them back",
    `-l cabinet=x1002 -r "firmware 105" --run firmware`,
    `-l cabinet=x1002 -r "firmware 105" --at-once 2 --yes --exec './update "$WARREN_RABBIT"'`,
    `--resume ID --exec './update "$WARREN_RABBIT"'`,
  ],
};

export const withWaiting = (command: Command) =>
  command
    .option("--wait", "wait for the end; for a drain, until the rabbits are safe to power off")
    .option("--timeout <DURATION>", "wait no longer than this, such as 30m", parsedBy(duration));

/** The options that are sent unchanged, under the same names, in the request for a plan. */
const PLAN_FIELDS = [
  "force",
  "override",
  "notBefore",
  "dueBy",
  "window",
  "atOnce",
  "workEnds",
  "expectFirmware",
  "expectReboot",
  "healthyFor",
  "stopAfter",
  "firstWave",
  "run",
  "drainComputes",
] satisfies (keyof Ask)[];

const count = parsedBy(between(1, 20_000));

function codesToSkip(text: string, before?: string[]): string[] {
  const codes = collected(text, before);
  if (codes.every((code) => LEFT_OUT_FOR.some((known) => known === code))) return codes;
  throw new InvalidArgumentError(`It takes ${LEFT_OUT_FOR.join(", ")}.`);
}

function withPlanOptions(command: Command, action: Action): Command {
  if (isDrain(action)) command.option("--force", "drain now, although jobs are running");
  command
    .option(
      "--not-before <TIME>",
      "start no sooner than this ISO time with a zone, or as late as --due-by allows: latest",
    )
    .option("--due-by <TIME>", "warn about rabbits that will not be ready by then");
  if (DIRECTIONS[action] === "out") {
    command
      .option("--override", "go past the limits and the drain buffer")
      .option("--window <WINDOW>", `start only within, as in "Mon-Fri 22:00-06:00 America/Los_Angeles"`)
      .option("--at-once <N>", "the most rabbits to have out at a time", count);
  }
  if (endsInService(action)) {
    const help = `leave out the rabbits that have this warning: ${LEFT_OUT_FOR.join(" or ")}; may be repeated`;
    command.option("--skip <CODE>", help, codesToSkip);
  }
  if (takesFromFlux(action)) {
    const notice = new Option("--notice", "only print a notice for the users whom it would hit");
    command.addOption(notice.conflicts(["dryRun", "output"]));
  }
  if (canDrainComputes(action)) {
    command
      .option("--drain-computes", "drain their computes in Flux too; the default once a reporter manages computes")
      .option("--no-drain-computes", "leave their computes in");
  }
  if (!isRoll(action)) return command;
  return command
    .option("--work-ends <HOW>", "report (the default), or reboot")
    .option("--expect-firmware <VERSION>", "what each drive must report after the work")
    .option("--expect-reboot", "the check waits for a new boot id; the default with --expect-firmware")
    .option("--no-expect-reboot", "the work needs no power cycle")
    .option("--healthy-for <DURATION>", "how long a rabbit must stay well before it goes back", parsedBy(durationText))
    .option("--stop-after <N>", "pause after this many failures (default: 1)", count)
    .option("--first-wave <N>", "this many go first, and must pass before more go", count)
    .addOption(
      new Option("--run <NAME>", "have a worker run its command of this name for each rabbit").conflicts("exec"),
    )
    .option(
      "--exec <COMMAND>",
      "run this here for each rabbit that is ready, with WARREN_RABBIT, WARREN_COMPUTES and WARREN_MESSAGE set",
    )
    .option(
      "--longest <DURATION>",
      "with --exec: a command that takes longer becomes a problem (default: 1h)",
      positiveDuration,
    )
    .option(...STATE_DIR_OPTION)
    .addOption(
      new Option("--resume <ID>", "take up a roll that is under way").conflicts([
        ...PLAN_FIELDS,
        "selector",
        "skip",
        "reason",
        "dryRun",
        "notice",
      ]),
    );
}

/** `roll --resume`: shows a roll that is under way, and gets consent to run its commands here. Resolves to its id. */
async function resumeRoll(server: Server, id: string, hostlists: string[], options: Options): Promise<string> {
  if (hostlists.length > 0 || !options.exec) throw new Stop("usage", "--resume needs --exec, and takes no rabbits.");
  const { action, actor, reason, rabbits } = await server.get<OperationView>(pathOf(id));
  if (!isRoll(action)) throw new Stop("usage", `That is no roll, but the ${requestName({ action, actor })}.`);
  say(`The roll by ${actor}: ${reason}`, ...stepLines(rabbits));
  await obtainConsent(options, []);
  return id;
}

async function act(server: Server, action: Action, hostlists: string[], options: Options): Promise<void> {
  const { dryRun, selector, exec, resume } = options;
  const request = Object.fromEntries(
    Object.entries(options).filter(([name]) => PLAN_FIELDS.some((field) => field === name)),
  );
  if (exec?.trim() === "") throw new Stop("usage", "--exec is empty.");
  if (!exec && (options.longest ?? options.stateDir)) throw new Stop("usage", "--longest and --state-dir need --exec.");
  // Imported only when needed: loading the actions' descriptors would double the time that `warren status` takes.
  const [{ previewOf, printNotice, printPlan, startOperation }, { prepareExec }] = await Promise.all([
    import("@/lib/client/operations/start-operation"),
    import("@/lib/client/worker/roll-exec"),
  ]);
  const preview = async () =>
    previewOf(server, { action, targets: await targetsOf(server, hostlists, { selector }), ...request }, options);
  if (options.notice) return printNotice(await preview());
  if (dryRun) return printPlan(await preview(), options);
  const clientFor = exec ? prepareExec(server, exec, options) : undefined;
  if (exec) say(`For each rabbit that is ready, this runs here: ${exec}`);
  const id =
    resume === undefined
      ? await startOperation(server, await preview(), options)
      : await resumeRoll(server, resume, hostlists, options);
  await follow(server, id, options, clientFor?.(id));
}

export function addActionCommands(program: Command): void {
  for (const action of ACTIONS) {
    const [description, ...examples] = HELP[action];
    const command = define(
      program,
      action,
      description,
      examples.map((example) => `${action} ${example}`),
    )
      .argument("[rabbits...]", RABBITS_HELP)
      .option(...SELECTOR_OPTION)
      .option("-r, --reason <TEXT>", "why; needed to take a rabbit out")
      .option(...ACCEPT_OPTION)
      .addOption(outputOption("json", "hostlist"));
    withPlanOptions(withWaiting(withConsent(command)), action).action((hostlists: string[], options: Options) =>
      act(serverOf(program), action, hostlists, options),
    );
  }
}
