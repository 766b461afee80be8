// What people call each action. It is apart from the descriptors, which the client is slow to load.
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

/** `preposition` stands between the label and the rabbits, and `noun` follows "the". */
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

/** "Drain", "Clear pods on": what stands before the rabbits. */
export const verbOf = (action: Action) => present([NAMES[action].label, NAMES[action].preposition]).join(" ");

/** "Drain rabbit1", "Clear pods on 3 rabbits" */
export const commandFor = (action: Action, rabbits: readonly { name: string }[]) =>
  `${verbOf(action)} ${rabbits[0] && rabbits.length === 1 ? rabbits[0].name : plural(rabbits.length, "rabbit")}`;

/** "change of reason by operator" */
export const requestName = ({ action, actor }: { action: Action; actor: string }) =>
  `${NAMES[action].noun} by ${actor}`;
