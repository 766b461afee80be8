// A roll leaves a rabbit to whoever acts on it after the roll has begun there. This covers the time before that.
import { type Finding, warning } from "@/lib/actions/findings";
import { flagOf, reasonOf } from "@/lib/model/outages/outage";
import { byWhom } from "@/lib/model/outages/reasons";
import type { Step } from "@/lib/operations/operation";
import { mayHaveBegun } from "@/lib/operations/step-progress";
import type { Services } from "./services";

/**
 * Someone who has drained a rabbit since the roll was confirmed is told that it is safe to power off. A command that
 * then began on it unasked, such as a firmware update, could lose its power halfway.
 */
export function takenMeanwhile({ history, settings }: Services, step: Step): Finding | false {
  const { request, client, time } = step.operation;
  if ((!request.run && !client) || mayHaveBegun(step)) return false;
  const flag = settings.nodeTaint ? "drain" : "disable";
  const cause = history.openCauses(step.rabbit).find((open) => flagOf(open) === flag && !open.undone);
  if (!cause) return false;
  const [lastAct, reason] = [Math.max(cause.seenAt, ...cause.reasons.map(({ at }) => at)), reasonOf(cause)];
  if (lastAct <= Date.parse(time)) return false;
  const who = byWhom(reason ?? cause) ?? "by someone";
  return warning(
    "taken-meanwhile",
    `Since this roll was asked for, it was taken out ${who}${reason?.text ? ` ("${reason.text}")` : ""}, and may be powered off at any moment. The roll would run its command on it now.`,
    [String(lastAct)],
  );
}
