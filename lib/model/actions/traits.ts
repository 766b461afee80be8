// What kind of thing each action is. Code that treats some actions differently tests a trait, not an action's name. The
// traits are kept out of the actions' descriptors in lib/maintenance/actions, because the command-line client needs
// them to define its flags, and loading the descriptors would slow its start.
import type { Action } from "./names";

type Traits = {
  /** Flux stops giving the rabbit's storage to new jobs. A cordon does not do that, as Flux ignores it. */
  takesFromFlux: boolean;
  /** Flux can use the rabbit once the action is over, so the action warns of the rabbit's open faults. */
  endsInService: boolean;
  /** The action waits for the rabbit's jobs to end. Warren can drain the computes meanwhile, so no new job lands. */
  waitsForJobs: boolean;
  /** Its purpose is to evict pods before a power-off. That takes taints, and can be forced while jobs are running. */
  isDrain: boolean;
  /**
   * The action takes each rabbit out, has work done on it, and puts it back. The roll controller carries it out, by
   * asking the engine for the other actions one after another.
   */
  isRoll: boolean;
};

const TRAITS: Record<Action, Traits> = {
  disable: { takesFromFlux: true, endsInService: false, waitsForJobs: false, isDrain: false, isRoll: false },
  enable: { takesFromFlux: false, endsInService: true, waitsForJobs: false, isDrain: false, isRoll: false },
  drain: { takesFromFlux: true, endsInService: false, waitsForJobs: true, isDrain: true, isRoll: false },
  undrain: { takesFromFlux: false, endsInService: true, waitsForJobs: false, isDrain: false, isRoll: false },
  restore: { takesFromFlux: false, endsInService: true, waitsForJobs: false, isDrain: false, isRoll: false },
  "drain-csi": { takesFromFlux: false, endsInService: false, waitsForJobs: false, isDrain: true, isRoll: false },
  cordon: { takesFromFlux: false, endsInService: false, waitsForJobs: false, isDrain: false, isRoll: false },
  uncordon: { takesFromFlux: false, endsInService: false, waitsForJobs: false, isDrain: false, isRoll: false },
  "clear-pods": { takesFromFlux: false, endsInService: false, waitsForJobs: false, isDrain: false, isRoll: false },
  roll: { takesFromFlux: true, endsInService: true, waitsForJobs: true, isDrain: false, isRoll: true },
  "set-reason": { takesFromFlux: false, endsInService: false, waitsForJobs: false, isDrain: false, isRoll: false },
};

/** Whether it takes a rabbit out or puts one back. Limits and windows hold back only the actions that take one out. */
export const DIRECTIONS: Record<Action, "out" | "back" | "neither"> = {
  disable: "out",
  enable: "back",
  drain: "out",
  undrain: "back",
  restore: "back",
  "drain-csi": "neither",
  cordon: "out",
  uncordon: "back",
  "clear-pods": "neither",
  roll: "out",
  "set-reason": "neither",
};

export const takesFromFlux = (action: Action) => TRAITS[action].takesFromFlux;
export const endsInService = (action: Action) => TRAITS[action].endsInService;
export const canDrainComputes = (action: Action) => TRAITS[action].waitsForJobs;
export const isDrain = (action: Action) => TRAITS[action].isDrain;
export const isRoll = (action: Action) => TRAITS[action].isRoll;

/** The action only gives a rabbit back to Flux. A roll does not count, as it takes the rabbit out first. */
export const returnsToFlux = (action: Action) => endsInService(action) && !takesFromFlux(action);

/** The action is done as soon as Flux sees the rabbit as out, while the rabbit's jobs may still be running. */
export const leavesJobsRunning = (action: Action) => takesFromFlux(action) && !TRAITS[action].waitsForJobs;

/** The action takes the rabbit from Flux, gives it back, or both. */
export const concernsFlux = (action: Action) => takesFromFlux(action) || endsInService(action);
