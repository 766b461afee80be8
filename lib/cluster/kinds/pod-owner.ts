// Finds the workload whose template a pod comes from. Warren does not read ReplicaSets or Jobs, so it infers their
// Deployment or CronJob from their names.
import type { PodObject } from "@/lib/model/objects/objects";
import type { Metadata } from "./raw";

/**
 * How far a pod's creation may be from the minute in its Job's name. It allows for a late start and long retries. Eight
 * digits that mean something else, such as a date, come out years away.
 */
const LATEST_START = 30 * 24 * 60 * 60_000;

export function ownerOf({ ownerReferences = [], labels, creationTimestamp }: Metadata): PodObject["owner"] {
  const owner = ownerReferences.find(({ controller }) => controller) ?? ownerReferences[0];
  if (!owner) return null;
  const { kind, name } = owner;
  const [, parent = name, suffix = ""] = /^(.+)-([^-]+)$/.exec(name) ?? [];
  // A Deployment names each ReplicaSet after the hash of its template, and labels the pods with it.
  if (kind === "ReplicaSet" && suffix === labels?.["pod-template-hash"]) return { kind: "Deployment", name: parent };
  // A CronJob names each Job after the minute since 1970 for which it was scheduled.
  const scheduled = /^\d{8}$/.test(suffix) ? Number(suffix) * 60_000 : NaN;
  if (kind === "Job" && Math.abs(Date.parse(creationTimestamp) - scheduled) < LATEST_START) {
    return { kind: "CronJob", name: parent };
  }
  return { kind, name };
}
