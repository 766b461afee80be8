// What a rabbit must be before the computes that Warren has drained go back to Flux.
import { type Context, hasJobStopper, isOpenToFlux } from "./condition";
import type { Rabbit } from "./rabbit";
import { isSoftwareReady } from "./software";

/** A job needs NNF's pods, which are still missing just after an undrain. */
export const canRunJobs = (rabbit: Rabbit, problems: Context["problems"]) =>
  isSoftwareReady(rabbit) && !hasJobStopper({ problems });

export const isReadyForComputes = (rabbit: Rabbit, problems: Context["problems"]) =>
  isOpenToFlux(rabbit) && canRunJobs(rabbit, problems);

/** No operation needs them out any more, so a person may have them back early. */
export const keepsComputesOut = (rabbit: Rabbit, { known, problems }: Context) =>
  known.holdsComputes === true && !isReadyForComputes(rabbit, problems);
