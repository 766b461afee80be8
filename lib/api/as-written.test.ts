import { describe, expect, test } from "vitest";
import { callByName, callByRoute } from "./dispatch";
import { ENDPOINTS } from "./endpoints";
import { openApiDocument } from "./openapi";

// There are no services, so a request that reached its handler would get a 500.
const parts = { access: { admit: () => ({ name: "someone" }) }, services: { log: { error() {} } } } as never;

async function faultOf(method: string, path: string, body?: object) {
  const stream = body ? Response.json(body).body : null;
  const request = { method, url: `http://warren/api/v1${path}`, headers: new Headers(), body: stream };
  const response = await callByRoute(parts, request);
  const { error } = await response.json();
  expect([response.status, error.code], `${method} ${path}`).toEqual([400, "bad-request"]);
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
    expect(await misplaced).toContain('"dryRun" is in the');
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
  expect(await faultOf("GET", "/drives?sort=up&sort=up")).toMatch(/^sort: Invalid option/);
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
