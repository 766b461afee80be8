// What can stand in an action's way. A guard sees only the parts of the rabbit that it declares, and exactly those are
// read fresh before a write. An action's descriptor lists its guards.
import { present, unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { holdOf } from "@/lib/model/outages/holds";
import { type ReasonKind, toSecond } from "@/lib/model/outages/reason-annotations";
import { isNodeDown, isNodeSilent, isOverdue, lingeringCause, terminatingPods } from "@/lib/model/pods/pods";
import { type Part, persistentOn } from "@/lib/model/rabbits/rabbit";
import { isFinished, isNnfWorker } from "@/lib/model/rabbits/software";
import { outagesOf } from "@/lib/maintenance/actions/changes";
import { evictionsOf } from "./evictions";
import { blocker, type Finding, type FindingCode, info, warning } from "./findings";
import { type Situation, type Stage, will } from "@/lib/maintenance/actions/situation";
import { holdsEndedBy } from "@/lib/maintenance/actions/stages";

/**
 * The first three are blockers, by what becomes of a step that is under way. The others are asked only where there is
 * something to write, and stop such a step with a question.
 */
const KINDS = { fails: blocker, cancels: blocker, waits: blocker, warning, shown: info };

/** Each subject with its name as people know it, and the sentence that holds the list of those names. */
type About = { names: Map<string, string>; sentence: (list: string) => string };

/** It names every subject, as each must be accepted. Those that have turned up since the last look come first. */
function wordsFor({ names, sentence }: About, code: FindingCode, seen: Finding[] = []): string {
  const known = new Set(seen.flatMap((found) => (found.code === code && found.subjects) || []));
  const fresh = [...names].flatMap(([subject, name]) => (known.has(subject) ? [] : name));
  const old = [...names].flatMap(([subject, name]) => (known.has(subject) ? name : []));
  return sentence(listed([...fresh.map((name) => (old.length > 0 ? `${name} (new)` : name)), ...old], Infinity));
}

type Definition<Reads extends Part> = {
  code: FindingCode;
  kind: keyof typeof KINDS;
  reads: Reads[];
  check(situation: Situation<Reads>, stages: Stage[]): string | About | false;
};

export type Guard = Pick<Definition<Part>, "kind" | "reads"> & {
  find(situation: Situation, stages: Stage[]): Finding | null;
};

function guard<Reads extends Part = never>(definition: Definition<Reads>): Guard {
  const { code, kind, reads } = definition;
  return {
    kind,
    reads,
    find(situation, stages) {
      const found = (stages.length > 0 || KINDS[kind] === blocker) && definition.check(situation, stages);
      if (!found) return null;
      if (typeof found === "string") return KINDS[kind](code, found);
      return KINDS[kind](code, wordsFor(found, code, situation.seen), [...found.names.keys()]);
    },
  };
}

const about = (named: (readonly [subject: string, name: string])[], sentence: About["sentence"]) =>
  named.length > 0 && { names: new Map(named), sentence };

/** The words on the Storage, which a write erases whether or not they are about this outage. */
function quotedReasons(situation: Situation<never>, kinds: (ReasonKind | false)[]) {
  return present(kinds).flatMap((kind) => {
    const reason = situation.rabbit.reasonAnnotations[kind]?.reason;
    const isOlder = reason === holdOf(kind, situation.rabbit, situation)?.olderReason;
    return reason ? [[reason, `"${reason}"${isOlder ? " (perhaps from an earlier outage)" : ""}`] as const] : [];
  });
}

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

function firstToClear({ rabbit, now }: Situation<"pods">) {
  const terminating = terminatingPods(rabbit);
  return terminating.find((pod) => isOverdue(pod, now)) ?? terminating[0];
}

export const nodeAlive = guard({
  code: "node-alive",
  kind: "fails",
  reads: ["pods"],
  check(situation) {
    const [{ rabbit }, pod] = [situation, firstToClear(situation)];
    if (!pod || isNodeSilent(rabbit)) return false;
    return `Its ${isNodeDown(rabbit) ? "node is on" : "node is Ready"}, so ${pod.name} may still be running. ${lingeringCause(rabbit, pod)}`;
  },
});

export const onlyFinalizers = guard({
  code: "finalizer",
  kind: "fails",
  reads: ["pods"],
  check(situation, stages) {
    const [{ rabbit, now }, pod] = [situation, firstToClear(situation)];
    if (!pod || stages.length > 0 || !isNodeSilent(rabbit) || !isOverdue(pod, now)) return false;
    return `${pod.name} cannot go. ${lingeringCause(rabbit, pod)} Warren never removes finalizers.`;
  },
});

export const inGracePeriod = guard({
  code: "grace-period",
  kind: "fails",
  reads: ["pods"],
  check(situation) {
    const [{ rabbit, now }, pod] = [situation, firstToClear(situation)];
    return (
      pod !== undefined && isNodeSilent(rabbit) && !isOverdue(pod, now) && `${pod.name} is still in its grace period.`
    );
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
    // By owner, so that a restarted pod is not a new warning.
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

function replacing(situation: Situation<never>, kinds: (ReasonKind | false)[]) {
  const stampOf = (kind: ReasonKind) => situation.rabbit.reasonAnnotations[kind]?.stamp;
  const isAnothers = (kind: ReasonKind) => {
    const stamp = stampOf(kind);
    return (stamp?.rewordedBy ?? stamp?.by) !== situation.request.actor || stamp?.restoring;
  };
  const reasons = quotedReasons(situation, present(kinds).filter(isAnothers));
  // A restore carries a drain's reason on, and its stamp does not say whose that was.
  const isCarriedOn = present(kinds).some((kind) => stampOf(kind)?.restoring);
  const which = isCarriedOn ? "an earlier reason" : "a reason that someone else left";
  return about(reasons, (list) => `This replaces ${which}: ${list}.`);
}

export const replacesReason = guard({
  code: "replaces-reason",
  kind: "warning",
  reads: [],
  check: (situation, stages) =>
    replacing(situation, [
      will(stages, "disable") && !situation.rabbit.disabled && "disable",
      will(stages, "note-drain") && "drain",
    ]),
});

export const renewsReason = guard({
  code: "replaces-reason",
  kind: "warning",
  reads: [],
  check: (situation, stages) =>
    replacing(situation, [will(stages, "disable") && situation.rabbit.disabled && "disable"]),
});

export const clearsReason = guard({
  code: "clears-reason",
  kind: "shown",
  reads: [],
  check(situation, stages) {
    if (situation.request.ownOnly) return false;
    const reasons = quotedReasons(situation, [
      will(stages, "enable") && "disable",
      will(stages, "clear-drain-note") && "drain",
    ]);
    return about(reasons, (list) => `This clears the reason ${list}. The audit record keeps it.`);
  },
});

/** With no reason to tell one outage from the next, it goes by when each began. */
export const endsUnexplainedOutage = guard({
  code: "ends-outage",
  kind: "shown",
  reads: [],
  check(situation, stages) {
    const unexplained = holdsEndedBy(situation, stages).filter(({ reason }) => reason === null);
    // A field's own time also shows an outage that ended and began again unseen. The step's writes move the taints'.
    const times = unexplained.flatMap(({ note, since }) => [
      since,
      ...present([
        (note === "disable" || situation.made.length === 0) && situation.rabbit.reasonAnnotations[note]?.since,
      ]),
    ]);
    return about(
      times.map((time) => [time ? toSecond(new Date(time)) : "unknown", ""]),
      () => "It was taken out with no reason given, and this puts it back.",
    );
  },
});

export const inService = guard({
  code: "in-service",
  kind: "fails",
  reads: [],
  check: ({ rabbit }) =>
    outagesOf(rabbit).length === 0 && "It is neither disabled nor drained, so it has no reason to change.",
});

export const changesReason = guard({
  code: "replaces-reason",
  kind: "shown",
  reads: [],
  check(situation) {
    const reasons = situation.request.ownOnly ? [] : quotedReasons(situation, outagesOf(situation.rabbit));
    return about(reasons, (list) => `This replaces the reason ${list}. The audit record keeps it.`);
  },
});
