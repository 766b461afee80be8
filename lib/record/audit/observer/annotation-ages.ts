// Tracks how long a Storage's reason annotations have been there. They can outlast their outage, as a plain `kubectl
// patch` does not remove them. Only a comparison with the last sighting tells such a leftover reason from one that was
// given for the current change.
import { createHash } from "node:crypto";
import type { StorageObject } from "@/lib/model/objects/objects";
import {
  REASON_KEYS,
  type ReasonKind,
  ONE_ACT,
  zonelessDate,
  ZONES_APART,
} from "@/lib/model/outages/reason-annotations";
import type { AnnotationAge } from "@/lib/model/outages/sighting";
import type { AnnotationFacts } from "@/lib/store/last-seen";

/** What to remember of the annotations of one kind. `isSet` says that the rabbit is disabled (or drained) now. */
export function annotationFacts(
  storage: StorageObject,
  kind: ReasonKind,
  was: AnnotationFacts | undefined,
  { isSet, now }: { isSet: boolean; now: number },
): AnnotationFacts {
  const texts = Object.values(REASON_KEYS[kind]).map((key) => storage.annotations[key]);
  const digest = texts.some(Boolean) ? createHash("sha1").update(texts.join("\n")).digest("base64") : "";
  if (digest === was?.digest) return isSet ? { ...was, unusedSince: null } : was;
  const date = zonelessDate(storage, kind) || null;
  const isBackdated = date !== null && date !== was?.date && now - date > ZONES_APART;
  // A reason can be written just before the change that it is for.
  const mayPrecedeChange = was !== undefined && digest !== "" && !isBackdated && !isSet;
  return { digest, date, unusedSince: mayPrecedeChange ? now : null };
}

/** `earliest` is the earliest time at which the change that is being recorded may have been made. */
export function annotationAge(was: AnnotationFacts | undefined, now: AnnotationFacts, earliest: number): AnnotationAge {
  if (!was) return "unknown";
  if (was.digest !== now.digest) return "new";
  return was.unusedSince !== null && earliest - was.unusedSince < ONE_ACT ? "unused" : "old";
}
