import type { Attention } from "@/lib/model/problems/attention-item";
import { idOf, type Problem } from "@/lib/model/problems/problem";

/** A problem as it is now, before the list adds what it remembers of it. */
export type Found = Omit<Problem, "since" | "raisedAt" | "ack"> & { parts: string[] };

/** The text reads "`subject` `problem`". */
type Elsewhere = Attention & { key: string; subject: string; path: string; began?: string };

export const foundElsewhere = ({
  key,
  code,
  urgent,
  subject,
  path,
  problem,
  remedy,
  parts = [],
  began,
}: Elsewhere): Found => ({
  id: idOf(key, code),
  code,
  urgent,
  rabbit: null,
  subject,
  path,
  text: `${subject} ${problem}`,
  remedy,
  began: began ?? null,
  parts,
});

export const foundOn = (
  rabbit: string,
  { code, urgent, problem, remedy, parts = [] }: Attention,
  began: string | null,
): Found => ({
  id: idOf(rabbit, code),
  code,
  urgent,
  rabbit,
  subject: null,
  path: `/rabbits/${rabbit}`,
  text: problem,
  remedy,
  began,
  parts,
});
