import { expect, test } from "vitest";
import { whyOf } from "./why";

const swap = { kind: "Disabled", reason: "swap", by: "alice", via: null, since: null };
const chore = { text: "2 pods stuck in Terminating", harm: null };
const fault = { text: "13 of 16 drives are Ready", harm: "stops-jobs" };

test.each([
  [[], [], undefined],
  [[], [chore, fault], chore.text],
  [[swap], [chore], "swap"],
  [[swap], [chore, fault], "swap; 13 of 16 drives are Ready"],
  [[{ ...swap, reason: fault.text }], [fault], fault.text],
])("%j with %j reads %s", (notes, problems, text) => expect(whyOf({ notes, problems }).text).toBe(text));
