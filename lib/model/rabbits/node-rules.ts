// Matches a rule, such as "Ready!=True for 5m", against the conditions of a rabbit's Node.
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

/** Whether the rule would match a Node that has nothing wrong with it, as "Ready=True" would. */
export function matchesHealthyNode(rule: Rule): boolean {
  const type = rule.type.toLowerCase() === "ready" ? "Ready" : rule.type;
  return ["True", "False"].some((status) => matches(rule, { type, status }) && !isBadCondition({ type, status }));
}

export const conditionMet = ({ node }: Rabbit, rule: Rule) =>
  node?.conditions.find((current) => matches(rule, current));

/**
 * Whether the occurrence of a condition that triggered a rule is still going on. It is not if the condition cleared and
 * came back, which shows as a new transition time. It is if it changed to another bad status, such as Ready going from
 * False to Unknown.
 */
export const stillApplies = ({ node }: Rabbit, { type, status, since }: Condition) =>
  node?.conditions.some(
    (current) =>
      current.type === type && (current.status === status ? current.since === since : isBadCondition(current)),
  ) === true;
