// The three places that settings come from, strongest first: flags, WARREN_* variables, the settings file.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { Command } from "commander";
import * as z from "zod";

import { messageOf } from "@/lib/common/words";
import { parseYaml } from "@/lib/common/yaml";
import { flagOf, type Option, OPTION_NAMES, type OptionName, OPTIONS, variableOf } from "@/lib/server/settings/options";
import type { SettingsSource } from "@/lib/server/settings/settings";
import { version } from "@/package.json";

const PATH_OPTIONS: OptionName[] = ["kubeconfig", "dataDir", "kubeAuditLog", "usersFile"];
const optionOf = (name: OptionName): Option<unknown> => OPTIONS[name];

/** Expands a leading `~/`. No shell has done that in a settings file, in a service's variable or in `--flag=~/…`. */
const atHome = (text: string) => text.replace(/^~(?=\/)/, homedir);

/** Applies `locate` to the file path in a setting, if it has one. In --peer, the path follows the first comma. */
function withPath(name: OptionName, text: string, locate = atHome): string {
  if (name === "peer") return text.replace(/,(.+)/, (_, file: string) => `,${locate(file.trim())}`);
  return PATH_OPTIONS.includes(name) ? locate(text) : text;
}

/** Exits for `--help`, `--version` and an unknown flag. */
function fromFlags(argv: string[], commandList: () => string): SettingsSource & { file: string | undefined } {
  const texts: SettingsSource["texts"] = {};
  const command = new Command("warren")
    .description("See and maintain HPE Near Node Flash storage nodes (rabbits).")
    .usage("[options] | <command> [--help]")
    .version(version)
    .option("--config <FILE>", "a YAML file of these settings")
    .addHelpText(
      "after",
      "\nEach flag is also a variable (--read-only is WARREN_READ_ONLY) and a key in the settings file.",
    )
    .addHelpText(
      "after",
      () =>
        `\nWith no command, warren serves. warren check [--post-to-webhook] takes the same flags, and only tries the set-up.\n\nThese talk to a running Warren:\n${commandList()}`,
    );
  for (const name of OPTION_NAMES) {
    const { argument, help, initial, repeats } = optionOf(name);
    const usual = initial.length > 0 && initial[0] !== "false" ? ` (default: ${initial.join(" ")})` : "";
    const repetition = repeats ? "; may be repeated" : "";
    command.option(`--${flagOf(name)} ${argument ? `<${argument}>` : "[true|false]"}`, help + repetition + usual);
    command.on(`option:${flagOf(name)}`, (text: string | null) => {
      // An unset shell variable must not turn into the default, which for a kubeconfig is another cluster.
      if (text?.trim() === "") throw new Error(`--${flagOf(name)} is empty.`);
      texts[name] = [...(repeats ? (texts[name] ?? []) : []), withPath(name, text ?? "true")];
    });
  }
  const { config } = command.parse(argv, { from: "user" }).opts<{ config?: string }>();
  return { texts, where: (name) => `--${flagOf(name)}`, file: config };
}

function fromEnvironment(env: NodeJS.Dict<string>): SettingsSource {
  const texts: SettingsSource["texts"] = {};
  for (const name of OPTION_NAMES) {
    // Kubernetes sets WARREN_PORT=tcp://… in every pod of a namespace that has a Service called warren.
    const text = env[variableOf(name)]?.replace(/^tcp:\/\/.*/, "");
    if (text) texts[name] = (optionOf(name).repeats ? text.split(/[;\n]/) : [text]).map((one) => withPath(name, one));
  }
  return { texts, where: variableOf };
}

const plain = (key: string) => key.toLowerCase().replaceAll(/[-_\s]/g, "");
const fileSchema = z.record(
  z.string(),
  z.union([z.string(), z.array(z.string())], "takes a value or a list of values"),
);

function fromFile(file: string): SettingsSource {
  try {
    // The failsafe schema leaves every value as text, so that it is read exactly as the flag would be.
    const content = parseYaml(readFileSync(file, "utf8"), { schema: "failsafe" });
    const texts: SettingsSource["texts"] = {};
    for (const [key, given] of Object.entries(fileSchema.parse(content || {}))) {
      const name = OPTION_NAMES.find((known) => plain(known) === plain(key));
      if (!name) throw new Error(`"${key}" is not a setting. warren --help lists them`);
      if (texts[name]) throw new Error(`${flagOf(name)} is given twice`);
      // The failsafe schema leaves YAML's spellings of null as text too, so drop them here.
      const values = [given].flat().filter((text) => !/^(~|null|)$/i.test(text));
      const nearby = (given: string) => path.resolve(path.dirname(file), atHome(given));
      texts[name] = values.map((text) => withPath(name, text, nearby));
    }
    return { texts, where: (name) => `${flagOf(name)} in ${file}` };
  } catch (error) {
    const faults =
      error instanceof z.ZodError &&
      error.issues.map(({ path: [key], message }) =>
        key ? `${String(key)} ${message}` : "it must hold key: value lines",
      );
    const cause = faults ? faults.join("; ") : messageOf(error);
    throw new Error(`The settings file ${file} cannot be used: ${cause}.`, { cause: error });
  }
}

/** `commandList` gives the client's commands, with which `--help` ends. */
export function readSources(argv: string[], env: NodeJS.Dict<string>, commandList: () => string): SettingsSource[] {
  const flags = fromFlags(argv, commandList);
  const file = flags.file ?? (env.WARREN_CONFIG || undefined);
  return [flags, fromEnvironment(env), ...(file === undefined ? [] : [fromFile(atHome(file))])];
}
