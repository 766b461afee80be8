// Which Nodes a DaemonSet is meant for, by Kubernetes' rules for node selectors and required node affinity.
import type { DaemonSetObject, NodeObject, NodeRequirement } from "@/lib/model/objects/objects";

const integer = (text = "") => (/^[+-]?\d+$/.test(text) ? Number(text) : NaN);

function meets({ operator, values = [] }: NodeRequirement, value: string | undefined): boolean {
  const listed = value !== undefined && values.includes(value);
  const outcomes: Record<string, boolean> = {
    In: listed,
    NotIn: !listed,
    Exists: value !== undefined,
    DoesNotExist: value === undefined,
    Gt: integer(value) > integer(values[0]),
    Lt: integer(value) < integer(values[0]),
  };
  return outcomes[operator] ?? false;
}

/** As in Kubernetes, any one affinity term will do, an empty term matches no Node, and `matchFields` tests the name. */
export function isMeantFor({ nodeSelector, affinity }: DaemonSetObject, node: NodeObject | null): boolean {
  if (!Object.entries(nodeSelector).every(([key, value]) => node?.labels[key] === value)) return false;
  return (
    affinity?.some(
      ({ matchExpressions = [], matchFields = [] }) =>
        matchExpressions.length + matchFields.length > 0 &&
        matchExpressions.every((wanted) => meets(wanted, node?.labels[wanted.key])) &&
        matchFields.every((wanted) => meets(wanted, node?.key)),
    ) ?? true
  );
}
