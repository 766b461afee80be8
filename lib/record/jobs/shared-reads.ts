// Lists a job's objects by label. Callers that want the same list within a few seconds share one request, so many
// people viewing a job cost the API server no more than one does.
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { failedWith, NotInstalled, withRetries } from "@/lib/cluster/errors";
import {
  JOB_PARTS,
  type JobPartReader,
  type PartKind,
  type Parts,
  WORKFLOW_LABEL,
} from "@/lib/cluster/kinds/job-parts";
import { DWS } from "@/lib/cluster/kinds/raw";
import { type Clock, expiringAfter } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { nameIn } from "@/lib/model/objects/objects";

/** The objects, or else a sentence on why they could not be listed. */
export type PartList<K extends PartKind> = { parts: Parts[K][]; fault?: never } | { parts?: never; fault: string };

const SHARED_FOR = 3000;

export const selectorOf = ({ key, name }: WorkflowObject) =>
  `${WORKFLOW_LABEL}=${name},${DWS}/workflow.namespace=${key.slice(0, key.indexOf("/"))}`;

/** A persistent file system's parts keep the labels of the job that made it, so only their owner finds them. */
export const selectorOfFileSystem = (key: string) => `${DWS}/owner.name=${nameIn(key)}`;

export class SharedReads {
  readonly #recent: LRUCache<string, PartList<PartKind>, { kind: PartKind; selector: string }>;

  /** A list by label makes the API server go through every object of the kind, so few may run at once. */
  constructor(reader: JobPartReader, clock: Clock, atOnce: number) {
    const limit = pLimit(atOnce);
    async function list(kind: PartKind, selector: string): Promise<PartList<PartKind>> {
      try {
        return { parts: await limit(() => withRetries(clock, () => reader.listParts(kind, selector))) };
      } catch (error) {
        // Without its CRD, no such object can exist.
        if (error instanceof NotInstalled) return { parts: [] };
        const resource = `${kind}.${JOB_PARTS[kind].group}`;
        if (failedWith(error, 403)) return { fault: `Warren lacks the right to list ${resource} in all namespaces.` };
        return { fault: `Warren could not list ${resource}: ${messageOf(error)}.` };
      }
    }
    this.#recent = new LRUCache({
      max: 32,
      ...expiringAfter(SHARED_FOR, clock),
      // A list that is evicted from this cache while it is under way must still answer those who wait for it.
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context }) => list(context.kind, context.selector),
    });
  }

  /** A reply is never shared with a caller that gives another `version`. */
  list<K extends PartKind>(kind: K, selector: string, version = ""): Promise<PartList<K>> {
    const context = { kind, selector };
    return this.#recent.forceFetch(`${kind} ${selector} ${version}`, { context }) as Promise<PartList<K>>;
  }
}
