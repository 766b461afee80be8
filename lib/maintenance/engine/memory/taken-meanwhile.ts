// A command such as a firmware update must not begin unasked on a rabbit that a person has been told is safe to power off.
// A roll leaves a rabbit to whoever acts on it after the roll has begun there. This covers the time that it stands in line.
import { type Finding, unseen, warning } from "@/lib/maintenance/actions/guards/findings";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { type Cause, flagOf, reasonOf } from "@/lib/model/outages/outage";
import { byWhom } from "@/lib/model/outages/reasons";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { Step } from "@/lib/maintenance/operations/operation";
import { hasBegun } from "@/lib/maintenance/operations/step-progress";

const isInLineForCommand = (step: Step) =>
  Boolean(step.operation.request.run ?? step.operation.client) && isUnfinished(step) && !hasBegun(step);

/** For a rabbit that someone has drained, or given a new reason, since the roll was confirmed. `causes` are its open ones. */
export function takenMeanwhile(step: Step, causes: readonly Cause[], { nodeTaint }: DrainPolicy): Finding | false {
  if (!isInLineForCommand(step)) return false;
  const flag = nodeTaint ? "drain" : "disable";
  const cause = causes.find((open) => flagOf(open) === flag && !open.undone);
  if (!cause) return false;
  const [lastAct, reason] = [Math.max(cause.seenAt, ...cause.reasons.map(({ at }) => at)), reasonOf(cause)];
  if (lastAct <= Date.parse(step.operation.time)) return false;
  const who = byWhom(reason ?? cause) ?? "by someone";
  return warning(
    "taken-meanwhile",
    `Since this roll was asked for, it was taken out ${who}${reason?.text ? ` ("${reason.text}")` : ""}, and may be powered off at any moment. The roll would run its command on it now.`,
    [String(lastAct)],
  );
}

/** The step will begin its command when its turn comes, with no question. Its rabbit is then not safe to power off. */
export function beginsUnasked(step: Step, causes: readonly Cause[], policy: DrainPolicy): boolean {
  const question = takenMeanwhile(step, causes, policy);
  return isInLineForCommand(step) && (!question || unseen([question], step.accepted).length === 0);
}
