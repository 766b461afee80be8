import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "@/lib/common/words";
import { type Reach, Server } from "./server";

/** Adds a command. Its examples are whole command lines, less the word "warren". */
export function define(program: Command, usage: string, description: string, examples: string[]): Command {
  const lines = examples.map((example) => `  warren ${example}`);
  return program
    .command(usage)
    .description(description)
    .addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
}

export const serverOf = (program: Command) => new Server(program.opts<Reach>());

/** Turns one of the settings' parsers into one for an option. */
export const parsedBy =
  <Value>(parse: (text: string) => Value) =>
  (text: string) => {
    try {
      return parse(text.trim());
    } catch (error) {
      throw new InvalidArgumentError(`${messageOf(error)}.`);
    }
  };

/** For an option that may be repeated, or hold several values. */
export function collected(text: string, before: string[] = []): string[] {
  const items = text.toLowerCase().match(/[^\s,;]+/g);
  if (!items) throw new InvalidArgumentError("It is empty.");
  return [...before, ...items];
}
