// A compact encoding of many job ids: sorted, and each written in base 58 as its difference from the one before. Flux's
// ids grow with time, so the differences are short.
import { fromBase58, toBase58 } from "@/lib/model/jobs/job-ids";

export const ID_LIST = /^[1-9A-HJ-NP-Za-km-z ]+$/;

export const packIds = (ids: bigint[]) =>
  ids
    .toSorted((a, b) => (a < b ? -1 : 1))
    .map((id, at, all) => toBase58(id - (all[at - 1] ?? 0n)))
    .join(" ");

/** `steps` is the result of `packIds`, split at its spaces. Returns the ids in decimal. */
export function unpackIds(steps: string[]): string[] {
  let id = 0n;
  return steps.map((step) => String((id += fromBase58(step))));
}
