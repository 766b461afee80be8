import { expect, test } from "vitest";
import type { FluxJob, FluxView } from "@/lib/model/flux/flux-view";
import { endsAtOf } from "@/lib/model/flux/job-ends";
import type { Job } from "@/lib/model/jobs/jobs";
import { NOW, rabbit } from "@/lib/model/rabbits/builders.test-support";
import { outlookOf } from "./deadlines";

const HOUR = 3_600_000;
const inHours = (hours: number) => new Date(NOW + hours * HOUR).toISOString();

type Placed = { placed?: number; started?: number; limit?: number | null; state?: string; ready?: boolean };

/** Times are in hours from now. */
function siteWith(jobs: Placed[], longestRun: number | null = 24) {
  const known = jobs.map(({ placed = -1, limit = 4 }, at): [string, FluxJob] => [
    String(at),
    {
      userName: "alice",
      name: null,
      stage: "running",
      placedAt: NOW + placed * HOUR,
      expiration: limit && NOW + (placed + limit) * HOUR,
    },
  ]);
  const flux = { jobs: new Map(known), longestRun: longestRun && longestRun * HOUR, toleratedDelay: 0.25 } as FluxView;
  const own = jobs.map(
    ({ placed = -1, started = placed, state = "PreRun", ready = true }, at) =>
      ({ workflow: `fluxjob-${at}`, jobId: `f${at + 1}`, user: 1, state, ready, readySince: inHours(started) }) as Job,
  );
  const siteInsight = { flux, stuck: new Set<string>(), userNames: { of: (_user, name) => name ?? null } };
  const outlook = (due: number, more = {}) =>
    outlookOf(
      siteInsight,
      own.map((job) => ({ ...rabbit({}), jobs: [job] })),
      { dueBy: inHours(due), ...more },
      NOW,
    );
  return { flux, own, siteInsight, outlook };
}

test.each([
  ["started at once", {}, 3],
  ["took a quarter of its limit to start", { placed: -2, started: -1 }, 2],
  ["took longer, and has that time added", { placed: -2, started: -0.5 }, 3.5],
  ["is still copying in", { state: "DataIn", ready: false }, null],
  ["is unmounting", { placed: -5, state: "PostRun", ready: false }, null],
  ["has no limit", { limit: null }, null],
])("the end of a job that %s", (_what, job, hours) => {
  const { flux, own } = siteWith([job]);
  expect(endsAtOf(flux, own[0])).toBe(hours && inHours(hours));
});

test("a selection has one time, and its latest start goes by the policy, not by today's jobs", () => {
  expect(siteWith([{}, { limit: 8 }]).outlook(48)).toMatchObject({ freeAt: inHours(7), startBy: inHours(24) });
});

test("once that start has passed, a start now is sure only if every job ends in time", () => {
  const { outlook } = siteWith([{}, { limit: 8 }]);
  expect(outlook(10)).toMatchObject({ startBy: inHours(0), startNote: expect.stringContaining("must start now") });
  expect(outlook(5)).toMatchObject({
    startBy: null,
    startNote: expect.stringMatching(/cannot be guaranteed.*f2 of alice/),
  });
});

test("what makes a time unknown is named", () => {
  const unknown = (words: string) => ({
    freeAt: null,
    freeNote: expect.stringContaining(words),
    startBy: null,
    startNote: expect.stringContaining(words),
  });
  expect(siteWith([{}, { limit: null }]).outlook(48)).toEqual(unknown("f2 of alice has no time limit"));
  expect(siteWith([{ state: "Setup", ready: false }]).outlook(10)).toEqual(unknown("f1 of alice has not started"));

  const site = siteWith([{ state: "PostRun", ready: false }, {}]);
  expect(site.outlook(48).freeAt).toBe(inHours(3));
  site.siteInsight.stuck.add("fluxjob-0");
  expect(site.outlook(48)).toEqual(unknown("f1 of alice is stuck"));
  Object.assign(site.siteInsight, { flux: null });
  expect(site.outlook(48)).toEqual(unknown("Flux is not reporting"));
});

test.each([
  ["sets no time limit", Infinity, {}],
  ["does not give its policy", null, {}],
  ["in turns", 24, { inTurns: true }],
])("there is no latest start where %s", (words, longestRun, more) => {
  expect(siteWith([{}], longestRun).outlook(48, more)).toMatchObject({
    freeAt: inHours(3),
    startBy: null,
    startNote: expect.stringContaining(words),
  });
});
