import type { ClusterCache } from "@/lib/cluster/cache";
import { groupBy, present, unique } from "@/lib/common/collections";
import { CHECKS } from "@/lib/model/problems/checks";
import { problemsFor, troubleFrom } from "@/lib/model/problems/dependents";
import type { Problem } from "@/lib/model/problems/problem";
import { DAEMON_NAMES } from "@/lib/model/rabbits/software";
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

/** The data mover and the CSI driver serve a rabbit's copies, and the node manager all else. */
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

/** The same as sentences, where a planned drain or power-off counts too. */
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
