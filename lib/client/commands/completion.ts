// Tab completion. A shell's script only passes the words typed so far to `warren __complete`, so an installed script
// never goes out of date.
import { Argument, type Command } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { define, serverOf } from "@/lib/client/command";
import { STATE_CHOICES } from "./fleet-commands";
import type { Fleet } from "@/lib/client/targets";
import { print } from "@/lib/client/output/terminal";

const SCRIPTS = {
  bash: [
    '_warren() { mapfile -t COMPREPLY < <(warren __complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); }',
    "complete -o default -F _warren warren",
  ],
  zsh: [
    '_warren() { compadd -- ${(f)"$(warren __complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"} }',
    "compdef _warren warren",
  ],
};

/** The shell waits for the candidates, so give up after this long if Warren does not answer. */
const MOST_WAIT = 2000;

/** The possible values of an argument: its fixed choices, or the rabbits, jobs or operations that Warren has. */
async function valuesFor(program: Command, command: Command, argument: Argument | undefined): Promise<string[]> {
  if (!argument || argument.argChoices) return argument?.argChoices ?? [];
  const server = serverOf(program);
  if (argument.name() !== "id") return (await server.get<Fleet>("/rabbits")).rabbits.map(({ name }) => name);
  if (command.name() === "job") return (await server.get<ReplyOf<"jobs">>("/jobs")).jobs.map(({ jobId }) => jobId);
  return (await server.get<ReplyOf<"operations">>("/operations")).operations.map(({ id }) => id);
}

/** Everything that could follow the words in `before`. `word` is the one being completed. */
async function candidates(program: Command, before: string[], word: string): Promise<string[]> {
  const commands = program.createHelp().visibleCommands(program);
  const command = commands.find((known) => before.includes(known.name()));
  const options = [...(command?.options ?? []), ...program.options];
  const optionOf = (text: string | undefined) =>
    options.find(({ long, short }) => text && (text === long || text === short));
  const pending = optionOf(before.at(-1));
  if (pending?.required) return pending.long === "--state" ? STATE_CHOICES : (pending.argChoices ?? []);
  if (word.startsWith("-")) return [...options.flatMap(({ long }) => long ?? []), "--help"];
  if (!command) return commands.map((known) => known.name());
  const rest = before.slice(before.indexOf(command.name()) + 1);
  const given = rest.filter((text, at) => !text.startsWith("-") && !optionOf(rest[at - 1])?.required);
  // Names are fetched from WARREN_SERVER, and would be wrong for a line that names another server.
  if (before.some((text) => text.startsWith("--server"))) return [];
  const { registeredArguments: all } = command;
  return valuesFor(program, command, all[given.length] ?? all.find(({ variadic }) => variadic));
}

export function addCompletion(program: Command): void {
  define(program, "completion", "Print a shell's completion script", [
    "completion bash > /etc/bash_completion.d/warren",
  ])
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));

  program.command("__complete [words...]", { hidden: true }).action(async (words: string[]) => {
    setTimeout(() => process.exit(), MOST_WAIT).unref();
    const word = words.at(-1) ?? "";
    const all = await candidates(program, words.slice(0, -1), word);
    // The shell inserts a candidate without quoting it, so leave out any that holds a special character.
    print(all.filter((candidate) => candidate.startsWith(word) && /^[\w.-]+$/.test(candidate)));
  });
}
