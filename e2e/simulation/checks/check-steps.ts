// Judges how steps end, and why they wait.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { contradicts } from "./check-requests";
import type { History } from "../history";
import type { Site } from "../site";

const named = ({ rabbit, operation: { request } }: Step) => `The ${request.action} of ${rabbit} by ${request.actor}`;

export function checkEndOf({ checks, people, world }: History, site: Site, step: Step) {
  const { state, rabbit, operation, message } = step;
  const { action } = operation.request;
  if (state === "failed" && / failed: /.test(message ?? "") && !message?.includes("Warren tried for")) {
    checks.fail(6, `${named(step)} gave up on an error that passes: ${message}`);
  }
  const [, newer] = /^A newer (\S+) by/.exec(message ?? "") ?? [];
  if (newer && newer !== action && !contradicts(newer, action) && !(newer === "enable" && action === "restore")) {
    checks.fail(6, `${named(step)} was cancelled by a ${newer}, which does not contradict it.`);
  }
  if (state !== "done") return;
  checks.requests.rememberDone(site, step);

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
  // A write that was sent to a rabbit which cannot be read may have been applied.
  const hasPlace = (name: string) =>
    steps.some(
      (other) =>
        other.rabbit === name &&
        (other.waiting?.on === "buffer" || (other.pending && name === site.faults.brokenRabbit)),
    );
  switch (waiting?.on) {
    case "jobs": {
      // Warren's own first taint must not stay on a rabbit while a job runs there.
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
          names.filter((name) => name !== rabbit && (world.isOut(name) || hasPlace(name))).length >= most,
      );
    case "buffer": {
      const started = checks.writes.applied.some(
        (write) => write.site === site && write.what.endsWith("first") && time.now - write.at < drainBuffer + 60_000,
      );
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
    if (step.state === "needs-answer" || step.rabbit === site.faults.brokenRabbit) continue;
    // With no Node the status is frozen, and a drain fails on that.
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
