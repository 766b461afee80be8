import * as z from "zod";
import { TO_REPORT_FLUX } from "@/lib/access/needs";
import { Refusal } from "@/lib/common/refusal";
import { fluxReport } from "@/lib/jobs/flux-report";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import { computesToUndrain, inFlux } from "@/lib/model/flux/flux-view";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import { endpoint } from "./endpoint";
import { hostlist, optional, text } from "./fields";
import { requireReady } from "./require-ready";

const status = z.looseObject({ state: z.enum(["none", "live", "silent"]), since: text, partial: z.boolean() });
const compute = z.looseObject({
  name: z.string(),
  rabbit: z.string(),
  link: z.string(),
  scheduler: z.enum(["up", "drained", "down"]).nullable().describe("Its state in Flux, or null for unknown"),
  reason: text,
  toUndrain: z.boolean().describe("It is drained for a lost link, which is back, on a rabbit in service"),
});

export const FLUX_ENDPOINTS = {
  computes: endpoint(
    {
      route: "GET /computes",
      summary: "Each compute's link, and its state in Flux",
      input: z.object({ rabbit: optional(hostlist) }),
      reply: z.looseObject({ stale: z.boolean(), flux: status, computes: z.array(compute) }),
    },
    ({ services }, given) => {
      requireReady(services);
      const { cache, jobs } = services;
      const names = given.rabbit === undefined ? cache.index.names() : [...rabbitsNamed(cache.index, given.rabbit)];
      const computes = names.sort(compareNames).flatMap((name) => {
        const rabbit = cache.rabbit(name);
        const back = rabbit && isOpenToFlux(rabbit) ? computesToUndrain(jobs.flux.view, rabbit.computes) : [];
        return (rabbit?.computes ?? []).map((link) => ({
          name: link.name,
          rabbit: name,
          link: link.status,
          ...inFlux(jobs.flux.view, link.name),
          toUndrain: back.includes(link.name),
        }));
      });
      return { stale: !cache.live, flux: jobs.flux.status(), computes };
    },
  ),
  reportFlux: endpoint(
    {
      route: "POST /flux",
      summary: "Report Flux's jobs and nodes, as warren watch-flux does",
      input: fluxReport,
      reply: status,
    },
    async ({ services: { jobs, permissions }, caller }, report) => {
      const lack = caller.subject && (await permissions.recent(caller).lacks([TO_REPORT_FLUX]));
      if (lack) throw new Refusal(403, "forbidden", lack);
      jobs.flux.take(report);
      return jobs.flux.status();
    },
  ),
};
