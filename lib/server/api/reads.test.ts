// A route's handler, called with no HTTP server, on a cluster in memory.
import { expect, test } from "vitest";
import { openDesk, person } from "@/lib/server/start-up/desk.test-support";
import { ENDPOINTS } from "./endpoints";

const call = { caller: person("viewer"), headers: new Headers() };

test.each([
  [{}, []],
  [{ unreadable: ["pods"] }, null],
])("with %j, the Terminating pods are %j", async (scene, pods) => {
  expect(ENDPOINTS.pods.run(await openDesk({}, scene), {}, call)).toEqual({ stale: false, pods });
});

test("a compute's name is refused with its rabbit's", async () => {
  const desk = await openDesk();
  expect(() => ENDPOINTS.rabbit.run(desk, { name: "rabbit1-compute" }, call)).toThrow("a compute of rabbit1");
});
