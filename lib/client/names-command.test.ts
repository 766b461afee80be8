import { expect, test } from "vitest";
import { namesCommand } from "./names-command";

test.each([
  ["status", true],
  ["--server http://localhost:3000 --allow-plain-http drain --yes", true],
  ["--kubeconfig=file --context lab status", true],
  ["", false],
  ["--help", false],
  ["--cluster-name status", false],
  ["--context status", false],
  ["--kubeconfig file --read-only true", false],
  ["--allow-plain-http false", false],
])("warren %s is a command: %s", (line, expected) => {
  expect(namesCommand(line.split(" ").filter(Boolean))).toBe(expected);
});
