import { endpoint } from "@/lib/server/api/endpoint";
import { nothing } from "@/lib/server/api/fields";
import { type RabbitNeeds, readRabbit, readTaintCheck, readTerminatingPods } from "@/lib/server/api/reads";
import { requireShowable } from "@/lib/server/api/require-ready";
import * as schemas from "@/lib/server/api/schemas/fleet-schemas";
import type { Feed } from "@/lib/server/live/feed";

type Needs = RabbitNeeds & { feed: Feed };

export const FLEET_ENDPOINTS = {
  rabbits: endpoint(
    { route: "GET /rabbits", summary: "Every rabbit, by name", input: nothing, reply: schemas.fleet },
    ({ cache, feed }: Needs) => {
      requireShowable(cache);
      return feed.fleetJson();
    },
  ),
  rabbit: endpoint(
    {
      route: "GET /rabbits/{name}",
      summary: "One rabbit, with its jobs, pods, computes and drives",
      input: schemas.rabbitName,
      reply: schemas.rabbit,
    },
    (needs: Needs, { name }) => readRabbit(needs, name),
  ),
  pods: endpoint(
    {
      route: "GET /pods",
      summary: "Terminating pods on rabbits, and on Nodes that are gone",
      input: nothing,
      reply: schemas.terminatingPods,
    },
    ({ cache }: Needs) => readTerminatingPods(cache),
  ),
  taintCheck: endpoint(
    {
      route: "GET /taint-check",
      summary: "The workloads that a taint would evict or keep off",
      input: schemas.taintCheckRequest,
      reply: schemas.taintCheck,
    },
    ({ cache }: Needs, input) => readTaintCheck(cache, input),
  ),
};
