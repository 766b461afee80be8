import { whyJobsStall } from "@/lib/model/problems/dependents";
import * as advice from "@/lib/maintenance/actions/guards/advice";
import { info, routine } from "@/lib/maintenance/actions/guards/findings";
import { areComputesDue, computesNotDrained, computesStages } from "@/lib/maintenance/actions/guards/computes";
import type { Situation, Stage } from "@/lib/maintenance/actions/situation";
import { hasOutdatedReason, stages } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import * as reasonGuards from "@/lib/maintenance/actions/guards/reasons";
import { NAMES } from "@/lib/model/actions/names";

/** A disable drains computes only as a roll's task under `--node-taint=false`, where it takes a drain's place. */
function remaining(situation: Situation<never>): Stage[] {
  const disables = !situation.rabbit.disabled || hasOutdatedReason(situation);
  return [
    ...(disables ? [{ kind: "disable" } as const] : []),
    ...(areComputesDue(situation) ? computesStages(situation) : []),
  ];
}

const jobsFinish: advice.Advice = ({ rabbit, problems = [] }, stages) => {
  if (!rabbit.jobs?.length || stages.length === 0) return false;
  const stall = whyJobsStall(rabbit, problems);
  return stall ? info("jobs-finish", stall) : routine("jobs-finish", "Its running jobs go on to their end.");
};

export const disable: Descriptor = {
  ...NAMES.disable,
  guidance:
    "Disable is the everyday action: no new job gets its storage, running ones finish, and NNF's pods stay. Only a power-off needs a drain.",
  guidanceWithoutDrains: "No new job gets its storage, and running ones finish. Once idle, it is safe to power off.",
  nothingToDo: "It is already disabled.",
  afterCancel: "Restore undoes that.",
  shownAs: null,
  mistakenFor: "drain",
  offersLaterStart: true,
  button: "everyday",
  isOffered: ({ disabled }) => !disabled,
  needsReason: true,
  dangerous: false,
  stages: stages([], remaining),
  guards: [
    guards.retired,
    guards.persistentStorage,
    guards.testingMode,
    reasonGuards.replacesReason,
    reasonGuards.renewsReason,
    computesNotDrained,
  ],
  advice: [jobsFinish, advice.otherStorage, advice.fluxCanStillPlace],
  writes: ["storages"],
  cancels: ["enable", "restore", "roll"],
};
