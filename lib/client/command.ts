// Helpers for defining the client's commands with Commander.
import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "@/lib/common/words";
import { type Reach, Server } from "./server";

/** Adds a command. Each example is a whole command line without the leading "warren". */
export function define(program: Command, usage: string, description: string, examples: string[]): Command {
  const lines = examples.map((example) => `  warren ${example}`);
  return program
    .command(usage)
    .description(description)
    .addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
}

export const serverOf = (program: Command) => new Server(program.opts<Reach>());

/** Wraps a parser that throws plain errors, such as those of the server's settings, for use as an option's parser. */
export const parsedBy =
  <Value>(parse: (text: string) => Value) =>
  (text: string) => {
    try {
      return parse(text.trim());
    } catch (error) {
      throw new InvalidArgumentError(`${messageOf(error)}.`);
    }
  };

/** Parses an option that may be repeated or hold several values: `--accept a,b --accept c` gives [a, b, c]. */
export function collected(text: string, before: string[] = []): string[] {
  const items = text.toLowerCase().match(/[^\s,;]+/g);
  if (!items) throw new InvalidArgumentError("It is empty.");
  return [...before, ...items];
}
