type Storage = { capacity: number | null; allocated: number | null; inService: boolean };

/**
 * Bytes, summed over the rabbits in service. `known` counts the rabbits in the sums, and `unknown` those with no
 * figures.
 */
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
