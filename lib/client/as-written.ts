// Refuses a command line that is ambiguous, so that a command never does something other than what was meant. Commander
// alone would accept an empty value, as from an unset shell variable, and let the last of two conflicting options win.
import type { Command } from "commander";
import { isBlank } from "@/lib/common/words";
import { Stop } from "./exit";

function guardOptions(command: Command): void {
  const flags = [command, command.parent]
    .flatMap((one) => one?.options ?? [])
    .flatMap(({ long, short }) => [long, short]);
  const earlier = new Map<string, unknown>();
  for (const option of command.options) {
    // Commander's own listener has run, so the value is the parsed one.
    command.on(`option:${option.name()}`, (text?: string | null) => {
      const name = option.attributeName();
      const flag = option.long ?? option.flags;
      const value: unknown = command.getOptionValue(name);
      if (typeof text === "string" && isBlank(text)) throw new Stop("usage", `${flag} is empty.`);
      // With `-r $UNSET --dry-run`, the shell drops the variable, and --dry-run would become the reason of a real run.
      if (text && flags.includes(text)) throw new Stop("usage", `${flag} has no value: ${text} is an option.`);
      // An option that may be repeated collects its values in an array.
      if (!Array.isArray(value) && earlier.has(name) && earlier.get(name) !== value)
        throw new Stop("usage", `${flag} is given twice, with different values.`);
      earlier.set(name, value);
    });
  }
}

/** Adds these refusals to every command. Call it after the last command has been added. */
export function takeAsWritten(program: Command): void {
  for (const command of [program, ...program.commands]) guardOptions(command);
  program.hook("preAction", (_, command) => {
    // The hidden `__complete` is exempt: the word that is being completed may be empty.
    const isVisible = program.createHelp().visibleCommands(program).includes(command);
    if (isVisible && command.args.some(isBlank)) throw new Stop("usage", "An argument is empty.");
  });
}
