// Label and field selectors, for lists, watches and disruption budgets.
import { ApiError } from "@/lib/demo/api-error";
import type { KubeObject, Labels, LabelSelector } from "@/lib/demo/kinds";
import { isRecord } from "./merge-patch";

type Requirement = NonNullable<LabelSelector["matchExpressions"]>[number];
export type Filter = (object: KubeObject) => boolean;

const TERM =
  /^(?<absent>!)?(?<key>[\w./-]+)(?:\s*(?<sign>!=|==?)\s*(?<value>[\w.:-]*)|\s+(?<word>in|notin)\s*\((?<set>.*)\))?$/;
const COMMA_OUTSIDE_BRACKETS = /,(?![^(]*\))/;

function parse(selector: string | null): Requirement[] {
  if (!selector) return [];
  return selector.split(COMMA_OUTSIDE_BRACKETS).map((term) => {
    const { absent, key, sign, value, word, set } = TERM.exec(term.trim())?.groups ?? {};
    const values = (value ?? set)?.split(",").map((text) => text.trim());
    if (!key || (absent && values)) throw new ApiError(400, `unable to parse requirement: ${term}`);
    if (!values) return { key, operator: absent ? "DoesNotExist" : "Exists" };
    return { key, operator: sign === "!=" || word === "notin" ? "NotIn" : "In", values };
  });
}

function meets(value: string | undefined, { operator, values = [] }: Requirement) {
  if (operator === "Exists") return value !== undefined;
  if (operator === "DoesNotExist") return value === undefined;
  return (value !== undefined && values.includes(value)) === (operator === "In");
}

export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels = {}) {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every((requirement) => meets(labels[requirement.key], requirement))
  );
}

function fieldOf({ metadata, spec, involvedObject }: KubeObject, field: string) {
  if (field.startsWith("involvedObject.") && isRecord(involvedObject))
    return String(involvedObject[field.split(".")[1] ?? ""]);
  if (field === "metadata.name") return metadata.name;
  if (field === "metadata.namespace") return metadata.namespace ?? "";
  return isRecord(spec) && typeof spec.nodeName === "string" ? spec.nodeName : "";
}

const MORE_FIELDS: Record<string, string[]> = {
  pods: ["spec.nodeName"],
  events: ["involvedObject.kind", "involvedObject.name"],
};

export function filterOf(plural: string, namespace: string | undefined, query: URLSearchParams): Filter {
  const matchExpressions = parse(query.get("labelSelector"));
  const fields = parse(query.get("fieldSelector"));
  const selectable = ["metadata.name", "metadata.namespace", ...(MORE_FIELDS[plural] ?? [])];
  const unsupported = fields.find(({ key }) => !selectable.includes(key));
  if (unsupported) throw new ApiError(400, `field label not supported: ${unsupported.key}`);

  return (object) =>
    (!namespace || object.metadata.namespace === namespace) &&
    selects({ matchExpressions }, object.metadata.labels) &&
    fields.every((requirement) => meets(fieldOf(object, requirement.key), requirement));
}
