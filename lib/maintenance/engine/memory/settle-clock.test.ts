import { expect, test } from "vitest";
import { DISABLED, rabbit } from "@/lib/model/rabbits/builders.test-support";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { SettleClock } from "./settle-clock";

const out = rabbit(DISABLED);
const stillReady = { ...out, storage: { ...out.storage, status: "Ready" } };
const jobsUnknown = { ...out, jobs: null };

test.each<[string, Rabbit[], (number | null)[]]>([
  ["starts when the rabbit goes out", [rabbit(), out, out], [null, 1, 1]],
  ["starts again when the status follows", [stillReady, stillReady, out, out], [0, 0, 2, 2]],
  ["starts again after jobs could not be ruled out", [out, jobsUnknown, out], [0, null, 2]],
])("the settle time %s", (_, looks, since) => {
  const clock = new SettleClock();
  expect(looks.map((seen, now) => (clock.see(seen, now), clock.since))).toEqual(since);
});

test("it vouches only for the version of the Storage that the watch has reached", () => {
  const clock = new SettleClock();
  clock.see(out, 5);
  const ahead = { ...out, storage: { ...out.storage, resourceVersion: "3" } };
  expect([clock.sinceFor(out), clock.sinceFor(ahead)]).toEqual([5, null]);
});
