import { type Problem, unknownAmong } from "@/lib/model/problems/problem";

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

type Filtered = { states: State[]; disabled: boolean; powerOff: string | null; problems: Problem[] };

/** What the fleet can be filtered by, on its page and in the client. */
export const STATE_FILTERS = new Map<string, (row: Filtered) => boolean>([
  ...STATES.map((state) => [state, ({ states }: Filtered) => states.includes(state)] as const),
  // Replaces the entry above, so that "disabled" also finds the rabbits whose state is "finishing".
  ["disabled", ({ disabled }) => disabled],
  ["attention", ({ problems }) => unknownAmong(problems).length > 0],
  ["power-off", ({ powerOff }) => powerOff !== null],
]);

export const hasState = (row: Filtered, state: string) => STATE_FILTERS.get(state)?.(row) ?? false;
