// What is wrong with a rabbit, each with its remedy. Add a check by adding it to CHECKS.
import { listed, plural } from "@/lib/common/words";
import {
  type Context,
  isHalfDrained,
  isOpenToFlux,
  lostDaemons,
  STATUS_LAG,
  UNHEALTHY_STATUSES,
} from "@/lib/model/rabbits/condition";
import { hasFluxReason } from "@/lib/model/outages/notes";
import type { Attention } from "./attention-item";
import type { Check } from "./check";
import { HARDWARE_CHECKS } from "./hardware-attention";
import { type PodObject, readyCondition } from "@/lib/model/objects/objects";
import { isClearable, isNodeDown, isOverdue, lingeringCause, terminatingPods } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { DISABLED_BY_FLUX_REMEDY, FENCED_REMEDY, jobOnDrainedRemedy, OFFLINE_REMEDY } from "./remedies";
import { crashingPods, daemonNameOf, taintsAgainstNnf } from "@/lib/model/rabbits/software";
import { hasTaint, OUT_OF_SERVICE_KEY, SLURM_KEY, taintText, WAITING_TAINT } from "@/lib/model/pods/taints";

export function statusDueAt({ storage, node }: Rabbit): number {
  const times = [storage.stateWriter?.time, node?.taintsWriter?.time, node && readyCondition(node)?.since];
  return Math.max(0, ...times.map((time) => (time ? Date.parse(time) : 0))) + STATUS_LAG;
}

/** What the status contradicts, by NNF's own order: disabled, fenced, offline, drained. */
function contradiction(rabbit: Rabbit): string | null {
  const { status } = rabbit.storage;
  if (rabbit.disabled) return status === "Disabled" ? null : "disabled";
  if (status === "Disabled") return "enabled";
  if (!rabbit.node || rabbit.fenced) return null;
  if (isNodeDown(rabbit)) return status === "Ready" ? "offline" : null;
  if (rabbit.drained) return status === "Ready" ? "drained" : null;
  return status === "Drained" ? "not drained" : null;
}

function lostItsDrain({ node, drained, notes: { drain } }: Rabbit): boolean {
  if (!node || drained || !drain?.since) return false;
  return drain.stamp?.nodeUid ? drain.stamp.nodeUid !== node.uid : Date.parse(node.created) > Date.parse(drain.since);
}

const taintsKeepingNnfOff = (rabbit: Rabbit) => (rabbit.storage.status === "Ready" ? taintsAgainstNnf(rabbit) : []);
const disableFirst = ({ disabled }: Rabbit) => (disabled ? "" : "Disable it, as Flux keeps sending it jobs. ");
const liftOutOfService = ({ name }: Rabbit) =>
  `Only a person removes the out-of-service taint. Once the rabbit is up and well, run: kubectl taint nodes ${name} ${OUT_OF_SERVICE_KEY}-`;

function lingeringRemedy(rabbit: Rabbit, overdue: PodObject[]): string {
  const clearable = overdue.filter((pod) => isClearable(rabbit, pod)).length;
  const held = overdue.find((pod) => !isClearable(rabbit, pod));
  const harmless = rabbit.node ? "will go at power-on, or you can clear" : "can be cleared";
  if (!held) {
    const [they, them] = clearable === 1 ? ["It", "it"] : ["They", "them"];
    return `${they} ${harmless}${rabbit.node ? ` ${them}` : ""}.`;
  }
  const cause = lingeringCause(rabbit, held);
  if (overdue.length === 1) return cause;
  return `${clearable > 0 ? `You can clear ${clearable} of them, but not` : "One is"} ${held.name}. ${cause}`;
}

const CHECKS: Check[] = [
  ({ nodeKnown, node, storage, disabled, drained }) =>
    nodeKnown &&
    !node &&
    storage.status !== "Ready" &&
    !disabled &&
    !drained && {
      code: "no-node",
      urgent: true,
      problem: "It has no Node, and nobody took it out",
      remedy: OFFLINE_REMEDY,
    },
  ({ nodeKnown, node, storage, disabled }) =>
    nodeKnown &&
    !node &&
    storage.status === "Ready" &&
    !disabled && {
      code: "ready-without-node",
      urgent: true,
      problem: "Reads Ready but has no Node, so Flux keeps sending it jobs",
      remedy: "Disable it until the Node registers again.",
    },
  ({ drained, disabled, jobs }) =>
    drained &&
    jobs !== null &&
    jobs.length > 0 && {
      code: "job-on-drained",
      urgent: true,
      problem: `Drained with ${plural(jobs.length, "active job")}`,
      remedy: jobOnDrainedRemedy({ disabled }),
      parts: jobs.map(({ workflow }) => workflow),
    },
  (rabbit) => {
    const taints = taintsKeepingNnfOff(rabbit);
    const has = (wanted: string) => taints.some(({ key }) => key === wanted);
    const lift = has(SLURM_KEY)
      ? "Slurm Bridge puts its taint back if it is removed, so add a toleration to NNF's DaemonSets."
      : "Remove the taint, or add a toleration to NNF's DaemonSets.";
    return (
      taints.length > 0 && {
        code: "nnf-kept-off",
        urgent: true,
        problem: `Reads Ready, but the taint ${listed(taints.map(taintText))} keeps NNF's pods off`,
        parts: taints.map(taintText),
        remedy: disableFirst(rabbit) + (has(OUT_OF_SERVICE_KEY) ? liftOutOfService(rabbit) : lift),
      }
    );
  },
  (rabbit) =>
    rabbit.taints.some((taint) => taint.key === OUT_OF_SERVICE_KEY && !taintsKeepingNnfOff(rabbit).includes(taint)) && {
      code: "out-of-service-taint",
      urgent: false,
      problem: `It has the taint ${OUT_OF_SERVICE_KEY}, which keeps NNF's pods off`,
      remedy: liftOutOfService(rabbit),
    },
  (rabbit, context) => {
    const crashing = crashingPods(rabbit, context.now).map(daemonNameOf);
    const gone = rabbit.drained || taintsKeepingNnfOff(rabbit).length > 0 ? [] : lostDaemons(rabbit, context);
    const lost = gone.filter((name) => !crashing.includes(name));
    return (
      lost.length > 0 && {
        code: "nnf-not-running",
        urgent: true,
        problem: `Reads Ready, but ${listed(lost)} ${lost.length === 1 ? "is" : "are"} not running`,
        remedy: `${disableFirst(rabbit)}Its pods and Events say why.`,
        parts: lost,
      }
    );
  },
  (rabbit, { now }) => {
    const pods = isNodeDown(rabbit) ? [] : crashingPods(rabbit, now);
    const names = pods.map(daemonNameOf);
    return (
      pods.length > 0 && {
        code: "crash-loop",
        urgent: isOpenToFlux(rabbit),
        problem: `${listed(names)} ${names.length === 1 ? "keeps" : "keep"} crashing${pods[0]?.lastExit ? ` (${pods[0].lastExit})` : ""}`,
        remedy: `${isOpenToFlux(rabbit) ? disableFirst(rabbit) : ""}The log of the pod's previous container says why.`,
        parts: names,
      }
    );
  },
  (rabbit, { policy, known }) =>
    rabbit.jobs?.length === 0 &&
    isHalfDrained(rabbit, policy, known) && {
      code: "half-drained",
      urgent: false,
      problem: "Half drained: it is out of service, but NNF's pods are still on it",
      remedy: "Drain it to finish, or restore it to undo.",
    },
  ({ name, taints }, { known }) =>
    hasTaint(taints, WAITING_TAINT) &&
    !known.inHand && {
      code: "waiting-taint-left",
      urgent: false,
      problem: "It is marked as waiting for its turn, but no operation here is waiting",
      remedy: `Unless another Warren has it queued, run: kubectl taint nodes ${name} ${WAITING_TAINT.key}-`,
    },
  (rabbit) =>
    lostItsDrain(rabbit) && {
      code: "lost-drain",
      urgent: !rabbit.disabled,
      problem: "Its Node registered again and lost its drain",
      remedy: "Drain it again, or restore it if the work is done.",
    },
  (rabbit, { now }) => {
    const intent = now >= statusDueAt(rabbit) && contradiction(rabbit);
    return (
      Boolean(intent) && {
        code: "status-lags",
        urgent: rabbit.storage.status === "Ready",
        problem: `It is ${intent}, but Flux still sees ${rabbit.storage.status}`,
        remedy: rabbit.storage.testing
          ? "Set its Storage's spec.mode to Live."
          : "Check the nnf-sos controller and the rabbit's NnfNode.",
      }
    );
  },
  ({ fenced }) =>
    fenced && {
      code: "reboot-required",
      urgent: true,
      problem: "Fenced: a reboot is required",
      remedy: FENCED_REMEDY,
    },
  (rabbit) =>
    rabbit.node !== null &&
    isNodeDown(rabbit) &&
    !rabbit.disabled &&
    !rabbit.drained && {
      code: "offline",
      urgent: true,
      problem: "Offline, and nobody took it out",
      remedy: OFFLINE_REMEDY,
    },
  ({ storage, fenced }) =>
    !fenced &&
    UNHEALTHY_STATUSES.includes(storage.status) && {
      code: "unhealthy",
      urgent: true,
      problem: `NNF reports it as ${storage.status}`,
      remedy: "Check its drives and the nnf-node-manager log.",
      parts: [storage.status],
    },
  ({ storage }) =>
    hasFluxReason(storage) && {
      code: "disabled-by-flux",
      urgent: false,
      problem: "Flux disabled it and will not enable it again",
      remedy: DISABLED_BY_FLUX_REMEDY,
    },
  (rabbit, { now }) => {
    const overdue = terminatingPods(rabbit).filter((pod) => isOverdue(pod, now));
    return (
      overdue.length > 0 && {
        code: "lingering-pods",
        urgent: false,
        problem: `${plural(overdue.length, "pod")} stuck in Terminating`,
        remedy: lingeringRemedy(rabbit, overdue),
        parts: overdue.map(({ name }) => name),
      }
    );
  },
  ...HARDWARE_CHECKS,
];

const MISSING: Attention = {
  code: "storage-missing",
  urgent: true,
  problem: "Its Storage is missing, so Flux hears nothing more of it",
  remedy:
    "Check the nnf-sos controller, which makes one for each rabbit. If it has left the fleet, take it out of the SystemConfiguration and delete its Node.",
};

export const attentionFor = (rabbit: Rabbit, context: Context): Attention[] =>
  rabbit.missing
    ? [MISSING]
    : [...CHECKS.flatMap((check) => check(rabbit, context) || []), ...(context.jobNotes?.attention ?? [])];
