// Whether NNF runs on the rabbit, and what it says of it.
import { duration, listed } from "@/lib/common/words";
import type { Taint } from "@/lib/model/objects/objects";
import { isNodeDown } from "@/lib/model/pods/pods";
import { OUT_OF_SERVICE_KEY, SLURM_KEY, taintText } from "@/lib/model/pods/taints";
import { isOpenToFlux, isPowerOff, isWithheld, UNHEALTHY_STATUSES } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import {
  CRASHES_COUNT_FOR,
  crashingPods,
  daemonNameOf,
  isManagerRunning,
  isReporting,
  mayLack,
  missingDaemons,
  taintsAgainstNnf,
} from "@/lib/model/rabbits/software";
import { FAULT, type ChecksOf, type Present, type Remedy } from "@/lib/model/problems/check";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import type { Code } from "@/lib/model/problems/problem";
import { FENCED_REMEDY, withRemedy } from "@/lib/model/problems/remedies";

/** How long one of NNF's pods gets to come back, as after an upgrade, before its absence is a fault. */
const RESTART_TIME = 60_000;

const arePodsHidden = (rabbit: Rabbit) => rabbit.pods === null || rabbit.drained || isNodeDown(rabbit);
const isOpen = ({ problems }: RabbitFacts, wanted: Code) => problems.some(({ code }) => code === wanted);
const isOutOfServiceTaint = ({ key }: Taint) => key === OUT_OF_SERVICE_KEY;

/** Whether a restore or a roll is waiting for the rabbit to come up. Those have their own time limits for that. */
const isAwaited = ({ rabbit, known }: RabbitFacts) => isPowerOff(rabbit) && Boolean(known.restoring || known.rolling);

/**
 * NNF's pods that are in a crash loop. A new pod's restart count begins at 0, so while the rabbit has an open
 * "crash-loop" problem, one crash is enough.
 */
export const loopingPods = (facts: RabbitFacts) =>
  crashingPods(facts.rabbit, facts.now, isOpen(facts, "crash-loop") ? 1 : undefined);

const disableFirst = (rabbit: Rabbit) => (isOpenToFlux(rabbit) ? "Disable it, as Flux keeps sending it jobs. " : "");

/**
 * Adds to `words` a command that deletes the pod of one of `daemons` that is not ready. It never offers that for a
 * ready pod, as deleting nnf-dm-worker would end the copies that it is running.
 */
function restartAfter(words: string, rabbit: Rabbit, daemons: string[]): Remedy {
  const pods = arePodsHidden(rabbit) ? [] : (rabbit.pods ?? []);
  const pod = pods.find((one) => daemons.includes(daemonNameOf(one)) && !one.ready && !one.graceEnds);
  if (!pod) return words;
  return {
    words: `${words} To start the pod afresh, which erases its logs, run:`,
    command: `kubectl delete pod -n ${pod.namespace} ${pod.name}`,
  };
}

const liftOutOfService = (rabbit: Rabbit): Remedy => ({
  words: `${disableFirst(rabbit)}Only a person removes the out-of-service taint. Once the rabbit is up and well, run:`,
  command: `kubectl taint nodes ${rabbit.name} ${OUT_OF_SERVICE_KEY}-`,
});

/**
 * The taints that "nnf-kept-off" reports. The out-of-service taint is among them only if the rabbit read Ready when it
 * was found. Otherwise "out-of-service-taint" reports it. Whichever problem opened first keeps it.
 */
function taintsKeepingNnfOff(facts: RabbitFacts): Taint[] {
  const { rabbit, problems } = facts;
  const isReportedHere = (taint: Taint) =>
    problems.some(({ code, parts }) => code === "nnf-kept-off" && parts.includes(taintText(taint))) ||
    (rabbit.storage.status === "Ready" && !isOpen(facts, "out-of-service-taint"));
  return taintsAgainstNnf(rabbit).filter((taint) => !isOutOfServiceTaint(taint) || isReportedHere(taint));
}

/**
 * NNF's own status for the rabbit, preferring an unhealthy one. The Storage's status is no use while it shows a
 * disable, a fence, a power-off or a drain, but the NnfNode's still is.
 */
function ownStatusOf(rabbit: Rabbit): string | undefined {
  const { storage, fenced, nnfNode } = rabbit;
  const isCovered = fenced || ["Disabled", "Drained"].includes(storage.status) || isNodeDown(rabbit);
  const statuses = [nnfNode?.status, isCovered ? undefined : storage.status];
  return statuses.find((status) => UNHEALTHY_STATUSES.includes(status ?? "")) ?? statuses.find(Boolean);
}

export const SOFTWARE_CHECKS = {
  "nnf-kept-off": {
    ...FAULT,
    isCuredOnTheSpot: true,
    look(facts, open) {
      const { rabbit } = facts;
      const parts = taintsKeepingNnfOff(facts).map(taintText);
      if (parts.length > 0) return { text: "A taint keeps NNF's pods off", parts, harm: "stops-jobs" };
      const isStillThere = rabbit.taints.some((taint) => open?.parts.includes(taintText(taint)));
      return !rabbit.node || (isStillThere && rabbit.pods === null) ? "unseen" : "absent";
    },
    remedy({ rabbit }, { parts }) {
      const has = (key: string) => rabbit.taints.some((taint) => taint.key === key && parts.includes(taintText(taint)));
      const which = `It has the ${parts.length === 1 ? "taint" : "taints"} ${listed(parts)}.`;
      if (has(OUT_OF_SERVICE_KEY)) return withRemedy(which, liftOutOfService(rabbit));
      const lift = has(SLURM_KEY)
        ? "Slurm Bridge puts its taint back if it is removed, so add a toleration to NNF's DaemonSets."
        : "Remove the taint, or add a toleration to NNF's DaemonSets.";
      return `${which} ${disableFirst(rabbit)}${lift}`;
    },
    toDependents: () => "is tainted against NNF's pods",
  },
  "out-of-service-taint": {
    ...FAULT,
    isCuredOnTheSpot: true,
    look(facts) {
      if (!facts.rabbit.node) return "unseen";
      const taint = facts.rabbit.taints.find(isOutOfServiceTaint);
      if (!taint || taintsKeepingNnfOff(facts).includes(taint)) return "absent";
      const text = "The out-of-service taint keeps NNF's pods off";
      // A person puts it on a rabbit that is down, to clear its pods. It is in the way only once the rabbit is up.
      const isInTheWay = !isNodeDown(facts.rabbit) && taintsAgainstNnf(facts.rabbit).includes(taint);
      return { text, harm: isInTheWay ? "stops-jobs" : undefined };
    },
    remedy: ({ rabbit }) => liftOutOfService(rabbit),
    toDependents: () => "is tainted against NNF's pods",
  },
  "nnf-not-running": {
    ...FAULT,
    namesDaemons: true,
    isCuredOnTheSpot: true,
    look(facts, open) {
      const { rabbit, now, isAfterGap } = facts;
      if (arePodsHidden(rabbit)) return "unseen";
      const missing = missingDaemons(rabbit);
      if (missing.length === 0) return mayLack(rabbit, open?.parts ?? []) ? "unseen" : "absent";
      // Do not add a daemon that is missing because of a taint or a crash loop: those have their own problems.
      const crashing = crashingPods(rabbit, now).map(daemonNameOf);
      const unexplained = taintsAgainstNnf(rabbit).length > 0 ? [] : missing.filter((name) => !crashing.includes(name));
      const parts = missing.filter((name) => unexplained.includes(name) || open?.parts.includes(name));
      // Pods and Nodes come from separate watches, so an eviction can show before Warren's own drain that caused it.
      const isExpected = isAwaited(facts) || facts.known.lagsOwnWrite;
      if (parts.length === 0 || (!open && isExpected)) return "unseen";
      const text = `${listed(parts)} ${parts.length === 1 ? "is" : "are"} not running`;
      // A deleted pod leaves no timestamp. After a gap in watching it may have been gone for days, so do not wait any
      // longer.
      return { text, parts, harm: "stops-jobs", patience: isAfterGap && !isWithheld(rabbit) ? 0 : RESTART_TIME };
    },
    remedy: ({ rabbit }, { parts }) =>
      restartAfter(`${disableFirst(rabbit)}Its pods and Events say why.`, rabbit, parts),
    toDependents: ({ parts }) => `is without ${listed(parts)}`,
  },
  "crash-loop": {
    ...FAULT,
    isCuredOnTheSpot: true,
    namesDaemons: true,
    comesAndGoes: true,
    look(facts, open) {
      const { rabbit } = facts;
      if (arePodsHidden(rabbit)) return "unseen";
      const pods = loopingPods(facts);
      // The node manager reads ready as soon as it answers a ping, which a pod that is about to crash does too.
      const allRun = missingDaemons(rabbit).length === 0 && !mayLack(rabbit, open?.parts ?? []);
      if (pods.length === 0) return allRun && isReporting(rabbit) ? "absent" : "unseen";
      const parts = pods.map(daemonNameOf);
      const exit = pods[0]?.lastExit ? ` (${pods[0].lastExit})` : "";
      // Once it stops jobs, it stays so: the pod reads ready for a moment at each restart, which must not put the
      // rabbit in service and out again.
      const stops = open?.harm === "stops-jobs" || pods.some(({ ready }) => !ready);
      const text = `${listed(parts)} ${parts.length === 1 ? "keeps" : "keep"} crashing${exit}`;
      return { text, parts, harm: stops ? "stops-jobs" : "risks-jobs" };
    },
    remedy: ({ rabbit }, { parts }) =>
      restartAfter(
        `${disableFirst(rabbit)}The log of the pod's previous container says why. This clears ${duration(CRASHES_COUNT_FOR)} after the last crash.`,
        rabbit,
        parts,
      ),
    toDependents: ({ parts }) => `is without ${listed(parts)}, which keeps crashing`,
  },
  "reboot-required": {
    ...FAULT,
    // A restore is what lifts a fence, and has a warning of its own for that.
    guardsRestore: false,
    look({ rabbit }) {
      if (rabbit.fenced) return { text: "Fenced: a reboot is required", harm: "stops-jobs" };
      // NNF does not show a fence on a disabled Storage, so without the NnfNode there is no telling.
      return rabbit.disabled && !rabbit.nnfNode ? "unseen" : "absent";
    },
    remedy: () => FENCED_REMEDY,
    toDependents: () => "is fenced",
  },
  unhealthy: {
    ...FAULT,
    look(facts, open) {
      const { rabbit, comeUpWithin } = facts;
      const status = ownStatusOf(rabbit);
      const isOld = !isManagerRunning(rabbit);
      if (status === undefined) return "unseen";
      const present: Present = { text: `NNF reports it as ${status}`, parts: [status], harm: "stops-jobs", isOld };
      if (UNHEALTHY_STATUSES.includes(status)) return present;
      if (isOld) return "unseen";
      if (status === "Ready") return "absent";
      // Any other status, such as Starting, is a fault only if it lasts. Nor does it show that a problem which is open
      // for another status is mended.
      const isOpenForOtherStatus = open !== undefined && !open.parts.includes(status);
      return isOpenForOtherStatus || isAwaited(facts) ? "unseen" : { ...present, patience: comeUpWithin };
    },
    remedy: ({ rabbit }) =>
      `Check its drives and the nnf-node-manager log.${isWithheld(rabbit) ? "" : " Disable it meanwhile, or Flux will use it as soon as it reads Ready."}`,
    toDependents: ({ parts }) => `is reported as ${listed(parts)} by NNF`,
  },
} satisfies ChecksOf<"rabbit">;
