// What Warren keeps of each rabbit's Storage and Node as it last saw them. It compares the next sighting with this to
// find outside changes, including those that were made while it was not running.
import * as z from "zod";
import { taintSchema } from "@/lib/model/objects/object-schemas";
import type { Write } from "@/lib/model/objects/writes";
import type { OwnWrite } from "@/lib/model/outages/sighting";

/** By slot. The Storage blanks both fields while a drive is not Ready, so the last that were seen are kept. */
const driveFacts = z.record(z.string(), z.object({ serial: z.string().optional(), firmware: z.string().optional() }));

const storageFacts = z.object({
  disabled: z.boolean(),
  reason: z.string().nullable(),
  /** In words, such as "drive 3 Failed". */
  troubles: z.array(z.string()),
  /** The field manager that last wrote `spec.state`. */
  stateManager: z.string().nullable(),
  drives: driveFacts,
});

const nodeFacts = z.object({
  uid: z.string(),
  labels: z.record(z.string(), z.string()),
  taints: z.array(taintSchema.omit({ timeAdded: true })),
  cordoned: z.boolean(),
  ready: z.boolean(),
  deleted: z.boolean(),
  /** As it was the last time that the Node was Ready. */
  bootId: z.string().nullable(),
});

/** The reason annotations of a disable, or of a drain. Times are in milliseconds. */
const annotationFacts = z.object({
  digest: z.string(),
  date: z.number().nullable(),
  /** When the annotations changed, if the rabbit has not been disabled (or drained) since. */
  unusedSince: z.number().nullable(),
});

const write: z.ZodType<Write> = z.union([
  z.object({
    on: z.literal("storages"),
    annotations: z.record(z.string(), z.string().nullable()),
    state: z.enum(["Enabled", "Disabled"]).optional(),
  }),
  z.object({ on: z.literal("nodes"), taints: z.array(taintSchema) }),
  z.object({ on: z.literal("nodes"), unschedulable: z.boolean() }),
  z.object({
    on: z.literal("pods"),
    how: z.enum(["evict", "delete-pod"]),
    pod: z.object({ namespace: z.string(), name: z.string(), uid: z.string() }),
  }),
]);

const author: z.ZodType<OwnWrite> = z.object({
  by: z.string(),
  byRule: z.boolean(),
  reason: z.string().nullable(),
  entry: z.number().nullable(),
});

export const lastSeenSchema = z.object({
  storage: storageFacts.optional(),
  storageUid: z.string().optional(),
  node: nodeFacts.optional(),
  annotations: z.partialRecord(z.enum(["disable", "drain"]), annotationFacts).optional(),
  /** When each object was last seen to have changed. */
  changedAt: z.partialRecord(z.enum(["storages", "nodes"]), z.number()).optional(),
  /**
   * An unresolved write of Warren's. It is conditional on `version`, so if it is applied, it produces the object's very
   * next version. The first later sighting therefore shows whether it was, even after a crash or a lost reply.
   */
  own: z.object({ write, version: z.string(), author }).optional(),
  /** The Node's UID and boot id when the rabbit was drained or, failing that, disabled. */
  bootWhenOut: z.string().optional(),
});

export type LastSeen = z.infer<typeof lastSeenSchema>;
export type StorageFacts = z.infer<typeof storageFacts>;
export type NodeFacts = z.infer<typeof nodeFacts>;
export type DriveFacts = z.infer<typeof driveFacts>;
export type AnnotationFacts = z.infer<typeof annotationFacts>;
