import { expect, test } from "vitest";
import { redacted } from "./redact";

const parsed = (object: object): unknown => JSON.parse(redacted(object));

test("an object loses its environments and command lines at any depth, and keeps a copy's command", () => {
  const object = {
    metadata: { annotations: { "kubectl.kubernetes.io/last-applied-configuration": "a copy" } },
    spec: { initContainers: [{ name: "init", env: [{ value: "a" }], args: ["-p", "b"] }] },
    status: { env: { DW_JOB: "c" }, commandStatus: { command: "dcp in out" } },
  };
  expect(parsed(object)).toEqual({
    metadata: { annotations: {} },
    spec: { initContainers: [{ name: "init" }] },
    status: { commandStatus: { command: "dcp in out" } },
  });
});

test.each(["example.org/api-key", "AWS_ACCESS_KEY_ID", "bmc.credentials", "Authorization", "workflowToken"])(
  "a field called %s loses its value",
  (name) => expect(parsed({ annotations: { [name]: "hunter2" } })).toEqual({ annotations: { [name]: "[removed]" } }),
);

test("a directive loses its secret, and fields that only speak of one stay", () => {
  const kept = { key: "cray.nnf.node", topologyKey: "row", secretName: "ssh", automountServiceAccountToken: true };
  expect(parsed({ ...kept, dwDirectives: ["#DW container name=a api_key=hunter2 profile=b"] })).toEqual({
    ...kept,
    dwDirectives: ["#DW container name=a api_key=[removed] profile=b"],
  });
});
