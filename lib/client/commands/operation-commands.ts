// The commands that list and show operations, and those that act on one: cancel, answer, approve, pause and so on.
import { type Command, Option } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present, unique } from "@/lib/common/collections";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { MAY_BE_RUNNING, mayBeRunning, mayBeRunningWarning } from "@/lib/maintenance/actions/silent-run";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { requestName } from "@/lib/model/actions/names";
import { withWaiting } from "./action-commands";
import { define, serverOf } from "@/lib/client/command";
import { ACCEPT_OPTION, codesIn, type Consenting, obtainConsent, withConsent } from "@/lib/client/operations/consent";
import { Stop } from "@/lib/client/exit";
import {
  follow,
  type Following,
  pathOf,
  printOperation,
  stateText,
  stepLines,
  wantsToWait,
} from "@/lib/client/operations/follow";
import { ago, type Formatted, outputOption, printListing, sayIfOlder } from "@/lib/client/output/listing";
import { findingLines, previewLines } from "@/lib/client/output/preview";
import type { Server } from "@/lib/client/server";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION, someOrAll } from "@/lib/client/targets";
import { type TerminalLine, print, say } from "@/lib/client/output/terminal";

type Options = Consenting & Following & Selecting & { reason?: string; outcome?: string; message?: string };

/**
 * What a command that acts on an operation shows before it asks for consent (`lines`), and what it then posts (`body`).
 * `codes` are the warnings that the person must accept, and `safer` says what they can do instead.
 */
type Proposal = { lines: TerminalLine[]; codes?: string[]; body?: object; safer?: string };
type Propose = (
  chosen: StepView[],
  context: { server: Server; id: string; options: Options },
) => Proposal | Promise<Proposal>;

const ALL_OPTION = ["--all", "all of its rabbits, whatever is on standard input"] as const;

const rabbitsOf = ({ rabbits }: OperationView) => compressHostlist(rabbits.map(({ name }) => name));

const headLines = ({ action, actor, time, reason, paused, approval }: OperationView): TerminalLine[] =>
  present<TerminalLine>([
    { text: `The ${requestName({ action, actor })}, ${ago(time)} ago${reason ? `: ${reason}` : ""}`, tone: "bold" },
    paused && `Paused by ${paused.by ?? "Warren"}. ${paused.why ?? ""}`,
    approval && (approval.approvedBy ? `Approved by ${approval.approvedBy}.` : approval.why),
  ]);

const runLines = ({ rabbits, run: command }: OperationView): TerminalLine[] =>
  rabbits.flatMap(({ name, workStarted, runState }) =>
    workStarted?.run && runState
      ? `${name}: ${workStarted.run.worker} began ${command ?? "its command"} ${ago(workStarted.at)} ago. Its output is in ${workStarted.run.output} on ${workStarted.run.host}.`
      : [],
  );

const unfinished: Propose = (chosen) => ({ lines: stepLines(chosen.filter(isUnfinished)) });

const toGoNoFurther = (...words: string[]) => `To go no further, run warren cancel ${words.join(" ")}.`;

const answering: Propose = (chosen, { id }) => {
  const questions = chosen.flatMap((step) => step.questions);
  if (questions.length === 0) throw new Stop("refused", "Nothing there needs an answer.");
  const codes = unique(questions.map(({ code }) => code));
  return {
    lines: findingLines(chosen.map(({ name, questions: findings }) => ({ name, findings }))),
    codes,
    safer: toGoNoFurther(
      id,
      `'${compressHostlist(chosen.filter((step) => step.questions.length > 0).map(({ name }) => name))}'`,
    ),
    body: { acknowledge: codes, questions: questions.map(({ id }) => id) },
  };
};

const approving: Propose = async (_, { server, id }) => {
  const plan = await server.get<Plan>(pathOf(id, "/plan"));
  const codes = codesIn(plan.rabbits.flatMap(({ findings }) => findings));
  return { lines: previewLines(plan), codes, safer: toGoNoFurther(id), body: { planId: plan.id, acknowledge: codes } };
};

const rejecting: Propose = (chosen, { options: { reason } }) => ({ lines: stepLines(chosen), body: { reason } });
const reporting: Propose = (chosen, { options: { outcome, message } }) => {
  const doubted = chosen.flatMap(({ name, runState }) => (mayBeRunning(runState) ? name : []));
  const codes = doubted.length > 0 ? [MAY_BE_RUNNING] : [];
  return {
    lines: present<TerminalLine>([
      ...stepLines(chosen),
      doubted.length > 0 && { text: mayBeRunningWarning(compressHostlist(doubted)), tone: "red" },
    ]),
    codes,
    body: { outcome, message, acknowledge: codes },
  };
};

/**
 * Adds a command that acts on an operation. It shows a proposal, gets consent, and posts to the route that has the
 * command's name, such as /operations/ID/cancel.
 */
function addRequest(program: Command, usage: string, description: string, example: string, propose: Propose): Command {
  const command = withWaiting(withConsent(define(program, usage, description, [example])));
  return command.addOption(outputOption("json", "hostlist")).action(async () => {
    const [id = "", ...hostlists] = command.args;
    const server = serverOf(program);
    const options = command.opts<Options>();
    const hasAll = command.options.some(({ long }) => long === "--all");
    const targets = await (hasAll ? someOrAll : hostlistOf)(server, hostlists, options);
    const operation = await server.get<OperationView>(pathOf(id));
    const names = targets && new Set(expandHostlist(targets));
    const chosen = operation.rabbits.filter(({ name }) => !names || names.has(name));
    const { lines, codes = [], body, safer } = await propose(chosen, { server, id, options });
    const preview = [...headLines(operation), ...lines];
    if (options.dryRun)
      return options.output ? printOperation({ ...operation, rabbits: chosen }, options) : print(preview);
    say(...preview);
    await obtainConsent(options, codes, { safer });
    const after = await server.post<OperationView>(pathOf(id, `/${command.name()}`), { targets, ...body });
    if (wantsToWait(options)) return follow(server, id, options);
    // Only finished steps are shown. An unfinished one has not been reconciled since the request, so its message is out
    // of date.
    const goesOn = after.paused ? "It is paused" : "It goes on";
    const rest = after.rabbits.some(isUnfinished) && `${goesOn}. To see how it stands: warren operation ${id}`;
    say(...present<TerminalLine>(["Done.", ...stepLines(after.rabbits.filter((step) => !isUnfinished(step))), rest]));
    printOperation(after, options);
  });
}

export function addOperationCommands(program: Command): void {
  define(program, "operations", "List the unfinished operations, then the latest others", ["operations"])
    .option("--cursor <CURSOR>", "go on from where the last page ended")
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async ({ output, cursor }: Formatted & { cursor?: string }) => {
      const reply = await serverOf(program).get<ReplyOf<"operations">>("/operations", { cursor });
      await printListing(
        { output },
        {
          reply,
          items: reply.operations.map((operation) => ({ ...operation, rabbits: rabbitsOf(operation) })),
          columns: {
            ID: ({ id }) => id,
            ACTION: ({ action }) => action,
            STATE: ({ state }) => stateText(state),
            AGE: ({ time }) => ago(time),
            BY: ({ actor }) => actor,
            RABBITS: ({ rabbits }) => rabbits,
            REASON: ({ reason }) => reason ?? "",
          },
          fields: ["id", "action", "state", "time", "actor", "rabbits", "reason"],
          rabbitsOf: ({ rabbits }) => rabbits,
          none: "There is no operation.",
        },
      );
      sayIfOlder(reply);
    });

  withWaiting(define(program, "operation <id>", "Show an operation, or wait for it", ["operation ID --wait"]))
    .addOption(outputOption("json", "hostlist"))
    .action(async (id: string, options: Following) => {
      const server = serverOf(program);
      if (wantsToWait(options)) return follow(server, id, options);
      const operation = await server.get<OperationView>(pathOf(id));
      if (options.output) printOperation(operation, options);
      else print([...headLines(operation), ...stepLines(operation.rabbits), ...runLines(operation)]);
    });

  addRequest(
    program,
    "cancel <id>",
    "Cancel unfinished steps; what they changed stays",
    "cancel ID rabbit201",
    unfinished,
  )
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option(...ALL_OPTION);
  addRequest(
    program,
    "answer <id>",
    "Accept the warnings that steps have stopped at",
    "answer ID --yes --accept persistent-storage",
    answering,
  )
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option(...ALL_OPTION)
    .option(...ACCEPT_OPTION);
  addRequest(program, "approve <id>", "Approve another person's request", "approve ID", approving).option(
    ...ACCEPT_OPTION,
  );
  addRequest(
    program,
    "reject <id>",
    "Turn another person's request down",
    `reject ID -r "not during the run"`,
    rejecting,
  ).requiredOption("-r, --reason <TEXT>", "why (required)");
  addRequest(program, "pause <id>", "Let no more of an operation's rabbits start", "pause ID", unfinished);
  addRequest(program, "resume <id>", "Let a paused operation go on", "resume ID", unfinished);
  addRequest(
    program,
    "leave-out <id>",
    "Let a roll go on beside rabbits that were cancelled while they were out",
    "leave-out ID rabbit201",
    (chosen) => ({ lines: [...stepLines(chosen), "The roll will take others out in their place."] }),
  ).argument("<rabbits...>", RABBITS_HELP);
  addRequest(program, "work <id>", "Report the result of a roll's work", "work ID rabbit201 --outcome done", reporting)
    .argument("<rabbits...>", RABBITS_HELP)
    .addOption(new Option("--outcome <OUTCOME>", "how it went").choices(["done", "failed"]).makeOptionMandatory())
    .option("-m, --message <TEXT>", "a note for the record")
    .option(...ACCEPT_OPTION);
}
