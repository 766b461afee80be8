// Deleting and evicting as the real API server does it, with grace periods, finalizers and disruption budgets.
import * as z from "zod";
import { ApiError } from "@/lib/demo/api-error";
import type { Plural } from "@/lib/demo/catalog";
import { hasFinished, type Identity, type Pod } from "@/lib/demo/kinds";
import { timestamp } from "@/lib/demo/timestamps";
import { selects } from "./selectors";
import type { Store } from "./store";
import { checkPreconditions } from "./writes";

export const deleteOptions = z.object({
  gracePeriodSeconds: z.coerce.number().int().nonnegative().optional(),
  preconditions: z.object({ uid: z.string().optional(), resourceVersion: z.string().optional() }).default({}),
});
type DeleteOptions = z.infer<typeof deleteOptions>;

function graceOf(pod: Pod, { gracePeriodSeconds }: DeleteOptions) {
  if (!pod.spec.nodeName || hasFinished(pod)) return 0;
  return gracePeriodSeconds ?? pod.spec.terminationGracePeriodSeconds ?? 0;
}

export function remove(store: Store, plural: Plural, identity: Identity, options: DeleteOptions, now: Date) {
  const object = store.get(plural, identity);
  checkPreconditions(object, options.preconditions);
  const grace = plural === "pods" ? graceOf(store.get(plural, identity), options) : 0;
  const { finalizers, deletionTimestamp, deletionGracePeriodSeconds: earlierGrace = 0 } = object.metadata;
  if (grace === 0 && !finalizers) return store.remove(plural, object);

  // A second deletion can only shorten the grace period, which still counts from the first.
  if (deletionTimestamp && grace >= earlierGrace) return object;
  const start = deletionTimestamp ? Date.parse(deletionTimestamp) - earlierGrace * 1000 : now.getTime();
  const end = timestamp(new Date(start + grace * 1000));
  const metadata = { ...object.metadata, deletionTimestamp: end, deletionGracePeriodSeconds: grace };
  return store.put(plural, { ...object, metadata });
}

export function evict(store: Store, identity: Identity, options: DeleteOptions, now: Date) {
  const pod = store.get("pods", identity);
  const disrupts = pod.status?.phase === "Running" && !pod.metadata.deletionTimestamp;
  const budget = store
    .list("poddisruptionbudgets")
    .filter(({ metadata }) => disrupts && metadata.namespace === identity.namespace)
    .find(({ spec }) => spec?.selector && selects(spec.selector, pod.metadata.labels));

  const allowed = budget?.status?.disruptionsAllowed ?? 0;
  if (budget && allowed === 0) {
    const causes = [
      { reason: "DisruptionBudget", message: `The disruption budget ${budget.metadata.name} allows none` },
    ];
    const message = "Cannot evict pod as it would violate the pod's disruption budget.";
    throw new ApiError(429, message, "TooManyRequests", { causes });
  }
  remove(store, "pods", identity, options, now);
  if (budget) {
    store.put("poddisruptionbudgets", { ...budget, status: { ...budget.status, disruptionsAllowed: allowed - 1 } });
  }
  return { kind: "Status", apiVersion: "v1", metadata: {}, status: "Success", code: 201 };
}
