import type { z } from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { type ApprovalNeeds, approve, reject, review } from "@/lib/maintenance/requests/approvals";
import { confirm, type ConfirmNeeds } from "@/lib/maintenance/requests/confirm";
import { answer, cancel, type InterventionNeeds } from "@/lib/maintenance/requests/interventions";
import { setPaused } from "@/lib/maintenance/requests/pause";
import type { Planner } from "@/lib/maintenance/requests/planner";
import { leaveOut } from "@/lib/maintenance/rolls/leave-out";
import { attend, reportWork, type WorkNeeds } from "@/lib/maintenance/rolls/work";
import { withStuckJobs } from "@/lib/maintenance/operations/waits-for-stuck";
import { listOperations, type ViewNeeds, viewOperation } from "@/lib/maintenance/operations/views";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import { endpoint } from "@/lib/server/api/endpoint";
import { targetsOnly } from "@/lib/server/api/fields";
import { type PermissionsNeeds, readPermissions } from "@/lib/server/api/read-permissions";
import { requireReady } from "@/lib/server/api/require-ready";
import * as schemas from "@/lib/server/api/schemas/operation-schemas";
import { operationViewSchema } from "@/lib/maintenance/operations/view-schemas";
import { planSchema } from "@/lib/maintenance/planning/plan-schemas";
import { failureToConfirm } from "@/lib/server/api/schemas/failure-schemas";

type ListNeeds = ViewNeeds & { cache: ClusterCache; jobs: JobBoard };
type PreviewNeeds = { cache: ClusterCache; planner: Planner };

/** Defines `POST /operations/{id}/VERB`, which acts on an operation and replies with its state afterwards. */
const intervention = <Input extends z.ZodObject<{ id: z.ZodString }>, Needs>(
  verb: string,
  summary: string,
  input: Input,
  act: (needs: Needs, caller: Caller, given: z.output<Input>) => Promise<void>,
) =>
  endpoint(
    { route: `POST /operations/{id}/${verb}`, summary, input, reply: operationViewSchema },
    async (needs: Needs & ViewNeeds, given, { caller }) => {
      await act(needs, caller, given);
      return viewOperation(needs, given.id);
    },
  );

export const OPERATION_ENDPOINTS = {
  permissions: endpoint(
    {
      route: "GET /permissions",
      summary: "What the caller may not do, and why",
      input: targetsOnly,
      reply: schemas.permissions,
    },
    (needs: PermissionsNeeds, { targets }, { caller }) => readPermissions(needs, caller, targets),
  ),

  preview: endpoint(
    {
      route: "POST /plans",
      summary: "Preview an action. Changes nothing",
      input: schemas.planRequest,
      reply: planSchema,
    },
    ({ cache, planner }: PreviewNeeds, ask, { caller }) => {
      requireReady(cache);
      return planner.preview(caller, ask);
    },
  ),
  confirm: endpoint(
    {
      route: "POST /operations",
      summary: "Confirm a plan",
      input: schemas.operationRequest,
      reply: schemas.started,
      status: 202,
      failure: failureToConfirm,
    },
    async (needs: ConfirmNeeds, given, { caller }) => ({ id: await confirm(needs, caller, given) }),
  ),
  operations: endpoint(
    {
      route: "GET /operations",
      summary: "Unfinished operations, then the 20 that ended last",
      input: schemas.operationsQuery,
      reply: schemas.operations,
    },
    (needs: ListNeeds, { cursor }) => {
      const { operations, next } = listOperations(needs, cursor);
      return { operations: operations.map((one) => withStuckJobs(needs, one)), next };
    },
  ),
  operation: endpoint(
    {
      route: "GET /operations/{id}",
      summary: "An operation's progress",
      input: schemas.operationId,
      reply: operationViewSchema,
    },
    (needs: ListNeeds, { id }) => withStuckJobs(needs, viewOperation(needs, id)),
  ),
  operationPlan: endpoint(
    {
      route: "GET /operations/{id}/plan",
      summary: "The plan as it is now, of a request that waits for approval",
      input: schemas.operationId,
      reply: planSchema,
    },
    (needs: ApprovalNeeds, { id }, { caller }) => {
      requireReady(needs.cache);
      return review(needs, caller, id);
    },
  ),
  cancel: intervention(
    "cancel",
    "Cancel its unfinished steps. What they changed stays",
    schemas.cancelRequest,
    (needs: InterventionNeeds, caller, { id, targets }) => cancel(needs, caller, id, targets),
  ),
  answer: intervention(
    "answer",
    "Accept the warnings that its steps stopped at",
    schemas.answerRequest,
    (needs: InterventionNeeds, caller, { id, ...given }) => answer(needs, caller, id, given),
  ),
  pause: intervention(
    "pause",
    "Start no more of its rabbits. Those that have begun go on",
    schemas.operationId,
    (needs: InterventionNeeds, caller, { id }) => setPaused(needs, caller, id, "pause"),
  ),
  resume: intervention("resume", "Let it go on", schemas.operationId, (needs: InterventionNeeds, caller, { id }) =>
    setPaused(needs, caller, id, "resume"),
  ),
  work: intervention(
    "work",
    "Report the start or the end of a roll's work on some of its rabbits",
    schemas.workRequest,
    (needs: WorkNeeds, caller, { id, ...report }) => reportWork(needs, caller, id, report),
  ),
  attend: intervention(
    "attend",
    "Say, every second or so, that a client is there to do a roll's work",
    schemas.attendRequest,
    (needs: WorkNeeds, caller, { id, present = true }) => attend(needs, caller, id, present),
  ),
  leaveOut: intervention(
    "leave-out",
    "Let a roll go on beside rabbits that were cancelled while they were out",
    schemas.leaveOutRequest,
    (needs: InterventionNeeds, caller, { id, targets }) => leaveOut(needs, caller, id, targets),
  ),
  approve: intervention(
    "approve",
    "Approve someone else's request",
    schemas.approveRequest,
    (needs: ApprovalNeeds, caller, { id, ...given }) => approve(needs, caller, id, given),
  ),
  reject: intervention(
    "reject",
    "Turn down a request that waits for approval",
    schemas.rejectRequest,
    (needs: ApprovalNeeds, caller, { id, reason }) => reject(needs, caller, id, reason),
  ),
};
