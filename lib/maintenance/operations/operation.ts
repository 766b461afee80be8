// An operation is one confirmed request. It has a step for each rabbit. Both are stored as JSON in the shapes below, so
// a new field must be optional, or come with a migration.
import * as z from "zod";
import { object, string, boolean, number, array } from "zod";
import { LONGEST_REASON } from "@/lib/maintenance/actions/actions";
import { OBJECT_CHANGES } from "@/lib/maintenance/actions/changes";
import type { FindingCode } from "@/lib/maintenance/actions/guards/findings";
import { isUnfinished, OPERATION_STATES, WAITS } from "@/lib/maintenance/actions/progress";
import type { Request } from "@/lib/maintenance/actions/situation";
import { ACTIONS } from "@/lib/model/actions/names";
import { findingSchema, podChangeSchema, requestSchema } from "@/lib/maintenance/actions/action-schemas";

const subject = object({
  name: string(),
  groups: array(string()),
  uid: string().optional(),
  extra: z.record(string(), array(string())).optional(),
});

export const operationSchema = object({
  id: string(),
  time: string(),
  request: requestSchema,
  reason: string().nullable(),
  /** Null for a rule, which acts with Warren's own rights. */
  caller: object({ name: string(), account: string().nullable(), subject: subject.nullable() }).nullable(),
  paused: object({
    by: string().nullable().describe("Null where a roll has stopped by itself"),
    since: string(),
    why: string().nullable(),
  }).optional(),
  /** How many of a roll's rabbits have failed since it began, or was last resumed. */
  failures: number().optional(),
  /** A roll's rabbits that were cancelled while they were out, and no longer count towards its `atOnce`. */
  placesFreed: array(string()).optional(),
  /** Whether a worker or a script is there to do the roll's work. Unset for a roll whose work people do. */
  client: z.enum(["present", "gone"]).optional(),
  /** Warren was running, and able to act, at the operation's start time. So that start was not missed. */
  startSeen: boolean().optional(),
  approval: object({
    why: string(),
    expiresAt: string().describe("When it is cancelled if nobody has approved it"),
    approvedBy: string().nullable().describe("Null while it waits"),
    approvedAt: string().optional(),
    approverUid: string().optional().describe("Tells the approver's service account from a later one of the same name"),
  }).optional(),
});

const findings = array(
  object({
    code: z.custom<FindingCode>((code) => typeof code === "string"),
    level: findingSchema.shape.level,
    message: string(),
    subjects: array(string()).optional(),
  }),
);

const objectChange = object({ kind: z.enum(OBJECT_CHANGES) });
/** `unsure` marks a write whose reply was lost, where nothing shows any more whether it was applied. */
const whenMade = { time: string(), unsure: z.literal(true).optional() };

/**
 * The plain action that the engine is to carry out for a step. A roll's step gets one task after another, such as a
 * drain and later an undrain. Any other step has one, which is its request's action.
 */
const taskSchema = object({
  action: z.enum(ACTIONS).exclude(["roll"]),
  /** The index in the step's `made` at which this task's writes begin. */
  from: number(),
  /**
   * The task is one of a roll's several. Its end then does not end the step, but sets `result` for the roll's
   * controller.
   */
  part: boolean(),
  result: object({ state: z.enum(["done", "failed", "cancelled"]), message: string().nullable() }).optional(),
  /** A reason to write in place of the operation's, and who wrote that if it was not the requester. */
  reason: string().optional(),
  reasonBy: string().optional(),
});

/** How many drives and compute links were Ready before the rabbit went out. */
const before = object({ drives: number(), links: number() });
/**
 * The rabbit as it was when the work began. `boot` is its Node's boot id. `nnfVersion` is its NnfNode's
 * resourceVersion, kept only if the rabbit was not drained. `staysDrained` means that someone else drained it, so the
 * roll does not undrain it.
 */
const work = object({ boot: string().nullable(), nnfVersion: string().nullable(), staysDrained: boolean() });
const rollSchema = z.discriminatedUnion("phase", [
  object({ phase: z.enum(["queued", "going-out"]), before }),
  object({
    phase: z.enum(["at-work", "checking", "coming-back"]),
    before,
    work,
    awaitsPowerCycle: boolean().optional(),
  }),
  object({ phase: z.literal("failed"), failure: string() }),
]);

/** One run of a command by a worker. */
const runSchema = object({
  worker: string(),
  host: string(),
  output: string().describe("The path of the file on that host that has the command's output"),
  longest: number().describe("The milliseconds after which a command that is still running becomes a problem"),
});

export const stepSchema = object({
  rabbit: string(),
  state: z.enum(OPERATION_STATES),
  /** Why it ended as it did. */
  message: string().nullable(),
  /** A guard blocked it at confirmation. */
  refused: boolean(),
  storageUid: string(),
  task: taskSchema.nullable(),
  /** When it first changed its rabbit. What has begun is carried through, whatever the time or a pause says. */
  begunAt: string().nullable(),
  /** The warnings that a person has accepted. */
  accepted: findings,
  /** The other findings that a person was shown, and without which the step would stop to ask. */
  shown: findings,
  /** In the state "needs-answer": the findings that it has stopped at. */
  questions: findings,
  waiting: object({ on: z.enum(WAITS), waitsFor: string(), expectedAt: number().nullable() }).nullable(),
  /** The writes that it has made, oldest first. */
  made: array(z.union([objectChange.extend(whenMade), podChangeSchema.extend(whenMade)])),
  /**
   * The unresolved write: one that is about to be sent, or was sent and has no known outcome yet. `version` is the
   * resourceVersion that it is conditional on.
   */
  pending: object({
    change: z.union([objectChange, podChangeSchema]),
    version: string(),
    startsDrain: boolean().optional(),
  }).nullable(),
  /** For a rule's step, the condition that set it off. */
  occurrence: object({ type: string(), status: string(), since: string().nullable() }).nullable(),
  /** For `clear-pods`: the UIDs that the preview showed. */
  pods: array(string()).optional(),
  /** Whether the requester saw the rabbit out already. */
  sawOut: boolean(),
  /** It must write its reason even to a rabbit that is disabled already, as the reason there is out of date. */
  renewsReason: boolean().optional(),
  /** It has put the PreferNoSchedule taint on the Node, and has yet to take it off. */
  marked: boolean(),
  /** Why that taint could not be put on or taken off. */
  markTrouble: string().optional(),
  /** It has asked for the rabbit's computes to be drained in Flux. */
  askedForComputes: z.enum(["as it had no job", "to keep jobs off"]).optional(),
  /** A step that has ended keeps its last phase. */
  roll: rollSchema.optional(),
  /** How a roll's work ended. It is "lost" if the work was started, and the rabbit went back with no end reported. */
  report: z.enum(["done", "failed", "lost"]).optional(),
  /**
   * Who started a roll's work, and when. `claim` is an id that the worker or script chose for this start, by which it
   * recognizes the start as its own after a lost reply or a restart.
   */
  workStarted: object({ by: string(), at: string(), claim: string().optional(), run: runSchema.optional() }).optional(),
  endedAt: string().optional(),
});

export type Operation = z.infer<typeof operationSchema>;
export type StepBody = z.infer<typeof stepSchema>;
/** `id` is also the id of its audit entry. `arrival` is the id of its operation's first step, and orders operations. */
export type Step = StepBody & { id: number; arrival: number; operation: Operation };

export type Task = z.infer<typeof taskSchema>;
export type RollState = z.infer<typeof rollSchema>;

/** Work that was started ends only when it is reported, whatever becomes of its step. */
export const hasOpenWork = ({ workStarted, report }: Step) => workStarted !== undefined && report === undefined;

/**
 * Whether the step still needs attention. One that has ended does while it has an unresolved write, its
 * PreferNoSchedule taint is still on the Node, or the end of its work has not been reported.
 */
export const isActive = (step: Step) => isUnfinished(step) || step.pending !== null || step.marked || hasOpenWork(step);

/** Whether the engine has a task to carry out for the step. A roll's step has none between its tasks. */
export const hasTask = (step: Step) => isUnfinished(step) && step.task !== null && !step.task.result;

export const awaitsApproval = ({ approval }: Operation) => approval?.approvedBy === null;

/**
 * The request as the engine is to carry it out. For a roll that is the action of the current task, which may undo only
 * what the roll itself did (`ownOnly`). The roll's controller keeps to `atOnce` by itself.
 */
export const requestOf = ({ operation: { request }, task }: Step): Request =>
  task?.part ? { ...request, action: task.action, ownOnly: true, atOnce: undefined } : request;

/** Who and why, as the step's writes put it into the reason annotations. */
export const authorOf = ({ operation, task }: Step) => ({
  by: operation.request.actor,
  reason: (task?.reason ?? operation.reason ?? "").slice(0, LONGEST_REASON).toWellFormed(),
  operation: operation.id,
  ownOnly: task?.part,
  rewordedBy: task?.reasonBy,
});

/** What to store when a step's task has ended. */
export const endOfTask = ({ task }: Step, result: NonNullable<Task["result"]>): Partial<StepBody> =>
  task?.part ? { state: "running", task: { ...task, result } } : result;

/** How a new step starts out. It compares the name, as `isRoll` would not narrow `action` for the type checker. */
export const startFor = ({ action }: Request): Pick<StepBody, "task" | "roll"> =>
  action === "roll"
    ? { task: null, roll: { phase: "queued", before: { drives: 0, links: 0 } } }
    : { task: { action, from: 0, part: false } };
