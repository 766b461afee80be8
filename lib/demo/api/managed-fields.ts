// Keeps `metadata.managedFields`, from which Warren learns which tool last changed a field, and when.
import { isDeepStrictEqual } from "node:util";
import type { KubeObject, ManagedFieldsEntry } from "@/lib/demo/kinds";
import { isRecord, mergePatch, type Fields } from "./merge-patch";

export type Writer = Pick<ManagedFieldsEntry, "manager" | "apiVersion" | "time" | "subresource">;

const isEmpty = (fields: Fields) => Object.keys(fields).length === 0;

function ownable({ apiVersion: _version, kind: _kind, metadata, ...content }: KubeObject): Fields {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  return { ...content, metadata: { labels, annotations, finalizers, ownerReferences } };
}

/** The fields that `after` adds or changes, as a FieldsV1 tree, whose keys are names with "f:" in front. */
function changedFields(before: unknown, after: Fields): Fields {
  const changed: Fields = {};
  for (const [name, value] of Object.entries(after)) {
    const old = isRecord(before) ? before[name] : undefined;
    if (value === undefined || isDeepStrictEqual(old, value)) continue;
    const inner = isRecord(value) ? changedFields(old, value) : undefined;
    if (!inner || !isEmpty(inner)) changed[`f:${name}`] = inner ?? {};
  }
  return changed;
}

/** The part of the FieldsV1 tree `owned` whose values are the same before and after. */
function untouchedFields(owned: Fields, before: Fields, after: Fields): Fields {
  const untouched: Fields = {};
  for (const [field, children] of Object.entries(owned)) {
    const [old, value] = [before[field.slice(2)], after[field.slice(2)]];
    if (isDeepStrictEqual(old, value)) untouched[field] = children;
    else if (isRecord(children) && isRecord(old) && isRecord(value)) {
      const inner = untouchedFields(children, old, value);
      if (!isEmpty(inner)) untouched[field] = inner;
    }
  }
  return untouched;
}

/** A writer takes over each field that it changes, and a removed field has no owner. A list counts as one field. */
export function managedFields(before: KubeObject | undefined, after: KubeObject, writer: Writer): ManagedFieldsEntry[] {
  const [old, current] = [before ? ownable(before) : {}, ownable(after)];
  const entries = (before?.metadata.managedFields ?? [])
    .map((entry) => ({ ...entry, fieldsV1: untouchedFields(entry.fieldsV1, old, current) }))
    .filter((entry) => !isEmpty(entry.fieldsV1));
  const changed = changedFields(old, current);
  if (isEmpty(changed)) return entries;

  const own = entries.find((entry) => entry.manager === writer.manager && entry.subresource === writer.subresource);
  const fieldsV1 = mergePatch(own?.fieldsV1, changed);
  return [
    ...entries.filter((entry) => entry !== own),
    { ...writer, operation: "Update", fieldsType: "FieldsV1", fieldsV1 },
  ];
}
