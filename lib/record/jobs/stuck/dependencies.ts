// A job or a file system has no faults of its own to list. Its trouble is read from the problems of its rabbits.
import type { ClusterCache } from "@/lib/cluster/cache";
import { groupBy, present, unique } from "@/lib/common/collections";
import { isDegraded } from "@/lib/model/objects/job-objects";
import { CHECKS } from "@/lib/model/problems/checks";
import { problemsFor, troubleFrom } from "@/lib/model/problems/dependents";
import type { Problem } from "@/lib/model/problems/problem";
import { CONTROLLER_DOWN } from "@/lib/model/problems/remedies";
import { DAEMON_NAMES } from "@/lib/model/rabbits/software";
import type { JobFacts } from "@/lib/record/jobs/job-facts";
import type { ProblemStore } from "@/lib/store/problem-store";
import { nameOrCount } from "./causes";
import type { Holders } from "./stuck";

export type DependencyNeeds = { cache: ClusterCache; problems: Pick<ProblemStore, "ofRabbit"> };

const inPlural = (words: string) => words.replace(/^is /, "are ").replace(/^has /, "have ");

const sentencesOf = (names: string[], wordsFor: (rabbit: string) => string | null | undefined) =>
  present(
    [...groupBy(names, wordsFor)].map(
      ([words, same]) => words && `${nameOrCount(same, "rabbit")} ${same.length === 1 ? words : inPlural(words)}.`,
    ),
  );

/** "rabbit1 is offline. rabbit2 and rabbit3 are drained." With no Workflow, it is for a file system. */
export const troublesAmong = ({ cache, problems }: DependencyNeeds, names: string[], workflow?: string) =>
  sentencesOf(names, (name) => troubleFrom(cache.rabbit(name), problems.ofRabbit(name), workflow));

/** What is wrong with anything that the job depends on, whether or not the job is stuck. Null if nothing is. */
export function warningFor(needs: DependencyNeeds, { workflow, rabbits }: JobFacts): string | null {
  const { index } = needs.cache;
  if (workflow.state === "Teardown" && workflow.ready) return null;
  const used = index.tables.persistentstorageinstances.tagged(workflow.key);
  const degraded = used.filter(isDegraded).map(({ name }) => `${name} has a degraded RAID.`);
  const troubles = troublesAmong(needs, rabbits, workflow.name);
  return present([index.downController && CONTROLLER_DOWN, ...troubles, ...degraded]).join(" ") || null;
}

/**
 * Whether a rabbit's problem can explain why the rabbit holds a job up. A stopped daemon counts only for its own work:
 * the data mover and the CSI driver serve copies, and the node manager everything else.
 */
function canHold({ code, harm, urgent, parts }: Problem, isCopying: boolean): boolean {
  const { cutsOff, namesDaemons } = CHECKS[code];
  if (cutsOff || (harm === null && !urgent)) return false;
  return !namesDaemons || parts.some((daemon) => (daemon === DAEMON_NAMES["node-manager"]) !== isCopying);
}

/** The problems that say why these nodes do not answer: a rabbit's own, and those that cut a compute off. */
export function faultsBehind({ cache, problems }: DependencyNeeds, holders: Holders, workflow: string): Problem[] {
  const { rabbits, computes, copying = [] } = holders;
  const faultsOn = (name: string) => problemsFor(problems.ofRabbit(name), workflow);
  const own = rabbits.flatMap((name) => faultsOn(name).filter((fault) => canHold(fault, copying.includes(name))));
  const cutting = [...groupBy(computes, (name) => cache.index.rabbitOf(name))].flatMap(([rabbit, its]) =>
    (rabbit ? faultsOn(rabbit) : []).filter((fault) =>
      CHECKS[fault.code].cutsOff?.(fault).some((name) => its.includes(name)),
    ),
  );
  return [...own, ...cutting];
}

/**
 * `faultsBehind` as sentences. These also name a planned drain or power-off, which is no problem but stops a job too.
 */
export function troublesBehind(needs: DependencyNeeds, holders: Holders, workflow: string): string[] {
  const faults = groupBy(faultsBehind(needs, holders, workflow), ({ rabbit }) => rabbit ?? "");
  return sentencesOf(unique([...holders.rabbits, ...faults.keys()]), (name) =>
    troubleFrom(needs.cache.rabbit(name), faults.get(name) ?? [], workflow),
  );
}

/** Those of these rabbits' computes that a fault cuts off from their storage. */
export const cutOffAmong = ({ problems }: Pick<DependencyNeeds, "problems">, rabbits: string[]) =>
  unique(
    rabbits.flatMap((name) => problems.ofRabbit(name)).flatMap((fault) => CHECKS[fault.code].cutsOff?.(fault) ?? []),
  );
