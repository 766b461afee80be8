// The guards on a rabbit's Storage, Node, jobs and pods, and on Warren's settings. guard.ts says how one is defined.
import { unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { persistentOn } from "@/lib/model/rabbits/rabbit";
import { isFinished, isNnfWorker } from "@/lib/model/rabbits/software";
import { will } from "@/lib/maintenance/actions/situation";
import { evictionsOf } from "./evictions";
import { about, guard } from "./guard";

export const retired = guard({
  code: "unknown-rabbit",
  kind: "fails",
  reads: [],
  check: ({ rabbit }) => rabbit.retired && `Its Storage ${rabbit.node ? "is" : "and Node are"} gone.`,
});

export const taintsOff = guard({
  code: "taints-off",
  kind: "cancels",
  reads: [],
  check: ({ policy }) =>
    !policy.nodeTaint &&
    "Warren runs with --node-taint=false and adds no taints. Disable it instead: disabled and idle is safe to power off.",
});

export const scopedToNamespaces = guard({
  code: "drain-scope",
  kind: "cancels",
  reads: [],
  check: ({ policy }) =>
    policy.drainScope === "namespaces" &&
    "Warren runs with --drain-scope namespaces, and this taint would evict every pod on the node.",
});

export const nodeUnknown = guard({
  code: "node-unknown",
  kind: "waits",
  reads: [],
  check: ({ rabbit }) => !rabbit.nodeKnown && "Its Node cannot be read. Grant Warren get, list and watch on nodes.",
});

export const noNode = guard({
  code: "no-node",
  kind: "fails",
  reads: [],
  check: ({ rabbit }) => rabbit.nodeKnown && !rabbit.node && "It has no Node to taint or cordon. Disable it instead.",
});

/** A drain by taint can do without the pods, and gets the warning `evictsUnknownPods` instead. */
export const podsNeeded = guard({
  code: "pods-unknown",
  kind: "waits",
  reads: ["pods"],
  check: ({ rabbit, request, policy }) =>
    rabbit.pods === null &&
    (request.action !== "drain" || policy.drainScope === "namespaces") &&
    "Its pods cannot be read. Grant Warren list and watch on pods.",
});

export const jobsNeeded = guard({
  code: "jobs-unknown",
  kind: "waits",
  reads: ["jobs"],
  check: ({ rabbit, request }, stages) =>
    stages.length > 0 &&
    rabbit.jobs === null &&
    !request.force &&
    "Its jobs cannot be read, so Warren cannot wait for them. Disable it, or check them yourself and force the drain.",
});

/** Evicting the CSI driver before NNF's other pods would leave those stuck in Terminating. */
export const nnfPodsRemain = guard({
  code: "nnf-pods-remain",
  kind: "fails",
  reads: ["pods"],
  check({ rabbit }, stages) {
    const left = rabbit.pods?.filter((pod) => isNnfWorker(pod) && !isFinished(pod)).map(({ name }) => name) ?? [];
    if (stages.length === 0 || (rabbit.drained && left.length === 0)) return false;
    const remedy = rabbit.drained ? `Wait for ${listed(left)} to go.` : "Drain it first.";
    return `The other NNF pods need the CSI driver to unmount their volumes. ${remedy}`;
  },
});

export const jobsWillStall = guard({
  code: "jobs-running",
  kind: "warning",
  reads: ["jobs"],
  check({ rabbit: { jobs }, request }) {
    if (!jobs || (request.action === "drain" && !request.force)) return false;
    return about(
      jobs.map(({ workflow, jobId }) => [workflow, jobId]),
      (ids) => `${plural(jobs.length, "active job")} will stall, unable to move data or tear down: ${ids}.`,
    );
  },
});

export const unknownJobsWillStall = guard({
  code: "jobs-unknown",
  kind: "warning",
  reads: ["jobs"],
  check: ({ rabbit, request }) =>
    rabbit.jobs === null && request.force && "Its jobs cannot be read. Any that run on it will stall.",
});

export const lateJobsWillStall = guard({
  code: "late-jobs",
  kind: "warning",
  reads: [],
  check: ({ request, policy }) =>
    request.force &&
    policy.settle > 0 &&
    "A forced drain does not wait for Flux to notice. A job that Flux places in the next few seconds will stall.",
});

export const persistentStorage = guard({
  code: "persistent-storage",
  kind: "warning",
  reads: ["standing"],
  check({ rabbit, request }) {
    const effect = request.action === "drain" ? "They will stall once it is drained." : "A power-off takes it down.";
    return about(
      persistentOn(rabbit).map(({ name, mgsFor }) => [
        name,
        mgsFor.length > 0 ? `${name} (the MGS of ${listed(mgsFor)})` : name,
      ]),
      (names) =>
        `It holds the persistent file system ${names}. Waiting does not free that, and new jobs can keep using it. ${effect}`,
    );
  },
});

export const evictsOtherPods = guard({
  code: "evicts-other-pods",
  kind: "warning",
  reads: ["pods"],
  check(situation) {
    const expected = (role: string) => role === "csi" && situation.request.action === "drain-csi";
    const pods = evictionsOf(situation).go.flatMap(({ pod }) => (isNnfWorker(pod) || expected(pod.role) ? [] : [pod]));
    // The subjects are the pods' owners, so that a pod which is recreated under a new name needs no new acceptance.
    const owners = unique(pods.map(({ namespace, name, owner }) => `${namespace}/${owner?.name ?? name}`));
    return about(
      owners.map((owner) => [owner, owner]),
      (list) => `It evicts more than NNF's own pods: ${list}.`,
    );
  },
});

export const evictsUnknownPods = guard({
  code: "pods-unknown",
  kind: "warning",
  reads: ["pods"],
  check: ({ rabbit, policy }) =>
    rabbit.pods === null &&
    policy.drainScope === "node" &&
    "Its pods cannot be read, so Warren cannot say which it evicts.",
});

export const cannotWaitForPods = guard({
  code: "pods-unknown",
  kind: "warning",
  reads: ["pods"],
  check: ({ rabbit }) => rabbit.pods === null && "Its pods cannot be read, so Warren waits for the Node alone.",
});

export const testingMode = guard({
  code: "testing-mode",
  kind: "warning",
  reads: [],
  check: ({ rabbit }) =>
    rabbit.storage.testing &&
    "Its Storage is in Testing mode, where NNF lets the status go to Disabled and nowhere else. Flux will not hear of a drain, or of its return.",
});

export const clearsFence = guard({
  code: "clears-fence",
  kind: "warning",
  reads: ["fenced"],
  check: ({ rabbit }, stages) =>
    rabbit.fenced &&
    will(stages, "enable") &&
    (rabbit.disabled || will(stages, "keep-disabled")) &&
    "It is fenced, and enabling it clears the fence whether or not it was rebooted. Reboot it first.",
});
