// When the computes that Warren has drained in Flux may be undrained, going by the state of their rabbit.
import { type Context, hasJobStopper, isOpenToFlux } from "./condition";
import type { Rabbit } from "./rabbit";
import { isSoftwareReady } from "./software";

/**
 * The status is not enough: just after an undrain it reads Ready while NNF's pods, which jobs need, are still missing.
 */
export const canRunJobs = (rabbit: Rabbit, problems: Context["problems"]) =>
  isSoftwareReady(rabbit) && !hasJobStopper({ problems });

export const isReadyForComputes = (rabbit: Rabbit, problems: Context["problems"]) =>
  isOpenToFlux(rabbit) && canRunJobs(rabbit, problems);

/**
 * Whether Warren keeps the computes drained only because their rabbit is not ready. No operation needs them drained any
 * more, so a person may ask for them back early.
 */
export const keepsComputesOut = (rabbit: Rabbit, { known, problems }: Context) =>
  known.holdsComputes === true && !isReadyForComputes(rabbit, problems);
