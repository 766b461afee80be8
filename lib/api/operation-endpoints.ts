import { confirm } from "@/lib/engine/confirm";
import { answer, cancel } from "@/lib/engine/interventions";
import { withStuckJobs } from "@/lib/jobs/waits-for-stuck";
import { listOperations, viewOperation } from "@/lib/operations/views";
import { endpoint } from "./endpoint";
import { nothing, targetsOnly } from "./fields";
import { readPermissions } from "./read-permissions";
import { requireReady } from "./require-ready";
import * as schemas from "./operation-schemas";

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
    ({ services, engine, caller }, ask) => {
      requireReady(services);
      const ignored = Object.keys(ask).filter((field) => !Object.hasOwn(schemas.planRequest.shape, field));
      return engine.planner.preview(
        caller,
        ask,
        ignored.map((field) => JSON.stringify(field.slice(0, 60))),
      );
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
    async ({ engine, caller }, given) => ({ id: await confirm(engine, caller, given) }),
  ),
  operations: endpoint(
    {
      route: "GET /operations",
      summary: "Unfinished operations, then the 20 newest others",
      input: nothing,
      reply: schemas.operations,
    },
    ({ services }) => ({ operations: listOperations(services.operations).map((one) => withStuckJobs(services, one)) }),
  ),
  operation: endpoint(
    {
      route: "GET /operations/{id}",
      summary: "An operation's progress",
      input: schemas.operationId,
      reply: schemas.operation,
    },
    ({ services }, { id }) => withStuckJobs(services, viewOperation(services.operations, id)),
  ),
  cancel: endpoint(
    {
      route: "POST /operations/{id}/cancel",
      summary: "Cancel its unfinished steps. What they changed stays",
      input: schemas.cancelRequest,
      reply: schemas.operation,
    },
    async ({ services, engine, caller }, { id, targets }) => {
      await cancel(engine, caller, id, targets);
      return viewOperation(services.operations, id);
    },
  ),
  answer: endpoint(
    {
      route: "POST /operations/{id}/answer",
      summary: "Accept the warnings that its steps stopped at",
      input: schemas.answerRequest,
      reply: schemas.operation,
    },
    async ({ services, engine, caller }, { id, ...given }) => {
      await answer(engine, caller, id, given);
      return viewOperation(services.operations, id);
    },
  ),
};
