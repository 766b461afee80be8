// A rabbit's row as the API and the stream send it.
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { Problem } from "@/lib/model/problems/problem";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { toRow } from "@/lib/model/rabbits/views";
import { type RowStepNeeds, stepsOn } from "./row-steps";

const attentionOf = ({ code, urgent, text, remedy, ack }: Problem) => ({
  code,
  urgent,
  problem: text,
  remedy,
  known: ack !== null,
});

/** Adds `attention`, a shorter form of the row's problems. Warren's own pages do not use it, but scripts rely on it. */
export const withAttention = <Row extends { problems: Problem[] }>(row: Row) => ({
  ...row,
  attention: row.problems.map(attentionOf),
});

export const toFleetRow = (needs: RowStepNeeds & { memories: Memories }, rabbit: Rabbit) =>
  withAttention({
    ...toRow(rabbit, needs.memories.contextOf(rabbit.name)),
    step: stepsOn(needs, rabbit.name)[0] ?? null,
  });
