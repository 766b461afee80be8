import type { z } from "zod";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { approve, reject, review } from "@/lib/maintenance/requests/approvals";
import { confirm } from "@/lib/maintenance/requests/confirm";
import type { Maintenance } from "@/lib/maintenance/maintenance";
import { answer, cancel } from "@/lib/maintenance/requests/interventions";
import { setPaused } from "@/lib/maintenance/requests/pause";
import { leaveOut } from "@/lib/maintenance/rolls/leave-out";
import { attend, reportWork } from "@/lib/maintenance/rolls/work";
import { withStuckJobs } from "@/lib/maintenance/operations/waits-for-stuck";
import { listOperations, viewOperation } from "@/lib/maintenance/operations/views";
import { endpoint } from "@/lib/server/api/endpoint";
import { targetsOnly } from "@/lib/server/api/fields";
import { readPermissions } from "@/lib/server/api/read-permissions";
import { requireReady } from "@/lib/server/api/require-ready";
import * as schemas from "@/lib/server/api/schemas/operation-schemas";

/** Acts on an operation, and answers with it as it is afterwards. */
const intervention = <Input extends z.ZodObject<{ id: z.ZodString }>>(
  verb: string,
  summary: string,
  input: Input,
  act: (maintenance: Maintenance, caller: Caller, given: z.output<Input>) => Promise<void>,
) =>
  endpoint(
    { route: `POST /operations/{id}/${verb}`, summary, input, reply: schemas.operation },
    async ({ services, maintenance, caller }, given) => {
      await act(maintenance, caller, given);
      return viewOperation(services, given.id);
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
    ({ services, caller }, { targets }) => readPermissions(services, caller, targets),
  ),

  preview: endpoint(
    {
      route: "POST /plans",
      summary: "Preview an action. Changes nothing",
      input: schemas.planRequest,
      reply: schemas.plan,
    },
    ({ services, maintenance, caller }, ask) => {
      requireReady(services);
      return maintenance.planner.preview(caller, ask);
    },
  ),
  confirm: endpoint(
    {
      route: "POST /operations",
      summary: "Confirm a plan",
      input: schemas.operationRequest,
      reply: schemas.started,
      status: 202,
    },
    async ({ maintenance, caller }, given) => ({ id: await confirm(maintenance, caller, given) }),
  ),
  operations: endpoint(
    {
      route: "GET /operations",
      summary: "Unfinished operations, then the 20 that ended last",
      input: schemas.operationsQuery,
      reply: schemas.operations,
    },
    ({ services }, { cursor }) => {
      const { operations, next } = listOperations(services, cursor);
      return { operations: operations.map((one) => withStuckJobs(services, one)), next };
    },
  ),
  operation: endpoint(
    {
      route: "GET /operations/{id}",
      summary: "An operation's progress",
      input: schemas.operationId,
      reply: schemas.operation,
    },
    ({ services }, { id }) => withStuckJobs(services, viewOperation(services, id)),
  ),
  operationPlan: endpoint(
    {
      route: "GET /operations/{id}/plan",
      summary: "The plan as it is now, of a request that waits for approval",
      input: schemas.operationId,
      reply: schemas.plan,
    },
    ({ services, maintenance, caller }, { id }) => {
      requireReady(services);
      return review(maintenance, caller, id);
    },
  ),
  cancel: intervention(
    "cancel",
    "Cancel its unfinished steps. What they changed stays",
    schemas.cancelRequest,
    (maintenance, caller, { id, targets }) => cancel(maintenance, caller, id, targets),
  ),
  answer: intervention(
    "answer",
    "Accept the warnings that its steps stopped at",
    schemas.answerRequest,
    (maintenance, caller, { id, ...given }) => answer(maintenance, caller, id, given),
  ),
  pause: intervention(
    "pause",
    "Start no more of its rabbits. Those that have begun go on",
    schemas.operationId,
    (maintenance, caller, { id }) => setPaused(maintenance, caller, id, "pause"),
  ),
  resume: intervention("resume", "Let it go on", schemas.operationId, (maintenance, caller, { id }) =>
    setPaused(maintenance, caller, id, "resume"),
  ),
  work: intervention(
    "work",
    "Report the start or the end of a roll's work on some of its rabbits",
    schemas.workRequest,
    (maintenance, caller, { id, ...report }) => reportWork(maintenance, caller, id, report),
  ),
  attend: intervention(
    "attend",
    "Say, every second or so, that a client is there to do a roll's work",
    schemas.attendRequest,
    (maintenance, caller, { id, present = true }) => attend(maintenance, caller, id, present),
  ),
  leaveOut: intervention(
    "leave-out",
    "Let a roll go on beside rabbits that were cancelled while they were out",
    schemas.leaveOutRequest,
    (maintenance, caller, { id, targets }) => leaveOut(maintenance, caller, id, targets),
  ),
  approve: intervention(
    "approve",
    "Approve someone else's request",
    schemas.approveRequest,
    (maintenance, caller, { id, ...given }) => approve(maintenance, caller, id, given),
  ),
  reject: intervention(
    "reject",
    "Turn down a request that waits for approval",
    schemas.rejectRequest,
    (maintenance, caller, { id, reason }) => reject(maintenance, caller, id, reason),
  ),
};
