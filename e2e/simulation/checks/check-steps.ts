// Check 6: how steps end, and whether the reasons that they give for waiting are true.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { contradicts } from "./check-requests";
import type { History } from "../history";
import type { Site } from "../site";

const named = ({ rabbit, operation: { request } }: Step) => `The ${request.action} of ${rabbit} by ${request.actor}`;

/** Called whenever a step's state changes. */
export function checkEndOf({ checks, people, world }: History, site: Site, step: Step) {
  const { state, rabbit, operation, message } = step;
  const { action } = operation.request;
  if (state === "failed" && / failed: /.test(message ?? "") && !message?.includes("Warren tried for")) {
    checks.fail(6, `${named(step)} gave up on an error that passes: ${message}`);
  }
  const [, newer] = /^A newer (\S+) by/.exec(message ?? "") ?? [];
  // A request replaces an earlier one for the same action, and an enable also replaces a restore.
  const mayCancel = newer === action || contradicts(newer, action) || (newer === "enable" && action === "restore");
  if (newer && !mayCancel) {
    checks.fail(6, `${named(step)} was cancelled by a ${newer}, which does not contradict it.`);
  }
  if (state !== "done") return;
  checks.requests.rememberDone(site, step);

  // A waiting restore keeps its rabbit disabled. A disable that cancels it must still write its own reason annotations,
  // or the rabbit would go on looking as if it were being restored.
  const replacedRestore = people
    .seenBy(operation.reason, rabbit)
    .some((finding) => finding.message.startsWith("This cancels the unfinished restore"));
  const cancelled = site.life?.database.all(
    "SELECT 1 FROM audit WHERE rabbit = ? AND action = 'restore' AND message LIKE ? AND id < ?",
    [rabbit, `A newer disable by ${operation.request.actor}%`, step.id],
  );
  const wrote = checks.writes.applied.some((write) => write.site === site && write.step === step.id);
  const stillRestoring = world
    .storage(rabbit)
    ?.metadata.annotations?.["warren.nnf/disabled-by"]?.includes('"restoring":true');
  if (action === "disable" && replacedRestore && cancelled?.length && !wrote && stillRestoring) {
    checks.fail(4, `${named(step)} is done, and its reason was never written.`);
  }
}

/** Whether the reason that a step gives is true, when nothing has gone wrong for a while. */
function isTrue(history: History, site: Site, step: Step, steps: Step[]): boolean {
  const { world, groups, checks, time, drainBuffer } = history;
  const { rabbit, waiting, operation } = step;
  const asPlanned = checks.plans.isTrue(site, step, steps);
  if (asPlanned !== undefined) return asPlanned;
  // Whether a rabbit that is not out yet has a slot. Excuse: a write to a rabbit whose reads fail stays unresolved, so
  // Warren must assume that it was applied.
  const hasSlot = (name: string) =>
    steps.some(
      (other) =>
        other.rabbit === name &&
        (other.waiting?.on === "buffer" || (other.pending && name === site.faults.brokenRabbit)),
    );
  switch (waiting?.on) {
    case "jobs": {
      // While a step waits for a job, the NoSchedule taint that Warren has put there must have been lifted.
      const first = checks.writes.applied.findLast((write) => write.rabbit === rabbit && write.what.endsWith("first"));
      const timeAdded = world.taints(rabbit).find(({ key }) => key === "cray.nnf.node.drain")?.timeAdded;
      const stamp = world.storage(rabbit).metadata.annotations?.["warren.nnf/drained-by"];
      const ownTaint = first && timeAdded && stamp?.includes(timeAdded) && !world.isEvicted(rabbit);
      return world.jobsOn(rabbit).length > 0 && !ownTaint;
    }
    case "software":
      return !world.isServing(rabbit);
    case "status":
      return world.isStuckAtDisabled(rabbit);
    case "slot":
      return groups.some(
        ({ names, most }) =>
          names.includes(rabbit) &&
          names.filter((name) => name !== rabbit && (world.isOut(name) || hasSlot(name))).length >= most,
      );
    case "buffer": {
      const started = checks.writes.applied.some(
        (write) => write.site === site && write.what.endsWith("first") && time.now - write.at < drainBuffer + 60_000,
      );
      // Also excused by a lost reply, as that write may have begun a drain, and by a second Warren's drain.
      const mayHaveStarted = site.database.all("SELECT 1 FROM steps WHERE body LIKE '%\"unsure\":true%'").length > 0;
      const twin = checks.writes.applied.some((write) => write.site !== site && write.what.endsWith("first"));
      return started || mayHaveStarted || twin;
    }
    case "paused":
      return operation.request.source === "rule" && site.life?.paused.get("rules") !== undefined;
    default:
      return false;
  }
}

export function checkWaits(history: History, site: Site) {
  const { checks, world } = history;
  const active = site.life?.operations.active() ?? [];
  for (const step of active) {
    // A step whose rabbit cannot be read is excused while that fault lasts.
    if (step.state === "needs-answer" || step.rabbit === site.faults.brokenRabbit) continue;
    // A step that has ended stays active while the result of its command is still to be reported.
    if (!isUnfinished(step) && step.workStarted && !step.report) continue;
    if (!isUnfinished(step)) checks.fail(6, `${named(step)} has ended, and is still at work.`);
    else if (!isTrue(history, site, step, active) && world.past.has(step.rabbit)) {
      checks.fail(
        6,
        `${named(step)} is ${step.state}, for no true reason: ${step.waiting?.waitsFor ?? "none is given"}.`,
      );
    }
  }
}
