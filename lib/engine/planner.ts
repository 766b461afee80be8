// Makes plans, and keeps them until they are confirmed.
import { LRUCache } from "lru-cache";
import type { Caller } from "@/lib/access/caller";
import { neededForAction, TO_OVERRIDE } from "@/lib/access/needs";
import { type Inquiry, READ_ONLY } from "@/lib/access/permissions";
import { expiringAfter } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { replaces, returnsToFlux } from "@/lib/maintenance/actions";
import { blocker, type Finding, info, warning } from "@/lib/maintenance/findings";
import { otherReasons } from "@/lib/maintenance/other-reasons";
import { acts, assemblePlan, type Plan, planStep, unknownStep, withFindings, withWait } from "@/lib/maintenance/plan";
import { type Action, isDrain, type Request, type Situation } from "@/lib/maintenance/situation";
import type { Step } from "@/lib/operations/operation";
import { expandHostlist, MOST_HOSTS } from "@/lib/rabbits/hostlist";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import { claimOf, type Line, takesTurns } from "./line";
import type { Services } from "./services";

export const PLAN_LASTS = 15 * 60_000;
const MOST_PEOPLE_WITH_PLANS = 200;

export type Ask = { action: Action; targets: string; force?: boolean; override?: boolean };
type Kept = { plan: Plan; request: Request };

/** The unfinished steps on the rabbit that this request cancels. */
export const replacedBy = ({ operations }: Services, { action }: Request, rabbit: string) =>
  operations.unfinishedOn(rabbit).filter(({ operation }) => replaces(action, operation.request.action));

export const renewsReason = (replaced: Step[]) =>
  replaced.some(
    ({ operation, renewsReason: inherited, made }) =>
      ["enable", "restore"].includes(operation.request.action) ||
      (inherited && !made.some(({ kind }) => kind === "disable")),
  );

const replacing = ({ operation: { id, request, reason } }: Step) =>
  warning(
    "replaces-operation",
    `This cancels the unfinished ${request.action} by ${request.actor}${reason ? ` ("${reason}")` : ""}.`,
    [id],
  );

const OVERRIDE = warning(
  "limit-override",
  "This goes past the limits and the drain buffer, and is recorded as an override.",
);

export class Planner {
  /** Each person has their own room, so that nobody's plans push out another's. */
  readonly #kept: LRUCache<string, LRUCache<string, Kept>>;

  constructor(
    private readonly services: Services,
    private readonly line: Line,
  ) {
    this.#kept = new LRUCache({ max: MOST_PEOPLE_WITH_PLANS, ...expiringAfter(PLAN_LASTS, services.clock) });
  }

  /** `ignored` are fields of the request that this Warren does not know. */
  async preview(
    caller: Caller,
    { action, targets, force = false, override = false }: Ask,
    ignored: string[] = [],
  ): Promise<Plan> {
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
    const plan = this.plan(request, names, (name) => services.cache.rabbit(name), denials);
    if (ignored.length === 0) return this.keep(plan, request);
    const note = info("ignored-fields", `Warren does not know ${listed(ignored)}, and goes on without.`);
    return this.keep({ ...plan, rabbits: plan.rabbits.map((step) => withFindings(step, [note])) }, request);
  }

  keep(plan: Plan, request: Request): Plan {
    const own =
      this.#kept.get(request.actor) ??
      new LRUCache<string, Kept>({
        maxSize: MOST_HOSTS + 1000,
        sizeCalculation: (kept) => kept.plan.rabbits.length + 4,
        ...expiringAfter(PLAN_LASTS, this.services.clock),
      });
    // A timer for each plan would keep the whole request that made it in memory.
    for (const plans of [this.#kept, own]) plans.purgeStale();
    this.#kept.set(request.actor, own.set(plan.id, { plan, request }));
    return plan;
  }

  /** A plan is only its maker's to confirm: nobody else saw the preview. */
  find(id: string, caller: Caller): Kept | undefined {
    return this.#kept.get(caller.name)?.get(id);
  }

  /** Why the caller may not do this, by rabbit. */
  async denials(caller: Caller, request: Request, names: string[], inquiry: Inquiry): Promise<Map<string, Finding>> {
    const { settings, cache } = this.services;
    const { trouble } = cache.status();
    const forAll = settings.readOnly
      ? blocker("read-only", READ_ONLY)
      : trouble && blocker("stale", `Warren has had no live view of the cluster since ${trouble.since}.`);
    if (forAll) return new Map(names.map((name) => [name, forAll]));

    const rabbits = names.flatMap((name) => cache.rabbit(name) ?? []);
    const found = await Promise.all(
      rabbits.map(async (rabbit) => {
        const needs = neededForAction(request.action, rabbit, settings);
        const lack = await inquiry.lacks(request.override && caller.subject ? [...needs, TO_OVERRIDE] : needs);
        return lack !== null && ([rabbit.name, blocker("forbidden", lack)] as const);
      }),
    );
    return new Map(present(found));
  }

  plan(
    request: Request,
    names: string[],
    rabbitOf: (name: string) => Rabbit | null,
    denials: Map<string, Finding>,
  ): Plan {
    const { services, line } = this;
    const { settings: policy, cache, clock, chance } = services;
    const now = clock.now();
    const replacedSteps = new Set<number>();
    const planned = names.map((name) => {
      const rabbit = rabbitOf(name);
      if (!rabbit) return { step: unknownStep(name, cache.index.rabbitOf(name)), situation: null };
      const replaced = replacedBy(services, request, name);
      for (const { id } of replaced) replacedSteps.add(id);
      const situation: Situation = {
        rabbit,
        request,
        policy,
        now,
        made: [],
        quietFor: null,
        renewsReason: renewsReason(replaced),
      };
      const others = present([denials.get(name), request.override && OVERRIDE, ...replaced.map(replacing)]);
      return { step: planStep(situation, others), situation };
    });

    // The plan's steps have no ids yet, so they stand behind all that do.
    const idAt = (at: number) => Number.MAX_SAFE_INTEGER - names.length + at;
    const acting = planned.flatMap(({ step, situation }, at) =>
      situation && acts(step) ? { step, situation, at } : [],
    );
    const claims = !takesTurns(services, request)
      ? []
      : [
          ...line.claims().filter(({ step }) => !replacedSteps.has(step)),
          ...acting.map(({ step, situation, at }) =>
            claimOf(situation, { step: idAt(at), arrival: idAt(0), knownOut: step.out, sent: false }),
          ),
        ];
    const waits = line.schedule(() => cache.rabbits(), claims);
    const batch = acting.map(({ step, situation }) => ({ rabbit: situation.rabbit, stages: step.stages }));
    const cautions = otherReasons(returnsToFlux(request.action) ? batch : [], request.actor);

    const steps = planned.map(({ step }, at) =>
      withFindings(withWait(step, waits.get(idAt(at))), present([cautions.get(step.name)])),
    );
    const { action, force, override } = request;
    return assemblePlan({ id: chance.id(), action, force, override }, steps, policy);
  }
}
