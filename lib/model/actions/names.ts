// The list of actions, and their names in sentences. These are kept out of the actions' descriptors in
// lib/maintenance/actions, because loading those would slow the start of the command-line client.
import { present } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";

export const ACTIONS = [
  "disable",
  "enable",
  "drain",
  "undrain",
  "restore",
  "drain-csi",
  "cordon",
  "uncordon",
  "clear-pods",
  "roll",
  "set-reason",
] as const;
export type Action = (typeof ACTIONS)[number];

/**
 * `preposition` goes between the label and the rabbits ("Clear pods on rabbit1"). `noun` follows "the" ("the drain").
 */
export type ActionNames = { label: string; preposition?: string; noun: string };

export const NAMES: Record<Action, ActionNames> = {
  disable: { label: "Disable", noun: "disable" },
  enable: { label: "Enable", noun: "enable" },
  drain: { label: "Drain", noun: "drain" },
  undrain: { label: "Undrain", noun: "undrain" },
  restore: { label: "Restore", noun: "restore" },
  "drain-csi": { label: "Drain CSI", preposition: "on", noun: "CSI drain" },
  cordon: { label: "Cordon", noun: "cordon" },
  uncordon: { label: "Uncordon", noun: "uncordon" },
  "clear-pods": { label: "Clear pods", preposition: "on", noun: "clearing of pods" },
  roll: { label: "Roll", noun: "roll" },
  "set-reason": { label: "Change reason", preposition: "of", noun: "change of reason" },
};

/** The words that come before the rabbits' names: "Drain", "Clear pods on". */
export const verbOf = (action: Action) => present([NAMES[action].label, NAMES[action].preposition]).join(" ");

/** "Drain rabbit1", "Clear pods on 3 rabbits" */
export const commandFor = (action: Action, rabbits: readonly { name: string }[]) =>
  `${verbOf(action)} ${rabbits[0] && rabbits.length === 1 ? rabbits[0].name : plural(rabbits.length, "rabbit")}`;

/** "change of reason by operator" */
export const requestName = ({ action, actor }: { action: Action; actor: string }) =>
  `${NAMES[action].noun} by ${actor}`;
