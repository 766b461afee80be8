import { expect, test } from "vitest";
import { rabbit } from "@/lib/model/rabbits/builders.test-support";
import { outcomeShownBy } from "./write-outcome";

test.each([
  [{ disabled: true, annotations: { disable_reason: "new" } }, "applied"],
  [{ disabled: true, annotations: { disable_reason: "old" } }, "not-applied"],
  [{ disabled: false, annotations: {} }, "not-applied"],
])("after a new reason whose reply was lost, %j means %s", (storage, outcome) => {
  const author = { by: "alice", reason: "new", operation: "1" };
  expect(outcomeShownBy(rabbit({ storage }), { kind: "set-reason" }, author, "the next version")).toBe(outcome);
});
