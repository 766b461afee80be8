import type { FleetRow } from "@/lib/live/messages";

type Storage = Pick<FleetRow, "capacity" | "allocated" | "inService">;

/** From 0 to 1, or null where it is not known. */
export const shareUsed = ({ capacity, allocated }: Storage) =>
  capacity && allocated !== null ? Math.min(1, allocated / capacity) : null;

/** Only an empty rabbit reads 0%, and only a full one 100%. */
export const percent = (share: number) =>
  `${share === 0 || share === 1 ? share * 100 : Math.min(99, Math.max(1, Math.round(share * 100)))}%`;

/** In bytes, over the rabbits in service. `known` counts those whose figures are in the sums, and `unknown` the rest. */
export type StorageSum = Record<"total" | "used" | "known" | "unknown", number>;

export function sumStorage(rows: Storage[]): StorageSum {
  const sum = { total: 0, used: 0, known: 0, unknown: 0 };
  for (const { capacity, allocated } of rows.filter(({ inService }) => inService)) {
    if (capacity === null || allocated === null) sum.unknown++;
    else {
      sum.known++;
      sum.total += capacity;
      sum.used += allocated;
    }
  }
  return sum;
}
