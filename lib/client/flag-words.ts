import type { Command } from "commander";
import { type FieldFault, faultsInWords } from "@/lib/common/field-faults";

/** By a field of the API: the options that can supply it, where their names differ from the field's. */
const OPTIONS_OF: Record<string, string[]> = {
  happenedSince: ["since"],
  happenedUntil: ["until"],
  text: ["search", "reason"],
  note: ["reason"],
  lines: ["tail"],
  acknowledge: ["accept"],
};
/** What to call the fields that come from a command's arguments. */
const ARGUMENTS: Record<string, string> = {
  targets: "The list of rabbits",
  rabbit: "The list of rabbits",
  ids: "The list of problems",
};

/** Words the server's complaints about a request's fields in terms of the command's flags: `lines` becomes --tail. */
export const faultsInFlags = (faults: FieldFault[], { options }: Command) =>
  faultsInWords(faults, (field) => {
    const names = [field, ...(OPTIONS_OF[field] ?? [])];
    return options.find((option) => names.includes(option.attributeName()))?.long ?? ARGUMENTS[field];
  });
