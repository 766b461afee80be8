// Turns the lists of stuck jobs and of leftover storage around, to say what each rabbit has to do with them.
import { dequal } from "dequal";
import { groupBy, unique } from "@/lib/common/collections";
import type { JobInsight, Leftover } from "@/lib/model/jobs/jobs";
import type { JobFacts } from "./job-facts";
import { type Learned, rabbitsToBlame } from "./stuck/stuck";

/** By rabbit. One that holds up no job and has no leftover storage is not in it. */
export type RabbitInsights = Map<string, Pick<JobInsight, "heldUp" | "leftovers">>;

export function insightsByRabbit(
  stuck: { facts: JobFacts; learned: Learned }[],
  leftovers: Leftover[],
): RabbitInsights {
  const blames = stuck.flatMap(({ facts, learned }) =>
    rabbitsToBlame(facts, learned).map((rabbit) => ({ rabbit, jobId: facts.workflow.jobId })),
  );
  const blamesOn = groupBy(blames, ({ rabbit }) => rabbit);
  const leftoversOn = groupBy(leftovers, ({ rabbit }) => rabbit);
  return new Map(
    unique([...blamesOn.keys(), ...leftoversOn.keys()]).map((rabbit) => {
      const heldUp = unique(blamesOn.get(rabbit)?.map(({ jobId }) => jobId) ?? []);
      return [rabbit, { heldUp, leftovers: leftoversOn.get(rabbit) ?? [] }];
    }),
  );
}

export const rabbitsThatDiffer = (before: RabbitInsights, after: RabbitInsights) =>
  unique([...before.keys(), ...after.keys()]).filter((rabbit) => !dequal(before.get(rabbit), after.get(rabbit)));
