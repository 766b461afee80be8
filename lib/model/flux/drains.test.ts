import fc from "fast-check";
import { expect, test } from "vitest";
import { drainOf, FAILED_UNMOUNT, LOST_LINK, MAINTENANCE } from "./drains";
import type { FluxView } from "./flux-view";
import { packIds, unpackIds } from "./id-list";

test.each([
  [[LOST_LINK], {}, "over"],
  [[MAINTENANCE, LOST_LINK], {}, "over"],
  [[LOST_LINK], { link: "Offline" }, "not yet over"],
  [[MAINTENANCE], { isMaintained: true }, "not yet over"],
  [[LOST_LINK], { isGivenUp: true }, "not yet over"],
  [[LOST_LINK, FAILED_UNMOUNT], {}, "failed unmount"],
  [["bad memory", FAILED_UNMOUNT], {}, "failed unmount"],
  [[MAINTENANCE, "bad memory"], {}, "another's"],
  [[LOST_LINK, ""], {}, "another's"],
  [[LOST_LINK], { hasDrainLog: false }, "may be over"],
  [[LOST_LINK], { hasDrainLog: false, isGivenUp: true }, "may be a failed unmount"],
])("a compute that was drained for %j, with %j", (all, more, expected) => {
  const { link = "Ready", isMaintained = false, isGivenUp = false, hasDrainLog = true } = more;
  const known = { scheduler: "drained", draining: false, reason: all[0], reasons: hasDrainLog ? all : null };
  const flux = { computes: new Map([["node1", known]]), hasDrainLog } as FluxView;
  const givenUp = new Set(isGivenUp ? ["node1"] : []);
  expect(drainOf({ flux, givenUp }, { name: "node1", status: link }, isMaintained)).toBe(expected);
});

test("any ids come out of a list as they went in", () => {
  const ids = fc.uniqueArray(fc.bigInt(0n, 2n ** 64n - 1n), { minLength: 1 });
  fc.assert(
    fc.property(ids, (given) => {
      expect(unpackIds(packIds(given).split(" ")).sort()).toEqual(given.map(String).sort());
    }),
    { seed: 1 },
  );
});
