// Warnings and blockers. Add one by adding it to a list here; fresh-needs.ts says what it may look at.
import { unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { isNodeDown, isOverdue, lingeringCause, terminatingPods } from "@/lib/rabbits/pods";
import { persistentOn } from "@/lib/rabbits/rabbit";
import { isFinished, isNnfWorker } from "@/lib/rabbits/software";
import { isDrain } from "./actions";
import type { ChangeKind } from "./changes";
import { evictionsOf } from "./evictions";
import { blocker, type Finding, warning } from "./findings";
import { isWait, type Situation, type Stage } from "./stages";

export type Guard = (situation: Situation, stages: Stage[]) => Finding | false;

/** Blockers that say only that something cannot be read. A waiting step outlasts them. */
export const UNREADABLE_CODES = ["node-unknown", "jobs-unknown", "pods-unknown"];

export const will = (stages: Stage[], kind: ChangeKind) =>
  stages.some((stage) => !isWait(stage) && stage.kind === kind);

const BLOCKERS: Guard[] = [
  ({ rabbit, request }) =>
    rabbit.retired && request.action !== "clear-pods" && blocker("unknown-rabbit", "Its Storage and Node are gone."),
  ({ request, policy }) =>
    isDrain(request.action) &&
    !policy.nodeTaint &&
    blocker(
      "taints-off",
      "Warren runs with --node-taint=false and adds no taints. Disable it instead: disabled and idle is safe to power off.",
    ),
  ({ request, policy }) =>
    request.action === "drain-csi" &&
    policy.drainScope === "namespaces" &&
    blocker(
      "drain-scope",
      "Warren runs with --drain-scope namespaces, and this taint would evict every pod on the node.",
    ),
  ({ rabbit, request }) =>
    !rabbit.nodeKnown &&
    !["disable", "enable"].includes(request.action) &&
    blocker("node-unknown", "Its Node cannot be read. Grant Warren get, list and watch on nodes."),
  ({ rabbit, request }) =>
    rabbit.nodeKnown &&
    !rabbit.node &&
    (isDrain(request.action) || request.action === "cordon") &&
    blocker("no-node", "It has no Node to taint or cordon. Disable it instead."),
  ({ rabbit, request, policy }) =>
    rabbit.pods === null &&
    (["drain-csi", "clear-pods"].includes(request.action) ||
      (request.action === "drain" && policy.drainScope === "namespaces")) &&
    blocker("pods-unknown", "Its pods cannot be read. Grant Warren list and watch on pods."),
  ({ rabbit, request }, stages) =>
    stages.length > 0 &&
    isDrain(request.action) &&
    rabbit.jobs === null &&
    !request.force &&
    blocker(
      "jobs-unknown",
      "Its jobs cannot be read, so Warren cannot wait for them. Disable it, or check them yourself and force the drain.",
    ),
  ({ rabbit, request }, stages) => {
    if (request.action !== "drain-csi" || stages.length === 0) return false;
    const left = rabbit.pods?.filter((pod) => isNnfWorker(pod) && !isFinished(pod)).map(({ name }) => name) ?? [];
    if (rabbit.drained && left.length === 0) return false;
    const remedy = rabbit.drained ? `Wait for ${listed(left)} to go.` : "Drain it first.";
    return blocker("nnf-pods-remain", `The other NNF pods need the CSI driver to unmount their volumes. ${remedy}`);
  },
  ({ rabbit, request, now }, stages) => {
    const terminating = request.action === "clear-pods" ? terminatingPods(rabbit) : [];
    const pod = terminating.find((candidate) => isOverdue(candidate, now)) ?? terminating[0];
    if (!pod) return false;
    if (!isNodeDown(rabbit)) {
      return blocker(
        "node-alive",
        `Its node is Ready, so ${pod.name} may still be running. ${lingeringCause(rabbit, pod)}`,
      );
    }
    if (stages.length > 0) return false;
    return isOverdue(pod, now)
      ? blocker("finalizer", `${pod.name} cannot go. ${lingeringCause(rabbit, pod)} Warren never removes finalizers.`)
      : blocker("grace-period", `${pod.name} is still in its grace period.`);
  },
];

/** Asked only where there is something to write. */
const WARNINGS: Guard[] = [
  ({ rabbit: { jobs }, request: { action, force } }) => {
    if (action !== "drain-csi" && !(action === "drain" && force)) return false;
    if (jobs === null)
      return force && warning("jobs-unknown", "Its jobs cannot be read. Any that run on it will stall.");
    const ids = listed(jobs.map(({ jobId }) => jobId));
    const message = `${plural(jobs.length, "active job")} will stall, unable to move data or tear down: ${ids}.`;
    return (
      jobs.length > 0 &&
      warning(
        "jobs-running",
        message,
        jobs.map(({ workflow }) => workflow),
      )
    );
  },
  ({ rabbit, request: { action } }) => {
    const held = action === "drain" || action === "disable" ? persistentOn(rabbit) : [];
    const names = held.map(({ name, mgsFor }) => (mgsFor.length > 0 ? `${name} (the MGS of ${listed(mgsFor)})` : name));
    const effect = action === "drain" ? "They will stall once it is drained." : "A power-off takes it down.";
    const message = `It holds the persistent file system ${names.join(", ")}. Waiting does not free that, and new jobs can keep using it. ${effect}`;
    return (
      held.length > 0 &&
      warning(
        "persistent-storage",
        message,
        held.map(({ name }) => name),
      )
    );
  },
  (situation) => {
    const expected = (role: string) => role === "csi" && situation.request.action === "drain-csi";
    const pods = evictionsOf(situation).go.flatMap(({ pod }) => (isNnfWorker(pod) || expected(pod.role) ? [] : [pod]));
    // By owner, so that a restarted pod is not a new warning.
    const owners = unique(pods.map(({ namespace, name, owner }) => `${namespace}/${owner?.name ?? name}`));
    return (
      pods.length > 0 && warning("evicts-other-pods", `It evicts more than NNF's own pods: ${listed(owners)}.`, owners)
    );
  },
  ({ rabbit, request: { action }, policy }) => {
    if (rabbit.pods !== null) return false;
    if (action === "restore")
      return warning("pods-unknown", "Its pods cannot be read, so Warren waits for the Node alone.");
    return (
      action === "drain" &&
      policy.drainScope === "node" &&
      warning("pods-unknown", "Its pods cannot be read, so Warren cannot say which it evicts.")
    );
  },
  ({ rabbit, request }) =>
    rabbit.storage.testing &&
    ["disable", "enable", "drain", "undrain", "restore"].includes(request.action) &&
    warning(
      "testing-mode",
      "Its Storage is in Testing mode, where NNF lets the status go to Disabled and nowhere else. Flux will not hear of a drain, or of its return.",
    ),
  ({ rabbit }, stages) =>
    rabbit.fenced &&
    will(stages, "enable") &&
    (rabbit.disabled || will(stages, "hold")) &&
    warning(
      "clears-fence",
      "It is fenced, and enabling it clears the fence whether or not it was rebooted. Reboot it first.",
    ),
  ({ rabbit: { notes }, request }, stages) => {
    const replaced = [will(stages, "disable") && notes.disable, will(stages, "note-drain") && notes.drain];
    const reasons = replaced.flatMap((note) =>
      note && note.reason && note.stamp?.by !== request.actor ? [note.reason] : [],
    );
    const message = `This replaces a reason that someone else left: ${reasons.map((reason) => `"${reason}"`).join(" and ")}.`;
    return reasons.length > 0 && warning("replaces-reason", message, reasons);
  },
];

export function guard(situation: Situation, stages: Stage[]): Finding[] {
  const guards = stages.length > 0 ? [...BLOCKERS, ...WARNINGS] : BLOCKERS;
  return guards.flatMap((check) => check(situation, stages) || []);
}
