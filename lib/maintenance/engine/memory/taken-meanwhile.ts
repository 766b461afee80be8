// A rabbit can be in line for a roll for days. Meanwhile a person may drain it, and be told that it is safe to power
// off. The roll must not then start its command, such as a firmware update, without asking: the power could go in the
// middle. This file covers the time in line. Once the roll has begun on a rabbit, a request that contradicts it cancels
// the roll's step instead.
import { type Finding, unseen, warning } from "@/lib/maintenance/actions/guards/findings";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { type Cause, flagOf, reasonOf } from "@/lib/model/outages/outage";
import { byWhom } from "@/lib/model/outages/reasons";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { Step } from "@/lib/maintenance/operations/operation";
import { hasBegun } from "@/lib/maintenance/operations/step-progress";

const isInLineForCommand = (step: Step) =>
  Boolean(step.operation.request.run ?? step.operation.client) && isUnfinished(step) && !hasBegun(step);

/**
 * A warning if someone has drained the rabbit, or changed its reason, since the roll was confirmed. With
 * `--node-taint=false` a disable takes the drain's place. `causes` are the open causes of the rabbit's outage.
 */
export function takenMeanwhile(step: Step, causes: readonly Cause[], { nodeTaint }: DrainPolicy): Finding | false {
  if (!isInLineForCommand(step)) return false;
  const flag = nodeTaint ? "drain" : "disable";
  const cause = causes.find((open) => flagOf(open) === flag && !open.undone);
  if (!cause) return false;
  const lastAct = Math.max(cause.seenAt, ...cause.reasons.map(({ at }) => at));
  const reason = reasonOf(cause);
  if (lastAct <= Date.parse(step.operation.time)) return false;
  const who = byWhom(reason ?? cause) ?? "by someone";
  return warning(
    "taken-meanwhile",
    `Since this roll was asked for, it was taken out ${who}${reason?.text ? ` ("${reason.text}")` : ""}, and may be powered off at any moment. The roll would run its command on it now.`,
    [String(lastAct)],
  );
}

/** Whether the step will start its command without asking anyone first. If so, its rabbit is not safe to power off. */
export function beginsUnasked(step: Step, causes: readonly Cause[], policy: DrainPolicy): boolean {
  const question = takenMeanwhile(step, causes, policy);
  return isInLineForCommand(step) && (!question || unseen([question], step.accepted).length === 0);
}
