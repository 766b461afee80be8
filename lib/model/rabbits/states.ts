/** In order of precedence: a rabbit can be in several, and its first one colours it on the map. */
export const STATE_LABELS = {
  missing: "Storage missing",
  offline: "Offline",
  "no-node": "No Node",
  fenced: "Fenced",
  "half-drained": "Half drained",
  draining: "Draining",
  drained: "Drained",
  finishing: "Disabled, jobs running",
  disabled: "Disabled",
  unhealthy: "Unhealthy",
  unknown: "Not ready",
  cordoned: "Cordoned",
  ready: "In service",
} as const;

export type State = keyof typeof STATE_LABELS;
export const STATES = Object.keys(STATE_LABELS) as State[];
