import { expect, test } from "vitest";
import type { FleetRow } from "@/lib/server/live/messages";
import { hasState } from "@/lib/model/rabbits/states";
import { exactReadings, textMatcher, whatMatched, whatWasUnread } from "./search";

function row(name: string, computeHostlist: string, jobs: [string, string, number, string?][], more = {}) {
  const activeJobs = jobs.map(([jobId, workflow, user, userName = null]) => ({ jobId, workflow, user, userName }));
  const jobNames = jobs.flatMap(([jobId, workflow]) => [jobId, workflow]);
  const usual = { labels: {}, storageNames: [], notes: [], taints: [], problems: [], step: null, states: ["ready"] };
  return { name, computeHostlist, activeJobs, jobNames, ...usual, ...more } as unknown as FleetRow;
}

const ROWS = [
  row("rabbit1", "node[1001-1016]", [["123", "bb123", 7]], {
    notes: [{ reason: null, by: "system:serviceaccount:warren:admin" }],
    problems: [
      {
        code: "leftover-storage",
        text: "Storage is left over",
        parts: ["fluxjob-3364"],
        notes: [{ text: "case 5410" }],
      },
    ],
  }),
  row("rabbit2", "node[1017-1032]", [["12", "bb12", 1001, "night-shift"]], {
    labels: { cabinet: "x1004" },
    storageNames: ["training-data"],
  }),
  row("rabbit10", "node[1033-1048]", [["f21", "fluxjob-58", 12]], {
    notes: [
      { reason: "power-down", by: "carol" },
      { reason: "Fan 12 is loose", by: "operator" },
    ],
  }),
];

function search(query: string) {
  const exact = exactReadings(query).filter(({ matches }) => ROWS.some(matches));
  const found = ROWS.filter(exact.length > 0 ? (one) => exact.some(({ matches }) => matches(one)) : textMatcher(query));
  return [found.map(({ name }) => name).join(), whatMatched(query, exact, found)];
}

test.each([
  ["1001", "rabbit2", "Showing the rabbits with a job of user 1001."],
  ["Night-Shift", "rabbit2", "Showing the rabbits with a job of user Night-Shift."],
  ["bb12", "rabbit2", "Showing the rabbits of job bb12."],
  ["ƒ21", "rabbit10", "Showing the rabbits of job ƒ21."],
  ["58", "rabbit10", "Showing the rabbits of job 58."],
  ["12", "rabbit2,rabbit10", "Showing the rabbits of job 12 and the rabbits with a job of user 12."],
  ["user 12", "rabbit10", "Showing the rabbits with a job of user 12."],
  ["JOB:12", "rabbit2", "Showing the rabbits of job 12."],
  ["RABBIT1", "rabbit1", "Showing the rabbit called rabbit1."],
  ["node1001", "rabbit1", "Showing the rabbit of the compute node1001."],
  ["operator", "rabbit10", "Showing the rabbits that operator took out."],
  ["rabbit2, node1001", "rabbit1,rabbit2", "Showing the rabbits that the list names, or whose computes it names."],
  ["1017", "rabbit2", "The text is part of a compute's name."],
  ["loose fan", "rabbit10", "The text is part of a reason."],
  ["f211", "rabbit1", "Showing the rabbits on which job f211 has left storage."],
  ["fluxjob-3364", "rabbit1", "Showing the rabbits on which job fluxjob-3364 has left storage."],
  ["admin", "rabbit1", "Showing the rabbits that admin took out."],
  ["case 5410", "rabbit1", "The text is part of a note."],
  ["X1004", "rabbit2", "Showing the rabbits with the label X1004."],
  ["training", "rabbit2", "The text is part of a file system's name."],
  ["rabbit1-2", "rabbit1,rabbit2", "Showing the rabbits that the list names, or whose computes it names."],
  ["[", "", null],
  ["", "rabbit1,rabbit2,rabbit10", null],
])("%j finds %s", (query, names, sentence) => expect(search(query)).toEqual([names, sentence]));

test.each([
  ["rabbit[1-", expect.stringContaining("rabbit[1-")],
  ["rabbit[1-3]", "No rabbit or compute is called rabbit3."],
  ["rabbit1 node9", "No rabbit or compute is called node9."],
  ["12_3", expect.stringContaining("sacct")],
  ["loose fan", null],
  ["rabbit[1-2]", null],
])("a search for %j says what it could not read", (query, words) => expect(whatWasUnread(query, ROWS)).toEqual(words));

test("a search says that it cannot look among the jobs", () =>
  expect(whatWasUnread("1001", [row("rabbit1", "", [], { jobCount: null })])).toMatch(/^Jobs cannot be read/));

test("Disabled takes in a rabbit whose jobs still run, and Needs attention leaves out what is known", () => {
  expect(hasState(row("a", "", [], { disabled: true, states: ["finishing"] }), "disabled")).toBe(true);
  expect(hasState(row("a", "", [], { problems: [{ ack: null }] }), "attention")).toBe(true);
  expect(hasState(row("a", "", [], { problems: [{ ack: { by: "alice" } }] }), "attention")).toBe(false);
});
