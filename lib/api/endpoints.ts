// Everything that Warren offers, once. JSON routes, server actions and the OpenAPI document all come from this table.
import type { z } from "zod";
import type { Caller } from "@/lib/access/caller";
import { exportEntries, type ExportFormat } from "@/lib/audit/export";
import type { Filter } from "@/lib/audit/search";
import { Refusal } from "@/lib/common/refusal";
import { present } from "@/lib/common/collections";
import { overviewOf } from "@/lib/live/overview";
import { eventStream } from "@/lib/live/stream";
import { confirm } from "@/lib/engine/confirm";
import { answer, cancel, setRules } from "@/lib/engine/interventions";
import { listOperations, viewOperation } from "@/lib/operations/views";
import { expandHostlist } from "@/lib/rabbits/hostlist";
import type { Parts } from "./parts";
import { readPermissions, readRabbit, readTaintCheck, readTerminatingPods, requireReady } from "./reads";
import * as replies from "./replies";
import * as requests from "./requests";

export type Call = Parts & { caller: Caller; headers: Headers };

export type Description = {
  /** `{name}` in the path takes that field of the input. The other fields are the query of a GET, or a POST's body. */
  route: `${"GET" | "POST"} /${string}`;
  summary: string;
  input: z.ZodObject;
  /** A media type, for a reply that is not JSON. */
  reply: z.ZodType | string;
  status?: number;
};

function endpoint<Input extends z.ZodObject, Reply>(
  description: Description & { input: Input },
  handle: (call: Call, input: z.output<Input>) => Reply,
) {
  return {
    ...description,
    run(call: Call, given: unknown): Reply {
      const { data, error } = description.input.safeParse(given) as z.ZodSafeParseResult<z.output<Input>>;
      if (data) return handle(call, data);
      const faults = error?.issues
        .slice(0, 5)
        .map(({ path, message }) => present([path.join("."), message]).join(": "));
      throw new Refusal(400, "bad-request", `${faults?.join("; ")}.`);
    },
  };
}

const filterOf = ({ rabbit, ...rest }: z.output<typeof requests.auditFilter>): Filter => ({
  ...rest,
  rabbits: rabbit?.trim() ? expandHostlist(rabbit) : undefined,
});

const auditExport = (format: ExportFormat, type: string) =>
  endpoint(
    {
      route: `GET /audit.${format}`,
      summary: "Every matching entry, streamed",
      input: requests.auditFilter,
      reply: type,
    },
    ({ services }, filter) =>
      new Response(exportEntries(services.record, filterOf(filter), format), {
        headers: {
          "content-type": `${type}; charset=utf-8`,
          "content-disposition": `attachment; filename="warren-audit.${format}"`,
        },
      }),
  );

const rulesSwitch = (wanted: "pause" | "resume", summary: string) =>
  endpoint(
    { route: `POST /rules/${wanted}`, summary, input: requests.nothing, reply: replies.overview },
    async ({ services, engine, caller }) => {
      await setRules(engine, caller, wanted);
      return overviewOf(services);
    },
  );

export const ENDPOINTS = {
  rabbits: endpoint(
    { route: "GET /rabbits", summary: "Every rabbit, by name", input: requests.nothing, reply: replies.fleet },
    ({ services, feed }) => {
      requireReady(services);
      const body = `{"stale":${!services.cache.live},"rabbits":${feed.rowsJson()}}`;
      return new Response(body, { headers: { "content-type": "application/json" } });
    },
  ),
  rabbit: endpoint(
    {
      route: "GET /rabbits/{name}",
      summary: "One rabbit, with its jobs, pods, computes and drives",
      input: requests.rabbitName,
      reply: replies.rabbit,
    },
    ({ services }, { name }) => readRabbit(services, name),
  ),
  overview: endpoint(
    {
      route: "GET /overview",
      summary: "The connection, the limits' use and the rules",
      input: requests.nothing,
      reply: replies.overview,
    },
    ({ services }) => overviewOf(services),
  ),
  stream: endpoint(
    {
      route: "GET /stream",
      summary: "A snapshot of the fleet, then its changes",
      input: requests.nothing,
      reply: "text/event-stream",
    },
    ({ feed, access, headers }) => eventStream(feed, () => access.admit(headers)),
  ),
  pods: endpoint(
    {
      route: "GET /pods",
      summary: "Terminating pods on rabbits, and on Nodes that are gone",
      input: requests.nothing,
      reply: replies.terminatingPods,
    },
    ({ services }) => readTerminatingPods(services),
  ),
  taintCheck: endpoint(
    {
      route: "GET /taint-check",
      summary: "The workloads that a taint would evict or keep off",
      input: requests.taintCheckRequest,
      reply: replies.taintCheck,
    },
    ({ services }, input) => readTaintCheck(services, input),
  ),
  permissions: endpoint(
    {
      route: "GET /permissions",
      summary: "What the caller may not do, and why",
      input: requests.targetsOnly,
      reply: replies.permissions,
    },
    ({ services, caller }, { targets }) => readPermissions(services, caller, targets),
  ),

  preview: endpoint(
    {
      route: "POST /plans",
      summary: "Preview an action. Changes nothing",
      input: requests.planRequest,
      reply: replies.plan,
    },
    ({ services, engine, caller }, ask) => {
      requireReady(services);
      const ignored = Object.keys(ask).filter((field) => !Object.hasOwn(requests.planRequest.shape, field));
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
      input: requests.operationRequest,
      reply: replies.started,
      status: 202,
    },
    async ({ engine, caller }, given) => ({ id: await confirm(engine, caller, given) }),
  ),
  operations: endpoint(
    {
      route: "GET /operations",
      summary: "Unfinished operations, then the 20 newest others",
      input: requests.nothing,
      reply: replies.operations,
    },
    ({ services }) => ({ operations: listOperations(services.operations) }),
  ),
  operation: endpoint(
    {
      route: "GET /operations/{id}",
      summary: "An operation's progress",
      input: requests.operationId,
      reply: replies.operation,
    },
    ({ services }, { id }) => viewOperation(services.operations, id),
  ),
  cancel: endpoint(
    {
      route: "POST /operations/{id}/cancel",
      summary: "Cancel its unfinished steps. What they changed stays",
      input: requests.cancelRequest,
      reply: replies.operation,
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
      input: requests.answerRequest,
      reply: replies.operation,
    },
    async ({ services, engine, caller }, { id, ...given }) => {
      await answer(engine, caller, id, given);
      return viewOperation(services.operations, id);
    },
  ),
  pauseRules: rulesSwitch("pause", "Pause the rules on node conditions"),
  resumeRules: rulesSwitch("resume", "Resume them"),

  audit: endpoint(
    {
      route: "GET /audit",
      summary: "Audit entries, newest first",
      input: requests.auditQuery,
      reply: replies.auditPage,
    },
    ({ services }, { limit = 100, cursor, ...filter }) => services.record.page(filterOf(filter), limit, cursor),
  ),
  auditCsv: auditExport("csv", "text/csv"),
  auditJsonl: auditExport("jsonl", "application/x-ndjson"),
};

export type EndpointName = keyof typeof ENDPOINTS;
export type ReplyOf<Name extends EndpointName> = Awaited<ReturnType<(typeof ENDPOINTS)[Name]["run"]>>;
