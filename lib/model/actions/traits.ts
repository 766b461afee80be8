// What kind of thing each action is. Code that treats some actions differently asks for a trait, and not for a name.
// These are apart from the descriptors because they decide the client's flags, and the descriptors are slow to load.
import type { Action } from "./names";

type Traits = {
  /** Flux stops giving the rabbit's storage to new jobs. A cordon does not do that, as Flux ignores it. */
  takesFromFlux: boolean;
  /** Flux may have the rabbit once it is over, so it warns of the rabbit's open faults. */
  endsInService: boolean;
  /** It is not done until the rabbit's jobs have ended. Warren can drain the computes meanwhile, so that no more land. */
  waitsForJobs: boolean;
  /** Its purpose is to evict pods before a power-off. That takes taints, and can be forced while jobs are running. */
  isDrain: boolean;
  /**
   * It has work done on each rabbit, between taking it out and putting it back. The roll controller carries it out, by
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

/** It only gives a rabbit back to Flux, and does not take it out first. */
export const returnsToFlux = (action: Action) => endsInService(action) && !takesFromFlux(action);

/** It is done as soon as Flux has been told, although the rabbit's jobs are still running. */
export const leavesJobsRunning = (action: Action) => takesFromFlux(action) && !TRAITS[action].waitsForJobs;

/** Flux either loses the rabbit by it, or gets the rabbit back. */
export const concernsFlux = (action: Action) => takesFromFlux(action) || endsInService(action);
