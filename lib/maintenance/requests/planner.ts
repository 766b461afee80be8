// Makes plans, and keeps them until they are confirmed.
import { LRUCache } from "lru-cache";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { neededForAction, TO_OVERRIDE } from "@/lib/maintenance/permissions/needs";
import { type Inquiry, READ_ONLY } from "@/lib/maintenance/permissions/permissions";
import { expiringAfter, isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { returnsToFlux } from "@/lib/maintenance/actions/actions";
import { approvalFor } from "@/lib/maintenance/planning/approval";
import { type Ask, LATEST, missesDueTime, requestFor } from "@/lib/maintenance/planning/ask";
import { findingsOnTimes, type Free, freeAfter, type Outlook, outlookOf } from "@/lib/maintenance/planning/deadlines";
import { blocker, type Finding, info, warning } from "@/lib/maintenance/actions/guards/findings";
import { otherReasons } from "@/lib/maintenance/planning/other-reasons";
import {
  acts,
  afterOthers,
  assemblePlan,
  letsJobsFinish,
  type Plan,
  planStep,
  unknownStep,
  untilItsStart,
  withFindings,
  withWait,
} from "@/lib/maintenance/planning/plan";
import { userNoticeOf } from "@/lib/maintenance/planning/user-notice";
import type { Request, Situation } from "@/lib/maintenance/actions/situation";
import { firstStartOf, waitForTime } from "@/lib/maintenance/scheduling/timing";
import { otherOperations } from "./other-operations";
import { expandHostlist, MOST_HOSTS } from "@/lib/model/hostlists/hostlist";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { claimOf, isLimited, type WaitingList, mayHaveToWait } from "@/lib/maintenance/engine/admission/waiting-list";
import { atOnceAmong } from "@/lib/maintenance/engine/admission/at-once";
import { faultsFor } from "@/lib/maintenance/engine/rabbit-facts";
import { renewsReason, replacedBy, replacing } from "@/lib/maintenance/engine/cancelling/replacing";
import type { Services } from "@/lib/maintenance/engine/services";
import { computesStanding } from "@/lib/maintenance/engine/step-computes";

export const PLAN_LASTS = 15 * 60_000;
const MOST_PEOPLE_WITH_PLANS = 200;

/** `reviews` is the operation that the plan shows to its approver. */
type Kept = { plan: Plan; request: Request; reviews?: string };

const OVERRIDE = warning(
  "limit-override",
  "This goes past the limits and the drain buffer, and is recorded as an override.",
);

const noWorkerFor = ({ workers }: Services, { run }: Request) =>
  run !== undefined &&
  !workers.offers(run) &&
  info("no-worker", `No worker that offers ${run} is running at the moment. No rabbit goes out until one is.`);

const goesInTurns = ({ action, atOnce }: Pick<Ask, "action" | "atOnce">, rabbits: number) =>
  rabbits > (atOnce ?? (action === "roll" ? 1 : Infinity));

export class Planner {
  /** Each person has their own room, so that nobody's plans push out another's. */
  readonly #kept: LRUCache<string, LRUCache<string, Kept>>;

  constructor(
    private readonly services: Services,
    private readonly waitingList: WaitingList,
  ) {
    this.#kept = new LRUCache({ max: MOST_PEOPLE_WITH_PLANS, ...expiringAfter(PLAN_LASTS, services.clock) });
  }

  async preview(caller: Caller, ask: Ask): Promise<Plan> {
    const { services } = this;
    const names = expandHostlist(ask.targets);
    if (names.length === 0) throw new Refusal(400, "bad-hostlist", "Name at least one rabbit.");
    const request = requestFor(
      ask.notBefore === LATEST ? { ...ask, notBefore: this.#latestStart(ask, names) } : ask,
      caller.name,
      {
        isLimited: isLimited(services, ask.action),
        healthyFor: services.settings.healthyFor,
        managesComputes: services.computeManagement.isOn,
        commands: services.workers.commands(),
      },
      services.clock.now(),
    );
    const denials = await this.denials(caller, request, names, services.permissions.recent(caller));
    const plan = this.plan(request, names, (name) => services.cache.rabbit(name), denials);
    return this.keep(caller, { plan, request });
  }

  #outlookOf(ask: Pick<Ask, "action" | "dueBy" | "atOnce">, rabbits: Situation["rabbit"][]): Outlook {
    const { jobs, clock } = this.services;
    const inTurns = goesInTurns(ask, rabbits.length);
    return outlookOf(jobs.notes, rabbits, { dueBy: ask.dueBy, inTurns }, clock.now());
  }

  /** Undefined for now. */
  #latestStart(ask: Ask, names: string[]): string | undefined {
    const { cache, clock } = this.services;
    if (!ask.dueBy || ask.window || !letsJobsFinish(ask))
      throw new Refusal(
        400,
        "bad-request",
        "The latest start is for taking rabbits out by a due time, with no window.",
      );
    const { startBy, startNote } = this.#outlookOf(ask, present(names.map((name) => cache.rabbit(name))));
    if (!startBy) throw new Refusal(409, "no-latest-start", `${startNote} Give a start time, or start now.`);
    return Date.parse(startBy) > clock.now() ? startBy : undefined;
  }

  keep({ name }: Caller, kept: Kept): Plan {
    const own =
      this.#kept.get(name) ??
      new LRUCache<string, Kept>({
        maxSize: MOST_HOSTS + 1000,
        sizeCalculation: ({ plan }) => plan.rabbits.length + 4,
        ...expiringAfter(PLAN_LASTS, this.services.clock),
      });
    // A timer for each plan would keep the whole request that made it in memory.
    for (const plans of [this.#kept, own]) plans.purgeStale();
    this.#kept.set(name, own.set(kept.plan.id, kept));
    return kept.plan;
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

  /** `own` is the operation that this plans again, if it has been confirmed. */
  plan(
    request: Request,
    names: string[],
    rabbitOf: (name: string) => Rabbit | null,
    denials: Map<string, Finding>,
    own?: string,
  ): Plan {
    const { services, waitingList } = this;
    const { settings: policy, cache, clock, chance } = services;
    const now = clock.now();
    const later = waitForTime(request, now);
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
        computes: computesStanding(services, request, name),
        hasDrainedComputes: services.computeDrains.get(name) !== undefined,
        notes: services.jobs.notes,
        lacksController: cache.index.downController !== null,
        faults: faultsFor(services, request.action, rabbit),
        problems: services.problems.ofRabbit(name),
        causes: services.history.openCauses(name),
        renewsReason: renewsReason(replaced),
      };
      const beside = otherOperations(services, request, name, own);
      const others = present([denials.get(name), request.override && OVERRIDE, ...replaced.map(replacing), ...beside]);
      const alone = planStep(situation, others);
      const step =
        request.action === "roll" && beside.some(({ code }) => code === "other-operation") ? afterOthers(alone) : alone;
      const looksAgain = later?.on === "start" && step.verdict === "nothing" && request.action !== "roll";
      return { step: looksAgain ? untilItsStart(step) : step, situation };
    });

    // The plan's steps have no ids yet, so they stand behind all that do.
    const idAt = (at: number) => Number.MAX_SAFE_INTEGER - names.length + at;
    const acting = planned.flatMap(({ step, situation }, at) =>
      situation && acts(step) ? { step, situation, at } : [],
    );
    const claims =
      later || !mayHaveToWait(services, request)
        ? []
        : [
            ...waitingList.claims().filter(({ step }) => !replacedSteps.has(step)),
            ...acting.map(({ step, situation, at }) =>
              claimOf(services, situation, {
                step: idAt(at),
                arrival: idAt(0),
                knownOut: step.out,
                sent: false,
                placed: false,
              }),
            ),
          ];
    const waits = waitingList.schedule(
      () => cache.rabbits(),
      claims,
      new Map([[idAt(0), atOnceAmong(services, request, [])]]),
    );
    const batch = acting.map(({ step, situation }) => ({ situation, stages: step.stages }));
    const outForOtherReasons = otherReasons(returnsToFlux(request.action) ? batch : [], request.actor);

    const approval = approvalFor(policy.requireApproval, request, acting.length);
    const rabbits = planned.flatMap(({ situation }) => situation?.rabbit ?? []);
    const outlook = this.#outlookOf(request, rabbits);
    const start = firstStartOf(request, now);
    const isWarned = acting.some(({ step }) => step.findings.some(({ code }) => code === "job-past-due"));
    const onTimes = letsJobsFinish(request)
      ? findingsOnTimes(outlook, rabbits, { startsAt: later && start, isWarned })
      : [];
    const forAll = [missesDueTime(request, now), ...onTimes, noWorkerFor(services, request)];
    const steps = planned.map(({ step }, at) => {
      const waiting = withFindings(
        withWait(step, later ?? waits.get(idAt(at)), Boolean(later) || !isLimited(services, request.action)),
        present([outForOtherReasons.get(step.name), ...(acts(step) ? forAll : [])]),
      );
      return approval && acts(step)
        ? { ...withFindings(waiting, [info("needs-approval", approval)]), verdict: "wait" as const }
        : waiting;
    });
    const { actor: _actor, source: _source, ignoresStatus: _ignoresStatus, ...asked } = request;
    const times = { freeAt: outlook.freeAt, startBy: letsJobsFinish(request) ? outlook.startBy : null };
    const startsAt = start > now ? isoTime(start) : null;
    const taken = acting.map(({ situation }) => situation.rabbit);
    const free: Free =
      goesInTurns(request, taken.length) || acting.some(({ at }) => waits.has(idAt(at)))
        ? { is: "in turns" }
        : freeAfter(services.jobs.notes, taken, start, now);
    const plan = assemblePlan({ id: chance.id(), ...asked, approval, ...times, startsAt, free }, steps, policy);
    return { ...plan, notice: userNoticeOf(plan, { cluster: services.clusterName, now }) };
  }
}
