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
import { FAULT, type ChecksOf, type Present, type Remedy } from "./check";
import type { RabbitFacts } from "./facts";
import type { Code } from "./problem";
import { FENCED_REMEDY, withRemedy } from "./remedies";

/** How long one of NNF's pods gets to come back, as after an upgrade, before its absence is a fault. */
const RESTART_TIME = 60_000;

const arePodsHidden = (rabbit: Rabbit) => rabbit.pods === null || rabbit.drained || isNodeDown(rabbit);
const isOpen = ({ problems }: RabbitFacts, wanted: Code) => problems.some(({ code }) => code === wanted);
const isOutOfServiceTaint = ({ key }: Taint) => key === OUT_OF_SERVICE_KEY;

/** A restore or a roll has a time limit of its own for a rabbit to come up. */
const isAwaited = ({ rabbit, known }: RabbitFacts) => isPowerOff(rabbit) && Boolean(known.restoring || known.rolling);

/** A new pod begins its count again, so once the rabbit is known to have a loop, one crash is enough. */
export const loopingPods = (facts: RabbitFacts) =>
  crashingPods(facts.rabbit, facts.now, isOpen(facts, "crash-loop") ? 1 : undefined);

const disableFirst = (rabbit: Rabbit) => (isOpenToFlux(rabbit) ? "Disable it, as Flux keeps sending it jobs. " : "");

/** A pod that reads ready is left alone, as a data mover's copies would end with it. */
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

/** The out-of-service taint has a code of its own where the rabbit did not read Ready, and keeps the code that it got. */
function taintsKeepingNnfOff(facts: RabbitFacts): Taint[] {
  const { rabbit, problems } = facts;
  const isTakenIn = (taint: Taint) =>
    problems.some(({ code, parts }) => code === "nnf-kept-off" && parts.includes(taintText(taint))) ||
    (rabbit.storage.status === "Ready" && !isOpen(facts, "out-of-service-taint"));
  return taintsAgainstNnf(rabbit).filter((taint) => !isOutOfServiceTaint(taint) || isTakenIn(taint));
}

/** The Storage shows a disable, a fence, a power-off or a drain in place of NNF's own status, which the NnfNode keeps. */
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
      // A taint and a crash loop each have a problem that names the cause.
      const crashing = crashingPods(rabbit, now).map(daemonNameOf);
      const unexplained = taintsAgainstNnf(rabbit).length > 0 ? [] : missing.filter((name) => !crashing.includes(name));
      const parts = missing.filter((name) => unexplained.includes(name) || open?.parts.includes(name));
      // Pods and Nodes have a watch each, so an eviction can show before the drain that it belongs to.
      if (parts.length === 0 || (!open && (isAwaited(facts) || facts.known.lagsOwnWrite))) return "unseen";
      const text = `${listed(parts)} ${parts.length === 1 ? "is" : "are"} not running`;
      // A deleted pod leaves no time behind, so one that is gone when Warren looks again may have been gone for days.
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
      // A pod reads ready for the moment of each try, which must not put the rabbit in service and out again.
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
      // The Storage of a disabled rabbit does not take a fence over from the NnfNode.
      return rabbit.disabled && !rabbit.nnfNode ? "unseen" : "absent";
    },
    remedy: () => FENCED_REMEDY,
    toDependents: () => "is fenced",
  },
  unhealthy: {
    ...FAULT,
    look(facts, open) {
      const { rabbit, comeUpWithin } = facts;
      const [status, isOld] = [ownStatusOf(rabbit), !isManagerRunning(rabbit)];
      if (status === undefined) return "unseen";
      const present: Present = { text: `NNF reports it as ${status}`, parts: [status], harm: "stops-jobs", isOld };
      if (UNHEALTHY_STATUSES.includes(status)) return present;
      if (isOld || (status !== "Ready" && (open?.parts.includes(status) === false || isAwaited(facts))))
        return "unseen";
      // Any other status, such as Starting, is a fault only if it lasts.
      return status === "Ready" ? "absent" : { ...present, patience: comeUpWithin };
    },
    remedy: ({ rabbit }) =>
      `Check its drives and the nnf-node-manager log.${isWithheld(rabbit) ? "" : " Disable it meanwhile, or Flux will use it as soon as it reads Ready."}`,
    toDependents: ({ parts }) => `is reported as ${listed(parts)} by NNF`,
  },
} satisfies ChecksOf<"rabbit">;
