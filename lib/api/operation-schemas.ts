// What the routes accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import { z } from "zod";
import { OPERATION_STATES, WAITS } from "@/lib/maintenance/progress";
import { ACTIONS } from "@/lib/maintenance/situation";
import { hostlist, oneOf, optional, targetsOnly, text } from "./fields";

const { looseObject: object, array, string } = z;

const codes = z.array(z.string().trim().toLowerCase()).max(100).describe("The code of every warning");
export const operationId = z.object({ id: z.string() });
export const planRequest = z.looseObject({
  action: oneOf(ACTIONS),
  targets: hostlist,
  force: optional(z.boolean()).describe("Drain now, although jobs are running"),
  override: optional(z.boolean()).describe("Go past the limits and the drain buffer"),
});

export const operationRequest = z.object({
  planId: z.string(),
  reason: optional(z.string()).describe("Required to take a rabbit out"),
  confirmation: optional(z.string()).describe("The plan's confirmation text"),
  acknowledge: optional(codes),
  acceptChangedSteps: optional(z.boolean()).describe("Go ahead if only the steps differ from the preview"),
  waitForStatus: optional(z.boolean()).describe("Evict nothing for as long as the Storage's status reads Ready"),
});

export const cancelRequest = operationId.extend(targetsOnly.shape);
export const answerRequest = cancelRequest.extend({
  acknowledge: codes,
  questions: optional(z.array(z.string().trim())).describe("The ids of the questions as they were shown"),
});

const finding = object({
  code: string(),
  level: z.enum(["info", "warning", "blocker"]),
  message: string(),
  caution: z.literal(true).optional().describe("A person should accept it, as they would a warning"),
});
export const plan = object({
  id: string(),
  confirmation: text.describe("The text to type, if any"),
  commands: array(string()),
  rabbits: array(
    object({
      name: string(),
      verdict: z.enum(["go", "wait", "nothing", "blocked"]),
      findings: array(finding),
      evicts: array(string()),
      expectedAt: text,
    }),
  ),
});

export const started = object({ id: string() });
export const operation = object({
  id: string(),
  state: z.enum(OPERATION_STATES),
  action: z.enum(ACTIONS),
  actor: string(),
  rabbits: array(
    object({
      name: string(),
      state: z.enum(OPERATION_STATES),
      message: text,
      waitingOn: z.enum(WAITS).nullable(),
      questions: array(finding.extend({ id: string() })),
      changed: array(string()),
    }),
  ),
});
export const operations = object({ operations: array(operation) });

export const permissions = object({
  actions: z.record(z.enum(ACTIONS), text).describe("Why each action is refused, or null"),
  override: text,
  pauseRules: text,
});
