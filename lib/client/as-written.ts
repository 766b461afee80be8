// A command line is carried out as written, or refused. Commander alone would take an unset variable for a value,
// and let the last of two options win.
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
      const [name, flag] = [option.attributeName(), option.long ?? option.flags];
      const value: unknown = command.getOptionValue(name);
      if (typeof text === "string" && isBlank(text)) throw new Stop("usage", `${flag} is empty.`);
      // As in `-r $UNSET --dry-run`.
      if (text && flags.includes(text)) throw new Stop("usage", `${flag} has no value: ${text} is an option.`);
      // An option that may be repeated collects its values in an array.
      if (!Array.isArray(value) && earlier.has(name) && earlier.get(name) !== value)
        throw new Stop("usage", `${flag} is given twice, with different values.`);
      earlier.set(name, value);
    });
  }
}

/** Call once every command has been added. */
export function takeAsWritten(program: Command): void {
  for (const command of [program, ...program.commands]) guardOptions(command);
  program.hook("preAction", (_, command) => {
    const isTyped = program.createHelp().visibleCommands(program).includes(command);
    if (isTyped && command.args.some(isBlank)) throw new Stop("usage", "An argument is empty.");
  });
}
