// What the routes for plans and operations accept and answer.
import * as z from "zod";
import { ACTIONS } from "@/lib/model/actions/names";
import { parseDuration } from "@/lib/common/duration";
import { LATEST } from "@/lib/maintenance/planning/ask";
import { commandName, hostlist, label, oneOf, optional, targetsOnly, words } from "@/lib/server/api/fields";
import { WORK_ENDS } from "@/lib/maintenance/actions/action-schemas";
import { operationViewSchema } from "@/lib/maintenance/operations/view-schemas";

const codes = z.array(z.string().trim().toLowerCase()).max(100).describe("The code of every warning");
const NO_INSTANT = "needs a date and time with a zone, such as 2026-03-01T08:00Z";
export const operationId = z.object({ id: z.string() });
const instant = z
  .string()
  .trim()
  .toUpperCase()
  .transform((given) => given.replace(" ", "T"))
  .pipe(z.union([z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })], NO_INSTANT));
const latest = z.string().trim().toLowerCase().pipe(z.literal(LATEST));
function isDuration(given: string): boolean {
  try {
    return parseDuration(given) >= 0;
  } catch {
    return false;
  }
}
const howMany = z.preprocess(
  (given) => (typeof given === "string" && /^\s*\d+\s*$/.test(given) ? Number(given) : given),
  z.int().min(1).max(100_000),
);

export const operationsQuery = z.object({ cursor: optional(z.string()).describe("The last page's next") });
export const planRequest = z.object({
  action: oneOf(ACTIONS),
  targets: hostlist,
  force: optional(z.boolean()).describe("Drain now, although jobs are running"),
  override: optional(z.boolean()).describe("Go past the limits and the drain buffer"),
  drainComputes: optional(z.boolean()).describe(
    "For a drain or a roll: drain the computes in Flux too. The default once a reporter manages computes",
  ),
  run: optional(commandName).describe("For a roll: the name of the worker's command that does the work"),
  notBefore: optional(z.string().pipe(z.union([instant, latest], `${NO_INSTANT}, or ${LATEST}`))).describe(
    "Write nothing before this time. With latest, that is the plan's startBy",
  ),
  dueBy: optional(instant).describe("Name the rabbits that are not ready ahead of this time, and when it passes"),
  window: optional(z.string().max(200)).describe(
    "When rabbits may go out, such as Mon-Fri 22:00-06:00 America/Los_Angeles",
  ),
  atOnce: optional(howMany).describe("The most of its rabbits that may be out at once. 1 for a roll"),
  workEnds: optional(oneOf(WORK_ENDS)).describe("For a roll: what ends the work"),
  expectFirmware: optional(
    z
      .string()
      .trim()
      .max(64)
      .regex(/^[\x20-\x7e]+$/, "is not a firmware version"),
  ).describe("For a roll: the version that every drive must have afterwards"),
  expectReboot: optional(z.boolean()).describe(
    "For a roll: the check waits for a new boot id. The default with expectFirmware",
  ),
  healthyFor: optional(
    z.string().trim().max(40).refine(isDuration, "is not a duration with a unit, such as 90s or 5m"),
  ).describe("For a roll: how long a rabbit must stay well before it goes back"),
  stopAfter: optional(howMany).describe("For a roll: pause after so many failures. 1 by default"),
  firstWave: optional(howMany).describe("For a roll: so many must come back well before the others go"),
});

export const operationRequest = z.object({
  planId: z.string(),
  reason: optional(z.string()).describe("Required to take a rabbit out"),
  confirmation: optional(z.string()).describe("The plan's confirmation text"),
  acknowledge: optional(codes),
  acceptChangedSteps: optional(z.boolean()).describe("Go ahead if only the steps differ from the preview"),
  waitForStatus: optional(z.boolean()).describe(
    "False lets a drain evict while the Storage's status still reads Ready, for when NNF's controller is down",
  ),
});

export const cancelRequest = operationId.extend(targetsOnly.shape);
export const answerRequest = cancelRequest.extend({
  acknowledge: codes,
  questions: z.array(z.string().trim()).describe("The ids of the questions as they were shown"),
});

export const workRequest = operationId.extend({
  targets: hostlist,
  outcome: oneOf(["started", "done", "failed"]),
  again: optional(z.boolean()).describe("With started: although the work has been started before"),
  claim: optional(label).describe("With started: a name of your own for this start, with which it can be sent again"),
  message: optional(z.string().max(10_000)),
  acknowledge: optional(codes).describe(
    "With done or failed, for a command whose worker does not answer: may-be-running",
  ),
});
export const leaveOutRequest = operationId.extend({ targets: hostlist });
export const attendRequest = operationId.extend({
  present: optional(z.boolean()).describe("False when the client leaves"),
});
export const approveRequest = operationId.extend({
  planId: optional(z.string()).describe(
    "The plan that was looked at. The warnings in it that are acknowledged count as answered",
  ),
  acknowledge: optional(codes),
});
export const rejectRequest = operationId.extend({ reason: words });

export const started = z.object({ id: z.string().describe("The operation's id") });

export const operations = z.object({
  operations: z.array(operationViewSchema),
  next: z.string().nullable().describe("The cursor of the following page of ended ones"),
});

const refusal = z.string().nullable();

export const permissions = z.object({
  actions: z.record(z.enum(ACTIONS), refusal).describe("Why each action is refused, or null"),
  cancel: z.record(z.enum(ACTIONS), refusal).describe("The same for cancelling another person's request"),
  override: refusal.describe("The same for going past the limits"),
  pauseRules: refusal.describe("The same for pausing and resuming the rules"),
});
