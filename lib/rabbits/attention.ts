// What is wrong with a rabbit, each with its remedy. Add a check by adding it to CHECKS.
import { listed, plural } from "@/lib/common/words";
import { isHalfDrained, type Known, STATUS_LAG, UNHEALTHY_STATUSES } from "./condition";
import { compressHostlist } from "./hostlist";
import { readyCondition } from "./objects";
import { isNodeDown, isOverdue, lingeringCause, terminatingPods } from "./pods";
import type { DrainPolicy, Rabbit } from "./rabbit";
import { taintsAgainstNnf } from "./software";
import { explainTaint, hasTaint, taintText, WAITING_TAINT } from "./taints";

export type Attention = { code: string; urgent: boolean; problem: string; remedy: string };
export type Context = { policy: DrainPolicy; known: Known; now: number };
type Check = (rabbit: Rabbit, context: Context) => Attention | false;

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

export const brokenDrives = ({ drives }: Rabbit["storage"]) =>
  drives.filter(({ status }) => !["Ready", "Starting"].includes(status));
export const brokenLinks = ({ computes }: Rabbit["storage"]) =>
  computes.filter(({ status }) => !["Ready", "Starting"].includes(status));

const CHECKS: Check[] = [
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
  ({ drained, jobs }) =>
    drained &&
    jobs !== null &&
    jobs.length > 0 && {
      code: "job-on-drained",
      urgent: true,
      problem: `Drained with ${plural(jobs.length, "active job")}`,
      remedy: "Disable it, then undrain it so that the jobs can finish.",
    },
  (rabbit) => {
    const taints = rabbit.storage.status === "Ready" ? taintsAgainstNnf(rabbit) : [];
    return (
      taints.length > 0 && {
        code: "nnf-kept-off",
        urgent: true,
        problem: `Reads Ready, but ${listed(taints.map((taint) => `${taintText(taint)} (owner: ${explainTaint(taint).owner})`))} keeps NNF's pods off`,
        remedy: "Disable it, then have the taint removed or tolerated by NNF's DaemonSets.",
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
      remedy: `Unless another Warren has it queued, run kubectl taint nodes ${name} ${WAITING_TAINT.key}-`,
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
      remedy: "Disable it, reboot it, then restore it.",
    },
  (rabbit) =>
    rabbit.node !== null &&
    isNodeDown(rabbit) &&
    !rabbit.disabled &&
    !rabbit.drained && {
      code: "offline",
      urgent: true,
      problem: "Offline, and nobody took it out",
      remedy: "Check its power and network. Disable it to record why.",
    },
  ({ storage, fenced }) =>
    !fenced &&
    UNHEALTHY_STATUSES.includes(storage.status) && {
      code: "unhealthy",
      urgent: true,
      problem: `NNF reports it as ${storage.status}`,
      remedy: "Check its drives and the nnf-node-manager log.",
    },
  ({ disabled, notes }) =>
    disabled &&
    notes.disable?.via === "Flux" && {
      code: "disabled-by-flux",
      urgent: false,
      problem: "Flux disabled it and will not enable it again",
      remedy: "Clean up the job's storage, then restore it.",
    },
  (rabbit, { now }) => {
    const overdue = terminatingPods(rabbit).filter((pod) => isOverdue(pod, now));
    const [first] = overdue;
    return (
      first !== undefined && {
        code: "lingering-pods",
        urgent: false,
        problem: `${plural(overdue.length, "pod")} stuck in Terminating`,
        remedy: isNodeDown(rabbit) ? "They go at power-on, or you can clear them." : lingeringCause(rabbit, first),
      }
    );
  },
  ({ storage }) => {
    const drives = brokenDrives(storage);
    return (
      drives.length > 0 && {
        code: "failed-drive",
        urgent: false,
        problem: listed(
          drives.map(({ slot, status }) => `Drive ${slot} is ${status}`),
          2,
        ),
        remedy: "Drain the rabbit, then check or replace the drive.",
      }
    );
  },
  (rabbit) => {
    const links = isNodeDown(rabbit) ? [] : brokenLinks(rabbit.storage);
    return (
      links.length > 0 && {
        code: "failed-link",
        urgent: false,
        problem: `No PCIe link to ${compressHostlist(links.map(({ name }) => name))}`,
        remedy: "Check the compute, then run flux resource undrain for it.",
      }
    );
  },
];

export const attentionFor = (rabbit: Rabbit, context: Context): Attention[] =>
  CHECKS.flatMap((check) => check(rabbit, context) || []);
