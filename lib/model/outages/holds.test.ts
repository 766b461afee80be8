import { expect, test } from "vitest";
import { DRAINED, NOW, rabbit } from "@/lib/model/rabbits/builders.test-support";
import { personsHold } from "./holds";
import type { Cause } from "./outage";

test.each([
  [1, 2, "alice"],
  [2, 1, "bob"],
])("of a disable and a drain in the same second, the one that is first on record holds it", (first, second, by) => {
  const cause = (kind: string, who: string, entry: number) =>
    ({ kind, by: who, via: "Warren", origin: "person", beganAt: NOW, entry, reasons: [] }) as unknown as Cause;
  const causes = [cause("disabled", "alice", first), cause("drained", "bob", second)];
  expect(personsHold(rabbit({ ...DRAINED, storage: { disabled: true } }), { causes })?.by).toBe(by);
});
