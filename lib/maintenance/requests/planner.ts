// Makes the plan that a person previews, and keeps it in memory, so that the confirmation can be compared with it.
import { LRUCache } from "lru-cache";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { Situations } from "@/lib/maintenance/engine/situations";
import { asRollsClaim, obstacleToRolling } from "@/lib/maintenance/engine/admission/roll-order";
import { awaitedWave, placesIn } from "@/lib/maintenance/operations/places";
import type { AtOnce } from "@/lib/maintenance/scheduling/schedule";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Workers } from "@/lib/maintenance/operations/workers";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { neededForAction, type RightsPolicy, TO_OVERRIDE } from "@/lib/maintenance/permissions/required";
import { type Inquiry, type Permissions, READ_ONLY } from "@/lib/maintenance/permissions/permissions";
import { type Chance, type Clock, expiringAfter, isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { approvalFor, type ApprovalRule } from "@/lib/maintenance/planning/approval";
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
  type PlanStep,
  planStep,
  unknownStep,
  untilItsStart,
  withFindings,
  withWait,
} from "@/lib/maintenance/planning/plan";
import { userNoticeOf } from "@/lib/maintenance/planning/user-notice";
import type { Waiting } from "@/lib/maintenance/actions/progress";
import type { Request, Situation } from "@/lib/maintenance/actions/situation";
import { firstStartOf, waitForTime } from "@/lib/maintenance/scheduling/timing";
import { isRoll, returnsToFlux } from "@/lib/model/actions/traits";
import type { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import { otherOperations } from "./other-operations";
import { expandHostlist, MOST_HOSTS } from "@/lib/model/hostlists/hostlist";
import type { DrainPolicy, Rabbit } from "@/lib/model/rabbits/rabbit";
import {
  claimOf,
  isLimited,
  type LimitPolicy,
  mayHaveToWait,
  type WaitingList,
} from "@/lib/maintenance/engine/admission/waiting-list";
import { replacedBy, replacing } from "@/lib/maintenance/engine/cancelling/replacing";

export type PlannerSettings = DrainPolicy &
  LimitPolicy &
  RightsPolicy & { readOnly: boolean; healthyFor: string; requireApproval: ApprovalRule[] };

type Needs = {
  cache: ClusterCache;
  jobs: JobBoard;
  operations: OperationStore;
  workers: Workers;
  computeManagement: ComputeManagement;
  permissions: Permissions;
  memories: Memories;
  situations: Situations;
  waitingList: WaitingList;
  clock: Clock;
  chance: Chance;
  clusterName: string;
  settings: PlannerSettings;
};

export const PLAN_LASTS = 15 * 60_000;
const MOST_PEOPLE_WITH_PLANS = 200;

/** `reviews` is set on a plan that was made for an approver, and is the id of the operation under review. */
type Kept = { plan: Plan; request: Request; reviews?: string };

/** A plan's step that has something to do, with a stand-in for the id that it would get. */
type ActingStep = { step: PlanStep; situation: Situation; id: number };

const OVERRIDE = warning(
  "limit-override",
  "This goes past the limits and the drain buffer, and is recorded as an override.",
);

const noWorkerFor = (workers: Workers, { run }: Request) =>
  run !== undefined &&
  !workers.offers(run) &&
  info("no-worker", `No worker that offers ${run} is running at the moment. No rabbit goes out until one is.`);

/** Whether the request has more rabbits than it takes out at once. */
const goesInTurns = ({ action, atOnce }: Pick<Ask, "action" | "atOnce">, rabbits: number) =>
  rabbits > (atOnce ?? (isRoll(action) ? 1 : Infinity));

/** How many of a request's rabbits may go out at first. A roll's first wave can be smaller than its `atOnce`. */
const placesAtStart = (request: Request): AtOnce => ({
  most: request.atOnce === undefined ? Infinity : placesIn({ request }, []),
  taken: 0,
  awaits: awaitedWave({ request }, []),
});

export class Planner {
  /**
   * By person, and then by plan id. Each person has a cache of their own, so that nobody's plans push out another's.
   */
  readonly #kept: LRUCache<string, LRUCache<string, Kept>>;

  constructor(private readonly needs: Needs) {
    this.#kept = new LRUCache({ max: MOST_PEOPLE_WITH_PLANS, ...expiringAfter(PLAN_LASTS, needs.clock) });
  }

  async preview(caller: Caller, ask: Ask): Promise<Plan> {
    const { cache, workers, computeManagement, permissions, settings, clock } = this.needs;
    const names = expandHostlist(ask.targets);
    if (names.length === 0) throw new Refusal(400, "bad-hostlist", "Name at least one rabbit.");
    const request = requestFor(
      ask.notBefore === LATEST ? { ...ask, notBefore: this.#latestStart(ask, names) } : ask,
      caller.name,
      {
        isLimited: isLimited(settings, ask.action),
        healthyFor: settings.healthyFor,
        managesComputes: computeManagement.isOn,
        commands: workers.commands(),
      },
      clock.now(),
    );
    const denials = await this.denials(caller, request, names, permissions.recent(caller));
    const plan = this.plan(request, names, (name) => cache.rabbit(name), denials);
    return this.keep(caller, { plan, request });
  }

  #outlookOf(ask: Pick<Ask, "action" | "dueBy" | "atOnce">, rabbits: Situation["rabbit"][]): Outlook {
    const { jobs, clock } = this.needs;
    const inTurns = goesInTurns(ask, rabbits.length);
    return outlookOf(jobs.siteInsight, rabbits, { dueBy: ask.dueBy, inTurns }, clock.now());
  }

  /** The latest start time that still meets the due time. Undefined if that has passed, which means to start now. */
  #latestStart(ask: Ask, names: string[]): string | undefined {
    const { cache, clock } = this.needs;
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
        ...expiringAfter(PLAN_LASTS, this.needs.clock),
      });
    // Expired plans are purged here, and not by timers. A timer for each plan would keep the whole HTTP request that
    // made it in memory.
    for (const plans of [this.#kept, own]) plans.purgeStale();
    this.#kept.set(name, own.set(kept.plan.id, kept));
    return kept.plan;
  }

  /** Finds only the caller's own plans. Nobody else saw the preview, so nobody else may confirm it. */
  find(id: string, caller: Caller): Kept | undefined {
    return this.#kept.get(caller.name)?.get(id);
  }

  /** Why the caller may not do this, by rabbit. */
  async denials(caller: Caller, request: Request, names: string[], inquiry: Inquiry): Promise<Map<string, Finding>> {
    const { settings, cache } = this.needs;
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

  /**
   * Plans the request on the rabbits that `rabbitOf` gives: the cache's for a preview, and fresh reads for a
   * confirmation. `own` is the id of the operation itself, when one that is confirmed already is planned again for its
   * approver.
   */
  plan(
    request: Request,
    names: string[],
    rabbitOf: (name: string) => Rabbit | null,
    denials: Map<string, Finding>,
    own?: string,
  ): Plan {
    const { cache, jobs, operations, workers, situations, clock, chance } = this.needs;
    const { settings: policy, clusterName } = this.needs;
    const now = clock.now();
    const later = waitForTime(request, now);
    // 1. Plan each rabbit by itself.
    const replacedSteps = new Set<number>();
    const planned = names.map((name) => {
      const rabbit = rabbitOf(name);
      if (!rabbit) return { step: unknownStep(name, cache.index.rabbitOf(name)), situation: null };
      const replaced = replacedBy(operations, request, name);
      for (const { id } of replaced) replacedSteps.add(id);
      const situation = situations.ofPreview(request, rabbit, replaced, now);
      const beside = otherOperations(operations, request, name, own);
      const others = present([denials.get(name), request.override && OVERRIDE, ...replaced.map(replacing), ...beside]);
      const alone = planStep(situation, others);
      const waitsForOthers = isRoll(request.action) && beside.some(({ code }) => code === "other-operation");
      const step = waitsForOthers ? afterOthers(alone) : alone;
      const looksAgain = later?.on === "start" && step.verdict === "nothing" && !isRoll(request.action);
      return { step: looksAgain ? untilItsStart(step) : step, situation };
    });

    // 2. Find out which of them would have to wait in line. A step has no id yet, so give it one that sorts last.
    const idAt = (at: number) => Number.MAX_SAFE_INTEGER - names.length + at;
    const acting = planned.flatMap(({ step, situation }, at) =>
      situation && acts(step) ? { step, situation, id: idAt(at) } : [],
    );
    const joinsLineNow = !later && mayHaveToWait(policy, request);
    const waits = joinsLineNow ? this.#waitsOf(request, acting, idAt(0), replacedSteps) : new Map<number, Waiting>();

    // 3. Add the findings that depend on the whole batch, or on the time.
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
    const forAll = [missesDueTime(request, now), ...onTimes, noWorkerFor(workers, request)];
    const steps = planned.map(({ step }, at) => {
      const isOwnWait = Boolean(later) || !isLimited(policy, request.action);
      const waiting = withFindings(
        withWait(step, later ?? waits.get(idAt(at)), isOwnWait),
        present([outForOtherReasons.get(step.name), ...(acts(step) ? forAll : [])]),
      );
      return approval && acts(step)
        ? { ...withFindings(waiting, [info("needs-approval", approval)]), verdict: "wait" as const }
        : waiting;
    });

    // 4. Put the plan together.
    const { actor: _actor, source: _source, ignoresStatus: _ignoresStatus, ...asked } = request;
    const times = { freeAt: outlook.freeAt, startBy: letsJobsFinish(request) ? outlook.startBy : null };
    const startsAt = start > now ? isoTime(start) : null;
    const taken = acting.map(({ situation }) => situation.rabbit);
    const free: Free =
      goesInTurns(request, taken.length) || acting.some(({ id }) => waits.has(id))
        ? { is: "in turns" }
        : freeAfter(jobs.siteInsight, taken, start, now);
    const plan = assemblePlan({ id: chance.id(), ...asked, approval, ...times, startsAt, free }, steps, policy);
    return { ...plan, notice: userNoticeOf(plan, { cluster: clusterName, now }) };
  }

  /** What each of a plan's steps would wait for, if it joined the line now and the steps that it replaces left it. */
  #waitsOf(request: Request, acting: ActingStep[], arrival: number, replaced: Set<number>): Map<number, Waiting> {
    const { cache, operations, waitingList, settings } = this.needs;
    const inLine = waitingList.claims().filter(({ step }) => !replaced.has(step));
    const passedOver = new Map<number, Waiting>();
    const joining = acting.flatMap(({ step, situation, id }) => {
      const claim = claimOf(settings, situation, { step: id, arrival, knownOut: step.out, sent: false, placed: false });
      if (!isRoll(request.action)) return claim;
      // A roll chooses by the cache, so this does too.
      const rabbit = cache.rabbit(step.name) ?? situation.rabbit;
      const obstacle = obstacleToRolling(operations, rabbit);
      if (!obstacle) return asRollsClaim(claim, rabbit);
      // As a wait for a slot, so that the preview lists the rabbit among those whose turn comes later.
      passedOver.set(id, { ...obstacle.waiting, on: "slot" });
      return [];
    });
    const places = new Map([[arrival, placesAtStart(request)]]);
    return new Map([...passedOver, ...waitingList.schedule(() => cache.rabbits(), [...inLine, ...joining], places)]);
  }
}
