// Makes plans, and keeps them until they are confirmed.
import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Caller } from "@/lib/access/caller";
import { neededForAction, TO_OVERRIDE } from "@/lib/access/needs";
import { type Inquiry, READ_ONLY } from "@/lib/access/permissions";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { type Action, isDrain, type Request } from "@/lib/maintenance/actions";
import { blocker, type Finding, warning } from "@/lib/maintenance/findings";
import { acts, assemblePlan, type Plan, planStep, unknownStep, withHold } from "@/lib/maintenance/plan";
import { expandHostlist, MOST_HOSTS } from "@/lib/rabbits/hostlist";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import { joinRabbit } from "@/lib/rabbits/rabbit";
import { claimOf, holdsFor, takesTurns } from "./admission";
import type { Queue } from "./queue";
import type { Services } from "./services";

export const PLAN_LASTS = 15 * 60_000;

export type Ask = { action: Action; targets: string; force?: boolean; override?: boolean };
type Kept = { plan: Plan; request: Request };

export class Planner {
  readonly #kept = new LRUCache<string, Kept>({
    ttl: PLAN_LASTS,
    maxSize: MOST_HOSTS + 1000,
    sizeCalculation: ({ plan }) => plan.rabbits.length + 4,
  });

  constructor(
    private readonly services: Services,
    private readonly queue: Queue,
  ) {}

  async preview(caller: Caller, { action, targets, force = false, override = false }: Ask): Promise<Plan> {
    const { services } = this;
    const names = expandHostlist(targets);
    if (names.length === 0) throw new Refusal(400, "bad-hostlist", "Name at least one rabbit.");
    const request: Request = {
      action,
      actor: caller.name,
      source: "warren",
      force: force && isDrain(action),
      override: override && takesTurns(services, { action }),
    };
    const denials = await this.denials(caller, request, names, services.permissions.recent(caller));
    return this.keep(this.plan(request, names, services.cache.index, denials), request);
  }

  keep(plan: Plan, request: Request): Plan {
    // A timer for each plan would keep the whole request that made it in memory.
    this.#kept.purgeStale();
    this.#kept.set(plan.id, { plan, request });
    return plan;
  }

  /** A plan is only its maker's to confirm: nobody else saw the preview. */
  find(id: string, caller: Caller): Kept | undefined {
    const kept = this.#kept.get(id);
    return kept?.request.actor === caller.name ? kept : undefined;
  }

  /** Why the caller may not do this, by rabbit. */
  async denials(caller: Caller, request: Request, names: string[], inquiry: Inquiry): Promise<Map<string, Finding>> {
    const { settings, cache } = this.services;
    const { trouble } = cache.status();
    const forAll = settings.readOnly
      ? blocker("read-only", READ_ONLY)
      : trouble && blocker("stale", `Warren has had no live view of the cluster since ${trouble.since}.`);
    if (forAll) return new Map(names.map((name) => [name, forAll]));

    const found = await Promise.all(
      names.map(async (name) => {
        const rabbit = cache.rabbit(name);
        const needs = rabbit ? neededForAction(request.action, rabbit, settings) : [];
        const lack = await inquiry.lacks(request.override && caller.subject ? [...needs, TO_OVERRIDE] : needs);
        return lack !== null && ([name, blocker("forbidden", lack)] as const);
      }),
    );
    return new Map(present(found));
  }

  plan(request: Request, names: string[], index: ObjectIndex, denials: Map<string, Finding>): Plan {
    const { services } = this;
    const { settings: policy, cache } = services;
    const now = Date.now();
    const planned = names.map((name) => {
      const rabbit = joinRabbit(index, name);
      if (!rabbit) return { step: unknownStep(name, cache.index.rabbitOf(name)), situation: null };
      const situation = { rabbit, request, policy, now, made: [], quietSince: null };
      return { step: planStep(situation, present([denials.get(name), ...this.#cautions(request, name)])), situation };
    });

    const targets = new Set(names);
    const claims = takesTurns(services, request)
      ? [
          ...this.queue.claims().filter(({ rabbit }) => !targets.has(rabbit)),
          ...planned.flatMap(({ step, situation }) => (situation && acts(step) ? [claimOf(situation)] : [])),
        ]
      : [];
    const holds = holdsFor(services, claims, () => cache.rabbits());
    const { action, force, override } = request;
    const steps = planned.map(({ step }) => withHold(step, holds.get(step.name)));
    return assemblePlan({ id: randomUUID(), action, force, override }, steps, policy);
  }

  #cautions({ override }: Request, name: string): (Finding | false | undefined)[] {
    const earlier = this.services.operations.unfinishedOn(name)?.operation;
    return [
      override &&
        warning("limit-override", "This goes past the limits and the drain buffer, and is recorded as an override."),
      earlier &&
        warning(
          "replaces-operation",
          `This cancels the unfinished ${earlier.request.action} by ${earlier.request.actor}.`,
          [earlier.id],
        ),
    ];
  }
}
