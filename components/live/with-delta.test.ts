import fc from "fast-check";
import { expect, test } from "vitest";
import type { FleetRow } from "@/lib/server/live/messages";
import { withDelta } from "./with-delta";

const IN_ORDER = ["elcap9", "rabbit1", "rabbit2", "rabbit10", "rabbit201", "rabbit1001"];

test("any run of deltas leaves each rabbit's newest row, once, in name order", () => {
  const delta = fc.record({ changed: fc.shuffledSubarray(IN_ORDER), removed: fc.subarray(IN_ORDER, { maxLength: 1 }) });
  fc.assert(
    fc.property(fc.array(delta), (deltas) => {
      const newest = new Map<string, FleetRow>();
      let rows: FleetRow[] = [];
      for (const [jobCount, { changed, removed }] of deltas.entries()) {
        const sent = changed.filter((name) => !removed.includes(name)).map((name) => ({ name, jobCount }) as FleetRow);
        for (const row of sent) newest.set(row.name, row);
        for (const name of removed) newest.delete(name);
        rows = withDelta(Object.freeze(rows) as FleetRow[], { rows: sent, removed });
        expect(rows).toEqual(IN_ORDER.flatMap((name) => newest.get(name) ?? []));
        expect(rows.every((row) => row === newest.get(row.name))).toBe(true);
      }
    }),
    { seed: 1 },
  );
});
