import { duration } from "@/lib/common/words";
import type { Condition } from "@/lib/model/objects/objects";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";

/** `holdFor` is in milliseconds. */
export type Rule = { type: string; status: string; holdFor: number };

export const ruleText = ({ type, status, holdFor }: Rule) =>
  `${type}=${status}${holdFor > 0 ? ` for ${duration(holdFor)}` : ""}`;

export function conditionMet({ node }: Rabbit, { type, status }: Pick<Rule, "type" | "status">): Condition | undefined {
  return node?.conditions.find((held) => held.type.toLowerCase() === type.toLowerCase() && held.status === status);
}

/** A condition that cleared and came back has a new transition time, and is a new occurrence. */
export const stillHolds = (rabbit: Rabbit, occurrence: Condition) =>
  conditionMet(rabbit, occurrence)?.since === occurrence.since;
