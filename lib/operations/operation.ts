// An operation is one confirmed request. It has a step for each rabbit. Both are stored as JSON in these shapes, so a
// field that is added needs a default.
import * as z from "zod";
import { object, string, boolean, number, array } from "zod";
import { LONGEST_REASON } from "@/lib/actions/actions";
import { OBJECT_CHANGES } from "@/lib/actions/changes";
import type { FindingCode } from "@/lib/actions/findings";
import { isUnfinished, OPERATION_STATES, WAITS } from "@/lib/actions/progress";
import { ACTIONS } from "@/lib/actions/situation";

const subject = object({
  name: string(),
  groups: array(string()),
  uid: string().optional(),
  extra: z.record(string(), array(string())).optional(),
});

export const operationSchema = object({
  id: string(),
  time: string(),
  request: object({
    action: z.enum(ACTIONS),
    actor: string(),
    source: z.enum(["warren", "rule"]),
    force: boolean(),
    override: boolean(),
    ignoresStatus: boolean().optional(),
    planned: boolean().optional(),
    notBefore: string().optional(),
    dueBy: string().optional(),
    window: string().optional(),
    atOnce: number().optional(),
    workEnds: z.enum(["report", "reboot"]).optional(),
    expectFirmware: string().optional(),
    stopAfter: number().optional(),
    firstWave: number().optional(),
  }),
  reason: string().nullable(),
  /** Null for a rule, which acts with Warren's own rights. */
  caller: object({ name: string(), account: string().nullable(), subject: subject.nullable() }).nullable(),
  /** `by` is null where a roll has stopped by itself. */
  paused: object({ by: string().nullable(), since: string(), why: string().nullable() }).optional(),
  /** How many of a roll's rabbits have failed since it began, or was last resumed. */
  failures: number().optional(),
  approval: object({
    why: string(),
    expiresAt: string(),
    approvedBy: string().nullable(),
    approvedAt: string().optional(),
  }).optional(),
});

const findings = array(
  object({
    code: z.custom<FindingCode>((code) => typeof code === "string"),
    level: z.enum(["info", "warning", "blocker"]),
    message: string(),
    subjects: array(string()).optional(),
  }),
);

const objectChange = object({ kind: z.enum(OBJECT_CHANGES) });
const podChange = object({
  kind: z.enum(["evict", "delete-pod"]),
  pod: object({ namespace: string(), name: string(), uid: string() }),
});
/** `unsure` marks a write whose reply was lost, where nothing shows any more whether it was applied. */
const whenMade = { time: string(), unsure: z.literal(true).optional() };

export const stepSchema = object({
  rabbit: string(),
  state: z.enum(OPERATION_STATES),
  /** Why it ended as it did. */
  message: string().nullable(),
  /** A guard blocked it at confirmation. */
  refused: boolean(),
  storageUid: string(),
  accepted: findings,
  /** What else the preview showed that must be seen. Null for a step from format 2 or before. */
  shown: findings.nullable().default(null),
  questions: findings,
  waiting: object({ on: z.enum(WAITS), waitsFor: string(), expectedAt: number().nullable() }).nullable(),
  made: array(z.union([objectChange.extend(whenMade), podChange.extend(whenMade)])),
  /** A write whose outcome is not known yet, and the version that it was conditional on. */
  pending: object({
    change: z.union([objectChange, podChange]),
    version: string(),
    startsDrain: boolean().optional(),
  }).nullable(),
  /** For a rule's step, the condition that set it off. */
  occurrence: object({ type: string(), status: string(), since: string().nullable() }).nullable(),
  /** For `clear-pods`: the UIDs that the preview showed. */
  pods: array(string()).optional(),
  /** Whether the requester saw the rabbit out already. Null for a step from format 2 or before. */
  sawOut: boolean().nullable().default(null),
  renewsReason: boolean().optional(),
  /** It has put the PreferNoSchedule taint on the Node, and has yet to take it off. */
  marked: boolean().default(false),
  /** Why that taint could not be put on or taken off. */
  markTrouble: string().optional(),
  roll: object({
    before: object({ drives: number(), links: number(), drained: boolean() }).optional(),
    workFrom: object({ time: string(), boot: string().nullable() }).optional(),
    workedAt: string().optional(),
    doubted: boolean().optional(),
    failure: string().optional(),
  }).optional(),
  /** What a person or a script has said of a roll's work. */
  report: z.enum(["done", "failed"]).optional(),
  workStarted: object({ by: string(), at: string() }).optional(),
  endedAt: string().optional(),
});

export type Operation = z.infer<typeof operationSchema>;
export type StepBody = z.infer<typeof stepSchema>;
/** `id` is also that of its audit entry. `arrival` is the id of its operation's first step. */
export type Step = StepBody & { id: number; arrival: number; operation: Operation };

/** A step that has ended still has work while a write is unsettled, or its PreferNoSchedule taint is on the Node. */
export const isActive = (step: Step) => isUnfinished(step) || step.pending !== null || step.marked;

export const awaitsApproval = ({ approval }: Operation) => approval?.approvedBy === null;

export const authorOf = ({ operation, roll }: Step) => ({
  by: operation.request.actor,
  reason: (roll?.failure ? `${roll.failure} (Roll: ${operation.reason})` : (operation.reason ?? ""))
    .slice(0, LONGEST_REASON)
    .toWellFormed(),
  operation: operation.id,
});
