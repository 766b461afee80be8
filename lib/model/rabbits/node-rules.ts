import { duration } from "@/lib/common/words";
import { type Condition, isBadCondition } from "@/lib/model/objects/objects";
import type { Rabbit } from "./rabbit";

/** A negated rule matches every status but its own. `lastsFor` is in milliseconds. */
export type Rule = { type: string; negated: boolean; status: string; lastsFor: number };

export const STATUSES = ["True", "False", "Unknown"] as const;

export const ruleText = ({ type, negated, status, lastsFor }: Rule) =>
  `${type}${negated ? "!" : ""}=${status}${lastsFor > 0 ? ` for ${duration(lastsFor)}` : ""}`;

export const matches = (rule: Rule, { type, status }: Pick<Condition, "type" | "status">) =>
  type.toLowerCase() === rule.type.toLowerCase() && (status === rule.status) !== rule.negated;

export function matchesHealthyNode(rule: Rule): boolean {
  const type = rule.type.toLowerCase() === "ready" ? "Ready" : rule.type;
  return ["True", "False"].some((status) => matches(rule, { type, status }) && !isBadCondition({ type, status }));
}

export const conditionMet = ({ node }: Rabbit, rule: Rule) => node?.conditions.find((held) => matches(rule, held));

/** A condition that cleared and came back has a new transition time, and is a new occurrence. */
export const stillApplies = ({ node }: Rabbit, { type, status, since }: Condition) =>
  node?.conditions.some(
    (held) => held.type === type && (held.status === status ? held.since === since : isBadCondition(held)),
  ) === true;
