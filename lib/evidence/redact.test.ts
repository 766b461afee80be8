import { expect, test } from "vitest";
import { redactedJson, withoutTokens } from "./redact";

test.each([
  ["Authorization: Bearer abcdef123456 sent", "Authorization: Bearer [removed] sent"],
  ['{"token": "hunter2", "slot": 3}', '{"token": "[removed]", "slot": 3}'],
  ["DW_WORKFLOW_TOKEN=hunter2 mpirun", "DW_WORKFLOW_TOKEN=[removed] mpirun"],
  ["the token has expired", "the token has expired"],
])("%s", (line, kept) => expect(withoutTokens(line)).toBe(kept));

test("an object loses its environments and command lines at any depth, and keeps a copy's command", () => {
  const object = {
    metadata: { annotations: { "kubectl.kubernetes.io/last-applied-configuration": "a copy" } },
    spec: { initContainers: [{ name: "init", env: [{ value: "a" }], args: ["-p", "b"] }] },
    status: { env: { DW_JOB: "c" }, workflowToken: { secretName: "d" }, commandStatus: { command: "dcp in out" } },
  };
  expect(JSON.parse(redactedJson(object))).toEqual({
    metadata: { annotations: {} },
    spec: { initContainers: [{ name: "init" }] },
    status: { commandStatus: { command: "dcp in out" } },
  });
});
