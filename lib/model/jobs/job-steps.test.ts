import { expect, test } from "vitest";
import { stepsOf, stretchesOf, timeIn } from "./job-steps";
import { type JobEnd, newStory, type Stay } from "./job-story";

const storyOf = (stays: Stay[]) => ({ ...newStory({ name: "bb1", jobId: "1", user: 1 }), stays });
const stay = (state: string, since: number, more: Partial<Stay> = {}): Stay => ({ state, since, ...more });
const seenAt = (endedAt: number): JobEnd => ({ endedAt, endedAfter: null });
const TO_RUN = [stay("Proposal", 0), stay("Setup", 10), stay("DataIn", 12), stay("PreRun", 15, { readyAt: 19 })];

// Each expected string has a word for each step: queued, allocating, copying in, mounting, running, unmounting, copying
// out, freeing. It is the step's length or else its status, so "done" is a step whose end was not seen.
test.each<[string, Stay[], JobEnd | null, string]>([
  ["runs", TO_RUN, null, "10 2 3 4 now ahead ahead ahead"],
  [
    "went all the way",
    [...TO_RUN, stay("PostRun", 119), stay("DataOut", 120), stay("Teardown", 150, { readyAt: 155 })],
    seenAt(160),
    "10 2 3 4 100 1 30 5",
  ],
  [
    "was cancelled while it was mounting",
    [...TO_RUN.slice(0, 3), stay("PreRun", 15), stay("Teardown", 21)],
    seenAt(30),
    "10 2 3 6 skipped skipped skipped 9",
  ],
  [
    "was running when Warren first saw it",
    [stay("Proposal", 0), stay("PreRun", 15, { readyAt: 19, afterGap: true })],
    null,
    "done unseen unseen 4 now ahead ahead ahead",
  ],
  [
    "reached Teardown while Warren was down",
    [...TO_RUN, stay("Teardown", 150, { afterGap: true })],
    null,
    "10 2 3 4 done unseen unseen now",
  ],
  [
    "went on by one state while Warren was down",
    [...TO_RUN, stay("PostRun", 119, { afterGap: true })],
    null,
    "10 2 3 4 100 now ahead ahead",
  ],
  ["ended while Warren was down", TO_RUN, { endedAt: 900, endedAfter: 50 }, "10 2 3 4 done unseen unseen unseen"],
  ["was deleted in the queue", [stay("Proposal", 0)], seenAt(7), `7${" skipped".repeat(7)}`],
])("the way of a job that %s", (_, stays, end, expected) => {
  const steps = stepsOf(storyOf(stays), end);
  expect(steps.map((step) => timeIn(step) ?? step.status).join(" ")).toBe(expected);
});

test("time that Warren did not see is booked to no step", () => {
  const steps = stepsOf(storyOf([...TO_RUN, stay("Teardown", 150, { afterGap: true })]), null);
  expect(
    stretchesOf(steps, 170)
      .slice(3)
      .map(({ step, lasts }) => [step?.phase, lasts]),
  ).toEqual([
    ["Mounting", 4],
    [undefined, 131],
    ["Freeing storage", 20],
  ]);
});

test.each([
  [16, "Mounting"],
  [20, "Running"],
])("an error in PreRun at %i marks only %s", (at, phase) => {
  const story = { ...storyOf(TO_RUN), lastError: { text: "bad", state: "PreRun", at } };
  expect(stepsOf(story, null).filter(({ trouble }) => trouble)).toMatchObject([{ phase }]);
});
