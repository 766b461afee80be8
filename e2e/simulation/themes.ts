// What a history has besides the everyday mischief. It goes by the seed alone, so a sabotage can skip the histories
// that never reach the code which it breaks.
export const THEMES = {
  any: (_seed: number) => true,
  planning: (seed: number) => seed % 3 === 0,
  /** It also takes a limit, as Warren refuses a rule without one. */
  rules: (seed: number) => seed % 4 === 2,
  /** Faults in hardware and pods, and people who deal with the list of problems. */
  breakdowns: (seed: number) => seed % 5 < 2,
  /** A reporter drains and undrains computes for the first Warren. */
  computes: (seed: number) => seed % 7 < 2,
  /** Time passes while Warren's code runs. In the other histories it stands still, so that waits end on the dot. */
  "running clock": (seed: number) => seed % 2 === 1,
};

export type Theme = keyof typeof THEMES;
