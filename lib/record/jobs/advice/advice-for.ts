// What helps a job, in the order in which to try it: what loses nothing comes first.
import { present } from "@/lib/common/collections";
import { CHECKS } from "@/lib/model/problems/checks";
import { controllerRemedy, READ_CONTROLLER_LOG } from "@/lib/model/problems/remedies";
import { forAbandoned } from "./abandoned";
import { type JobAdvice, advice, type AdvisedJob, readWorkflow, unexplainedRabbits } from "./advice";
import { forFaults, toLookAt, toStopWaiting } from "./cures";
import { toGiveUp, toRestore } from "./last-resorts";

/**
 * Every node that holds the job up only lacks a pod, which can be brought back at once. There is then no need to offer
 * ways of giving the job up.
 */
const hasSureCure = (job: AdvisedJob) =>
  job.stuck !== "error" &&
  job.holders.computes.length === 0 &&
  job.causes.length > 0 &&
  job.causes.every(({ code }) => CHECKS[code].isCuredOnTheSpot) &&
  unexplainedRabbits(job).length === 0;

export function adviceFor(job: AdvisedJob): JobAdvice[] {
  const { workflow, stuck, controller, causes, otherFaults, disabledFor } = job;
  const urgent = forFaults(otherFaults.filter((fault) => fault.urgent));
  if (controller) {
    const ifNot = advice("nothing", "If it does not come up, its log says why.", READ_CONTROLLER_LOG);
    const { words, command } = controllerRemedy(controller);
    return [advice("nothing", words, command), ifNot, ...urgent];
  }
  if (!stuck) return [...forFaults(causes), ...urgent];
  if (stuck === "abandoned") return forAbandoned(job);
  const cures = [...forFaults(causes), ...toLookAt(job), ...urgent];
  return present([
    ...(cures.length > 0 ? cures : [readWorkflow(workflow)]),
    ...(hasSureCure(job) ? [] : [...toStopWaiting(job), ...toGiveUp(job)]),
    toRestore(disabledFor),
  ]);
}
