import { inspect } from "node:util";
import { expect, test } from "vitest";
import { parseYaml } from "./yaml";

test.each([
  ["lone carriage returns", "port: 1\rhosts:\r  - a\r"],
  ["no-break spaces", "port:\u00a01\nhosts:\n\u00a0\u00a0- a\n"],
  ["a code fence", "```yaml\r\nport: 1\r\nhosts:\r\n  - a\r\n```\r\n"],
])("reads YAML with %s", (_, text) => {
  expect(parseYaml(text, {})).toEqual({ port: 1, hosts: ["a"] });
});

test("an error names the line, and holds nothing of it", async () => {
  const error = await Promise.resolve("user:\n\ttoken: hunter2\n")
    .then((text) => parseYaml(text, {}))
    .catch(inspect);
  expect(error).toContain("line 2");
  expect(error).not.toContain("hunter2");
});
