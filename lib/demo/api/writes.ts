// Creating and updating objects as the real API server does: defaults, preconditions, generations and subresources.
import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { ApiError } from "@/lib/demo/api-error";
import type { Plural } from "@/lib/demo/catalog";
import type { KubeObject, Metadata } from "@/lib/demo/kinds";
import { managedFields, type Writer } from "./managed-fields";
import { isRecord, mergePatch, type Fields } from "./merge-patch";
import type { Store } from "./store";
import type { Target } from "./target";

const WITHOUT_GENERATION: Plural[] = ["namespaces", "nodes", "events", "leases"];

const strings = z.record(z.string(), z.string());
const submission = z.looseObject({
  metadata: z
    .object({
      name: z.string(),
      generateName: z.string(),
      uid: z.string(),
      resourceVersion: z.string(),
      labels: strings,
      annotations: strings,
      finalizers: z.array(z.string()),
      ownerReferences: z.array(z.looseObject({ apiVersion: z.string(), kind: z.string(), name: z.string() })),
    })
    .partial(),
});
const podSpec = z.looseObject({ terminationGracePeriodSeconds: z.int().default(30) });

const isZero = (value: unknown) => !value || (typeof value === "object" && Object.keys(value).length === 0);
const omitEmpty = <T extends object>(fields: T) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => !isZero(value))) as Partial<T>;

/**
 * Parses a request's body. The real server drops empty and false fields of built-in types, and readers rely on that: a
 * Node never has `taints: []` or `unschedulable: false`.
 */
function decode(plural: Plural, body: Fields) {
  const { apiVersion: _version, kind: _kind, metadata, status, ...rest } = submission.parse(mergePatch({}, body));
  const content: Fields = rest;
  if (plural === "nodes") content.spec = isRecord(content.spec) ? omitEmpty(content.spec) : {};
  if (plural === "pods") content.spec = podSpec.parse(content.spec);
  return { metadata: omitEmpty(metadata), status, content };
}

const assemble = (metadata: Metadata, content: Fields, status: unknown): KubeObject =>
  status === undefined ? { metadata, ...content } : { metadata, ...content, status };

function owned(before: KubeObject | undefined, after: KubeObject, writer: Writer): KubeObject {
  return { ...after, metadata: { ...after.metadata, managedFields: managedFields(before, after, writer) } };
}

export function checkPreconditions({ metadata }: KubeObject, expected: Pick<Metadata, "uid" | "resourceVersion">) {
  for (const field of ["uid", "resourceVersion"] as const) {
    if (expected[field] && expected[field] !== metadata[field]) {
      throw new ApiError(409, `Operation cannot be fulfilled on "${metadata.name}": its ${field} has changed`);
    }
  }
}

export function create(store: Store, { plural, resource, namespace }: Target, body: Fields, writer: Writer) {
  const { metadata: given, status, content } = decode(plural, body);
  const name = given.name ?? (given.generateName && given.generateName + randomBytes(3).toString("hex").slice(1));
  if (!name) throw new ApiError(422, "metadata.name: name or generateName is required", "Invalid");
  if (namespace) store.get("namespaces", { name: namespace });
  if (store.has(plural, { namespace, name })) {
    throw new ApiError(409, `${plural} "${name}" already exists`, "AlreadyExists");
  }

  const generation = WITHOUT_GENERATION.includes(plural) ? undefined : 1;
  const assigned = omitEmpty({ namespace, generation, uid: randomUUID(), creationTimestamp: writer.time });
  // A kubelet registers its Node with a status. Other kinds must go through the subresource.
  const keepsStatus = !resource.statusSubresource || plural === "nodes";
  const initialStatus = plural === "pods" ? { phase: "Pending" } : undefined;
  const object = assemble({ ...given, ...assigned, name }, content, keepsStatus ? status : initialStatus);
  return store.put(plural, owned(undefined, object, writer));
}

export function update(store: Store, target: Target, before: KubeObject, body: Fields, writer: Writer) {
  const { plural, resource, subresource } = target;
  const given = decode(plural, body);
  const { metadata: old, status: oldStatus, ...oldContent } = before;
  if (given.metadata.name !== old.name) throw new ApiError(400, "the name of the object does not match the URL");
  checkPreconditions(before, given.metadata);

  const { labels, annotations, finalizers, ownerReferences } = given.metadata;
  const {
    labels: _labels,
    annotations: _annotations,
    finalizers: _finalizers,
    ownerReferences: _owners,
    ...fixed
  } = old;
  const metadata = { ...fixed, ...omitEmpty({ labels, annotations, finalizers, ownerReferences }) };
  const status = resource.statusSubresource ? oldStatus : given.status;
  if (metadata.generation && !isDeepStrictEqual([given.content, status], [oldContent, oldStatus]))
    metadata.generation++;

  const after = subresource ? assemble(old, oldContent, given.status) : assemble(metadata, given.content, status);
  if (isDeepStrictEqual(before, after)) return before;
  // An object that is being deleted goes once its last finalizer is removed.
  const released = old.deletionGracePeriodSeconds === 0 && !after.metadata.finalizers;
  return released ? store.remove(plural, after) : store.put(plural, owned(before, after, writer));
}
