import * as z from "zod";
import type { ComputeOrders } from "@/lib/maintenance/computes/compute-orders";
import { TO_MANAGE_COMPUTES } from "@/lib/maintenance/permissions/required";
import { Refusal } from "@/lib/common/refusal";
import {
  computesKeptOut,
  computesToUndrain,
  undrainComputes,
  type UndrainNeeds,
} from "@/lib/maintenance/computes/undrain";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import { troubleIn } from "@/lib/record/jobs/flux/compute-management";
import { fluxReport } from "@/lib/record/jobs/flux/flux-report";
import { inFlux } from "@/lib/model/flux/flux-view";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { endpoint } from "@/lib/server/api/endpoint";
import { hostlist, label, optional, stale, words } from "@/lib/server/api/fields";
import { givenOrdersSchema, inFluxSchema } from "@/lib/model/flux/flux-schemas";
import { linkSchema } from "@/lib/model/objects/object-schemas";
import { fluxStatusSchema } from "@/lib/record/jobs/flux/flux-status-schemas";
import { namesOrAll } from "./flux-endpoints";
import { requireReady } from "@/lib/server/api/require-ready";

type Needs = UndrainNeeds & { permissions: Permissions; computeOrders: ComputeOrders };

const compute = z.object({
  name: z.string(),
  rabbit: z.string(),
  link: linkSchema.shape.status,
  ...inFluxSchema.shape,
  toUndrain: z
    .boolean()
    .describe(
      "Every one of its drains was for a lost link or a maintenance that is over, and its rabbit is in service",
    ),
  keptOut: z.boolean().describe("Warren keeps it drained until its rabbit is back in service, and nothing else does"),
  returning: z.boolean().describe("Warren is having it undrained, and Flux's report does not show the outcome yet"),
});

function computesOf(needs: Needs, rabbit: string) {
  const { cache, jobs, computeDrains } = needs;
  const toUndrain = computesToUndrain(needs, rabbit);
  const keptOut = computesKeptOut(needs, rabbit);
  const isReturning = computeDrains.get(rabbit)?.state === "returning" || jobs.flux.lagsOn(rabbit);
  return (cache.rabbit(rabbit)?.computes ?? []).map(({ name, status: link }) => {
    const known = inFlux(jobs.flux.view, name);
    const returning = isReturning && known.scheduler === "drained";
    return {
      name,
      rabbit,
      link,
      ...known,
      toUndrain: toUndrain.includes(name),
      keptOut: keptOut.includes(name),
      returning,
    };
  });
}

export const COMPUTE_ENDPOINTS = {
  computes: endpoint(
    {
      route: "GET /computes",
      summary: "Each compute's link, and its state in Flux",
      input: z.object({ rabbit: optional(hostlist) }),
      reply: z.object({
        stale,
        flux: fluxStatusSchema,
        trouble: z.string().nullable().describe("Why no compute can be drained or undrained at the moment"),
        computes: z.array(compute),
      }),
    },
    (needs: Needs, given) => {
      const { cache, jobs, computeManagement } = needs;
      requireReady(cache);
      const names = namesOrAll(cache.index, given.rabbit).sort(compareNames);
      return {
        stale: !cache.live,
        flux: jobs.flux.status(),
        trouble: troubleIn(computeManagement.now),
        computes: names.flatMap((name) => computesOf(needs, name)),
      };
    },
  ),
  undrainComputes: endpoint(
    {
      route: "POST /computes/undrain",
      summary: "Have the reporter undrain computes that are toUndrain",
      input: z.object({
        computes: hostlist,
        early: optional(z.boolean()).describe("For those that are keptOut instead, although their rabbit is still out"),
      }),
      reply: z.object({ computes: z.string().describe("The hostlist that was given") }),
      status: 202,
    },
    async (needs: Needs, given, { caller }) => {
      requireReady(needs.cache);
      await undrainComputes(needs, caller, given);
      return { computes: given.computes };
    },
  ),
  reporterCall: endpoint(
    {
      route: "POST /flux/computes",
      summary: "Fetch the orders for computes, or report on them, as warren watch-flux --manage-computes does",
      input: z
        .object({
          reporter: label,
          hosts: optional(hostlist),
          failure: optional(words),
          done: optional(
            z.object({
              orders: label,
              nodes: fluxReport.shape.nodes,
              drained: hostlist.optional(),
              undrained: hostlist.optional(),
            }),
          ),
        })
        .refine(({ hosts, failure }) => hosts ?? failure, "it takes hosts or a failure"),
      reply: z.object({
        orders: givenOrdersSchema.nullable().describe("Null where the reporter is to call again for them"),
      }),
    },
    async ({ cache, permissions, computeOrders }: Needs, call, { caller }) => {
      const lack = caller.subject && (await permissions.recent(caller).lacks([TO_MANAGE_COMPUTES]));
      if (lack) throw new Refusal(403, "forbidden", lack);
      requireReady(cache);
      return { orders: await computeOrders.takeCall(call) };
    },
  ),
};
