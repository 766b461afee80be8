import type { Command } from "commander";
import { type FieldFault, faultsInWords } from "@/lib/common/field-faults";

/** The options that fill a field of another name. */
const OPTIONS_OF: Record<string, string[]> = {
  happenedSince: ["since"],
  happenedUntil: ["until"],
  text: ["search", "reason"],
  note: ["reason"],
  lines: ["tail"],
  acknowledge: ["accept"],
};
const ARGUMENTS: Record<string, string> = {
  targets: "The list of rabbits",
  rabbit: "The list of rabbits",
  ids: "The list of problems",
};

/** What the server has refused, by the flags of the command that sent it. */
export const faultsInFlags = (faults: FieldFault[], { options }: Command) =>
  faultsInWords(faults, (field) => {
    const names = [field, ...(OPTIONS_OF[field] ?? [])];
    return options.find((option) => names.includes(option.attributeName()))?.long ?? ARGUMENTS[field];
  });
