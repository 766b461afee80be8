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
] as const;
export type Action = (typeof ACTIONS)[number];

export const ACTION_LABELS: Record<Action, string> = {
  disable: "Disable",
  enable: "Enable",
  drain: "Drain",
  undrain: "Undrain",
  restore: "Restore",
  "drain-csi": "Drain CSI",
  cordon: "Cordon",
  uncordon: "Uncordon",
  "clear-pods": "Clear pods",
};

export const LONGEST_REASON = 500;

/** The actions that limits cover. */
export const takesOut = (action: Action) => action === "disable" || action === "drain" || action === "cordon";
export const putsBack = (action: Action) => ["enable", "undrain", "restore", "uncordon"].includes(action);
export const needsReason = (action: Action) => takesOut(action) || action === "drain-csi";
export const isDrain = (action: Action) => action === "drain" || action === "drain-csi";

export type Request = {
  action: Action;
  actor: string;
  source: "warren" | "rule";
  /** Drain now, although jobs are running or cannot be read. */
  force: boolean;
  /** Go past the limits and the drain buffer. */
  override: boolean;
  /** For `clear-pods`, once confirmed: the UIDs that the preview showed. */
  pods?: string[];
};

/** The text to type before a plan may run, or null where a click will do. */
export function confirmationFor(action: Action, names: string[]): string | null {
  if (names.length > 1) return `${action} ${names.length} rabbits`;
  return isDrain(action) || action === "clear-pods" ? (names[0] ?? null) : null;
}

const tidy = (text: string) => text.trim().replaceAll(/\s+/g, " ").toLowerCase();
export const confirms = (typed: string, confirmation: string | null) =>
  confirmation === null || tidy(typed) === tidy(confirmation);
