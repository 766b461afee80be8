import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { request } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { callByName } from "@/lib/server/api/dispatch";
import { failureText } from "@/components/forms/box-labels";
import { runClient } from "@/lib/client/client";
import { routes } from "./routes";
import { ENDPOINTS } from "@/lib/server/api/endpoints";
import { openApiDocument } from "@/lib/server/api/openapi";

const feed = Object.assign(new EventEmitter(), { snapshotJson: () => "{}" });
// The other parts are missing, so a request that reached its handler would get a 500.
const parts = {
  access: { admitAgent: async () => ({}), admit: async () => ({ name: "someone" }) },
  log: { error() {} },
  feed,
} as never;

const serve = routes(parts, null);
const server = createServer((...exchange) => void serve(...exchange))
  .listen(0, "127.0.0.1")
  .unref();
await once(server, "listening");
const { port } = server.address();

async function faultOf(method: string, path: string, body?: object) {
  const response = await request(`http://127.0.0.1:${port}/api/v1${path}`, {
    method,
    body: body && JSON.stringify(body),
  });
  const { error } = await response.body.json();
  expect([response.statusCode, error.code], `${method} ${path}`).toEqual([400, "bad-request"]);
  return error.message;
}

describe.each(Object.entries(ENDPOINTS))("%s", (name, { route, input }) => {
  const [method = "", template = ""] = route.split(" ");
  const path = template.replaceAll(/\{\w+\}/g, "one");
  const send = (field: string, value: string) =>
    method === "GET"
      ? faultOf(method, `${path}?${field}=${encodeURIComponent(value)}`)
      : faultOf(method, path, { [field]: value });

  test("refuses what is unknown, empty, misplaced or at odds with its path", async () => {
    expect(await send("surplus", "1")).toContain('"surplus" is unknown');
    expect(await callByName(parts, name as never, new Headers(), { surplus: 1 })).toMatchObject({
      error: { code: "bad-request", message: expect.stringContaining('"surplus" is unknown') },
    });
    for (const field of Object.keys(input.shape)) {
      if (template.includes(`{${field}}`)) expect(await send(field, "another")).toContain("given twice");
      else
        for (const empty of ["", " \n", "\u200b"]) expect(await send(field, empty)).toContain(`${field}: has an empty`);
    }
    const misplaced = method === "GET" ? faultOf(method, path, { dryRun: true }) : faultOf(method, `${path}?dryRun=1`);
    expect(await misplaced).toMatch(/this route takes no (body|query)/);
  });
});

test.each([
  ["not_before", "notBefore"],
  ["froce", "force"],
  ["target", "targets"],
  ["DUE-BY", "dueBy"],
])("%s is nearest to %s", async (given, nearest) => {
  expect(await faultOf("POST", "/plans", { action: "drain", targets: "rabbit1", [given]: "1" })).toBe(
    `"${given}" is unknown here, and the nearest known name is ${nearest}.`,
  );
});

test("a parameter that is given twice must agree with itself", async () => {
  expect(await faultOf("GET", "/drives?rabbit=rabbit1&rabbit=rabbit2")).toContain('"rabbit" is given twice');
  expect(await faultOf("GET", "/drives?sort=up&sort=up")).toMatch(/^sort: needs one of rabbit, wear/);
});

test("no list that names nothing stands for everything", async () => {
  for (const targets of [null, ",", []])
    expect(await faultOf("POST", "/operations/one/cancel", { targets })).toMatch(/^targets: /);
  expect(await faultOf("GET", "/drives?firmware=,")).toMatch(/^firmware: /);
});

test("the OpenAPI document says the same", () => {
  expect(openApiDocument().paths["/plans"]?.post?.requestBody?.content["application/json"].schema).toMatchObject({
    additionalProperties: false,
    properties: { targets: { minLength: 1 }, notBefore: { minLength: 1 } },
  });
});

test("an open stream keeps nothing of the messages that it has sent, and leaves the feed when it closes", async () => {
  setFlagsFromString("--expose-gc");
  const { body } = await request(`http://127.0.0.1:${port}/api/v1/stream`);
  body.on("error", () => {}).resume();
  const heapAfterMessages = async () => {
    for (let count = 0; count < 20_000; count++) {
      feed.emit("message", "{}");
      if (count % 50 === 0) await new Promise(setImmediate);
    }
    return (runInNewContext("gc")(), process.memoryUsage().heapUsed);
  };
  const before = await heapAfterMessages();
  expect((await heapAfterMessages()) - before).toBeLessThan(1e6);
  body.destroy();
  await vi.waitFor(() => expect(feed.listenerCount("message")).toBe(0));
});

test.each([
  ["preview", { action: "roll", targets: "r1", healthyFor: "5" }, "“Must stay well for” is not a duration with a unit"],
  ["preview", { action: "roll", targets: "r1", atOnce: 0 }, "“At once” needs at least 1."],
  ["preview", { action: "roll", targets: "r1", firstWave: 1.5 }, "“First wave” needs a whole number."],
  ["preview", { action: "roll", targets: "r1", window: "x".repeat(201) }, "“Window” needs at most 200 characters."],
  ["preview", { action: "roll" }, "“Rabbits” is missing."],
  ["drives", { minWear: "much" }, "“Worn at least” needs a whole number."],
  ["audit", { happenedSince: "yesterday" }, "“From” needs an ISO date"],
  ["audit", { person: " " }, "“Person” has an empty value."],
  ["audit", { limit: 5000 }, "A value needs at most 1,000."],
] as const)("a page words the refusal of %s %j by its box", async (name, given, words) => {
  expect(failureText(await callByName(parts, name, new Headers(), given))).toContain(words);
});

test.each([
  [["drives", "--min-wear", "much"], "--min-wear needs a whole number."],
  [["audit", "--since", "yesterday"], "--since needs an ISO date"],
  [["audit", "--search", "x".repeat(501)], "--search is longer than 500 characters."],
  [["roll", "r1", "--work-ends", "soon"], "--work-ends needs one of report, reboot."],
  [["drain", "r1", "--due-by", "noon"], "--due-by needs a date and time with a zone"],
])("the client words the refusal of %j by its flag", async (argv, words) => {
  const said = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => said.mockRestore());
  expect(await runClient([...argv, "--server", `http://127.0.0.1:${port}`])).toBe(2);
  expect(said.mock.calls.join("")).toContain(`warren: ${words}`);
});
