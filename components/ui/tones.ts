/**
 * The text colour for each meaning. "held" is blue, for what is disabled, planned or in progress, and for information.
 */
export const TONES = {
  good: "text-good",
  held: "text-held",
  drain: "text-drain",
  warn: "text-warn",
  bad: "text-bad",
  muted: "text-muted",
};
export type Tone = keyof typeof TONES;
