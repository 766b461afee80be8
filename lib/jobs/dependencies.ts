import type { ClusterCache } from "@/lib/cluster/cache";
import { groupBy, present } from "@/lib/common/collections";
import { troubleFrom } from "@/lib/model/problems/dependents";
import type { ProblemStore } from "@/lib/store/problem-store";
import { nameOrCount } from "./causes";

export type Sources = { cache: ClusterCache; problems: Pick<ProblemStore, "ofRabbit"> };

const inPlural = (words: string) => words.replace(/^is /, "are ").replace(/^has /, "have ");

/** "rabbit1 is offline. rabbit2 and rabbit3 are drained." With no Workflow, it is for a file system. */
export function troublesAmong({ cache, problems }: Sources, names: string[], workflow?: string): string[] {
  const byWords = groupBy(names, (name) => troubleFrom(cache.rabbit(name), problems.ofRabbit(name), workflow));
  return present(
    [...byWords].map(
      ([words, same]) => words && `${nameOrCount(same, "rabbit")} ${same.length === 1 ? words : inPlural(words)}.`,
    ),
  );
}
