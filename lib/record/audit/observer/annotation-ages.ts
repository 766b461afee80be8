// How long a Storage's reason annotations have been there. They outlast their outage, so only Warren's memory of the
// last sighting can tell a reason that is left over from one that was given for the change at hand.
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
  return { digest, date, unusedSince: was && digest && !isBackdated && !isSet ? now : null };
}

/** `earliest` is the first time at which the change at hand may have been made. */
export function annotationAge(was: AnnotationFacts | undefined, now: AnnotationFacts, earliest: number): AnnotationAge {
  if (!was) return "unknown";
  if (was.digest !== now.digest) return "new";
  return was.unusedSince !== null && earliest - was.unusedSince < ONE_ACT ? "unused" : "old";
}
