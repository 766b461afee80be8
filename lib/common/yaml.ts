import { parse, type SchemaOptions } from "yaml";
import { messageOf } from "./words";

/** Also takes YAML as it is copied from a wiki or a chat: with no-break spaces, in a code fence. */
export function parseYaml(text: string, options: SchemaOptions): unknown {
  const clean = text
    .replaceAll(/\r\n?/g, "\n")
    .replaceAll("\u00a0", " ")
    .replaceAll(/^```\w*$/gm, "");
  try {
    return parse(clean, { ...options, logLevel: "error" });
  } catch (error) {
    // After its first line an error quotes the text, as a warning would, and the text may hold a secret.
    // oxlint-disable-next-line preserve-caught-error -- the log would print the cause whole
    throw new Error(messageOf(error).split(/:?\n/)[0]);
  }
}
