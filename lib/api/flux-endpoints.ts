import * as z from "zod";
import { TO_REPORT_FLUX } from "@/lib/access/needs";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { fluxReport } from "@/lib/jobs/flux-report";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import { computesWith } from "@/lib/model/flux/drains";
import { inFlux } from "@/lib/model/flux/flux-view";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import { refuseOddTimes } from "@/lib/planning/ask";
import { outlookOf } from "@/lib/planning/deadlines";
import { endpoint } from "./endpoint";
import { hostlist, optional, text, time } from "./fields";
import { requireReady } from "./require-ready";

const status = z.looseObject({ state: z.enum(["none", "live", "silent"]), since: text, partial: z.boolean() });
const compute = z.looseObject({
  name: z.string(),
  rabbit: z.string(),
  link: z.string(),
  scheduler: z.enum(["up", "drained", "down"]).nullable().describe("Its state in Flux, or null for unknown"),
  draining: z.boolean().describe("It is drained, and a job still runs on it"),
  reason: text.describe("The one that Flux shows, which is the first"),
  reasons: z.array(z.string()).nullable().describe("Those of every drain since its last undrain, or null for unknown"),
  toUndrain: z
    .boolean()
    .describe("Every one of those was for a lost link or a maintenance that is over, and its rabbit is in service"),
});

const namesOrAll = (index: ObjectIndex, given: string | undefined) =>
  given === undefined ? index.names() : [...rabbitsNamed(index, given)];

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
      const { cache, jobs, memories } = services;
      const names = namesOrAll(cache.index, given.rabbit);
      const computes = names.sort(compareNames).flatMap((name) => {
        const rabbit = cache.rabbit(name);
        const { inHand } = memories.contextOf(name).known;
        const back = rabbit && isOpenToFlux(rabbit) ? computesWith(["over"], jobs.notes, rabbit.computes, inHand) : [];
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
  free: endpoint(
    {
      route: "GET /free",
      summary: "When some rabbits are free of their jobs, and the latest start for a due time",
      input: z.object({ rabbit: optional(hostlist), dueBy: optional(time) }),
      reply: z.looseObject({
        stale: z.boolean(),
        freeAt: text,
        freeNote: z.string().describe("The same in words, or what makes it unknown"),
        startBy: text,
        startNote: text,
      }),
    },
    ({ services }, { rabbit, dueBy }) => {
      requireReady(services);
      const { cache, jobs, clock } = services;
      refuseOddTimes({ dueBy }, clock.now());
      const rabbits = present(namesOrAll(cache.index, rabbit).map((name) => cache.rabbit(name)));
      return { stale: !cache.live, ...outlookOf(jobs.notes, rabbits, { dueBy }, clock.now()) };
    },
  ),
  reportFlux: endpoint(
    {
      route: "POST /flux",
      summary: "Report Flux's jobs and nodes, as warren watch-flux does",
      input: fluxReport,
      reply: status,
    },
    async ({ services, caller }, report) => {
      const { jobs, permissions } = services;
      const lack = caller.subject && (await permissions.recent(caller).lacks([TO_REPORT_FLUX]));
      if (lack) throw new Refusal(403, "forbidden", lack);
      requireReady(services);
      jobs.flux.take(report);
      return jobs.flux.status();
    },
  ),
};
