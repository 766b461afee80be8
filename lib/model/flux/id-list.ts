// Many job ids in little room. Flux's ids grow with time, so in order each is a small step from the one before.
import { fromBase58, toBase58 } from "@/lib/model/jobs/job-ids";

export const ID_LIST = /^[1-9A-HJ-NP-Za-km-z ]+$/;

export const packIds = (ids: bigint[]) =>
  ids
    .toSorted((a, b) => (a < b ? -1 : 1))
    .map((id, at, all) => toBase58(id - (all[at - 1] ?? 0n)))
    .join(" ");

/** In decimal. */
export function unpackIds(steps: string[]): string[] {
  let id = 0n;
  return steps.map((step) => String((id += fromBase58(step))));
}
