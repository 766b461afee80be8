import { expect, test } from "vitest";
import { howToSpell, jobNumber, namesJob, toBase58 } from "./job-ids";

// The example of Flux's RFC 19.
const FLUX = { jobId: "fuZZybuNNy", workflow: "fluxjob-6731191091817518" };
const SLURM = { jobId: "12", workflow: "bb12" };

test.each([
  "6731191091817518",
  "fuZZybuNNy",
  "ƒuZZybuNNy",
  " ƒuZZybuNNy\r\n",
  "0x17e9fb8df16c2e",
  "0X17E9FB8DF16C2E",
  "0017.e9fb.8df1.6c2e",
  "job.0017.e9fb.8df1.6c2e",
  "FluxJob-6731191091817518",
])("%j names the Flux job", (text) => expect([FLUX, SLURM].filter(namesJob(text))).toEqual([FLUX]));

test.each(["12", "bb12", "BB12", "12.batch", "12.0", "JobId=12"])("%j names the Slurm job", (text) =>
  expect([FLUX, SLURM, { jobId: "123", workflow: "bb123" }].filter(namesJob(text))).toEqual([SLURM]),
);

test.each(["", "f", "1", "fuzzybunny", "fuZZybuNN", "6731191091817519", "12_3", "9".repeat(5000)])(
  "near miss %# names no job",
  (text) => expect([FLUX, SLURM].filter(namesJob(text))).toEqual([]),
);

test("ids past 2^53 stay exact", () => {
  const id = 2n ** 58n + 1n;
  expect(jobNumber(`f${toBase58(id)}`)).toBe(id);
  expect(namesJob(String(id - 1n))({ jobId: `f${toBase58(id)}`, workflow: `fluxjob-${id}` })).toBe(false);
});

test("a job with an id of another form is found by that id and by its Workflow", () => {
  const job = { jobId: "Test run", workflow: "by-hand" };
  expect(["Test run", "by-hand", "by"].map((text) => namesJob(text)(job))).toEqual([true, true, false]);
});

test("a spelling that cannot be read says how to convert it", () => {
  expect(howToSpell("reform-remote-galileo--heart-package-academy")).toContain("flux job id");
  expect(howToSpell("🚹💂🙌😳💱🏃")).toContain("flux job id");
  expect(howToSpell("1234_5")).toContain("sacct -X -o JobIDRaw -j 1234_5");
  expect(howToSpell("fluxjob-12")).toBeNull();
});
