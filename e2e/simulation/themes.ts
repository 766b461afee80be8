// The features that a history has on top of the usual random events. They depend on the seed alone, so the search for a
// sabotage can skip the histories that never reach the code it breaks.
export const THEMES = {
  any: (_seed: number) => true,
  planning: (seed: number) => seed % 3 === 0,
  /** A rule on Node conditions. The history must also draw a limit, as Warren refuses a rule without one. */
  rules: (seed: number) => seed % 4 === 2,
  /** Faults in hardware and pods, and people who deal with the list of problems. */
  breakdowns: (seed: number) => seed % 5 < 2,
  /** A reporter drains and undrains computes for the first Warren. */
  computes: (seed: number) => seed % 7 < 2,
  /** Time passes while Warren's code runs. In the other histories it does not, so timers fire exactly on time. */
  "running clock": (seed: number) => seed % 2 === 1,
};

export type Theme = keyof typeof THEMES;
