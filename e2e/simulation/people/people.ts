// The operators. They use Warren as the pages and scripts do, and remember exactly what they were shown.
import { isRefusal, type Refusal } from "@/lib/common/refusal";
import { approve, reject } from "@/lib/maintenance/requests/approvals";
import { confirm } from "@/lib/maintenance/requests/confirm";
import { answer, cancel } from "@/lib/maintenance/requests/interventions";
import { setRules } from "@/lib/maintenance/rules/pause-rules";
import { setPaused } from "@/lib/maintenance/requests/pause";
import { leaveOut } from "@/lib/maintenance/rolls/leave-out";
import { reportWork } from "@/lib/maintenance/rolls/work";
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { Finding } from "@/lib/maintenance/actions/guards/findings";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Plan } from "@/lib/maintenance/planning/plan";
import type { Operation, Step } from "@/lib/maintenance/operations/operation";
import { viewOperation } from "@/lib/maintenance/operations/views";
import type { History } from "../history";
import type { Life, Site } from "../site";

/** One request, with what its requester was shown. */
export interface Asked {
  person: string;
  plan: Plan;
  previewedAt: number;
  confirmedAt?: number;
  reason: string;
  /** A script made the request, and it leaves out `acceptChangedSteps`. */
  script: boolean;
  /** By rabbit: the findings that the person accepted, in the preview or later by answering a question. */
  seen: Map<string, Finding[]>;
}

export const callerFor = (name: string) => ({ name, account: null, subject: { name, groups: [] } });

/** A confirmation that accepts every warning of the plan. */
export const confirmationOf = ({ id, confirmation, rabbits }: Plan, reason: string) => ({
  planId: id,
  reason,
  confirmation,
  acknowledge: rabbits.flatMap(({ findings }) =>
    findings.flatMap(({ level, code }) => (level === "warning" ? code : [])),
  ),
});

const details = ({ action: _action, targets: _targets, force: _force, override: _override, ...rest }: Ask) =>
  Object.entries(rest)
    .map(([field, value]) => `, ${field} ${value}`)
    .join("");

export class People {
  /** By reason. Each request gets a unique reason, by which the checks find it again from a step or an annotation. */
  readonly asked = new Map<string, Asked>();
  /** By person: when they lost the right to write. The viewer never had it. */
  readonly lostRightsAt = new Map([["viewer", -Infinity]]);

  constructor(private readonly history: History) {}

  mayWrite(person: string) {
    return !this.lostRightsAt.has(person);
  }

  /**
   * Runs a call to Warren, for which a refusal is normal and any other error a failure. After a crash it never ends.
   */
  attempt(site: Site, what: string, work: (life: Life) => Promise<unknown>, refused?: (refusal: Refusal) => void) {
    const { tell, checks } = this.history;
    if (!site.life) return;
    work(site.life).catch((error: unknown) => {
      if (!isRefusal(error)) return checks.fail(6, `${what} threw ${(error as Error).stack}`);
      tell(`${site.name} refuses ${what}: ${error.message}`);
      refused?.(error);
    });
  }

  #later(delay: number) {
    return new Promise<void>((resolve) => this.history.time.after(delay, resolve));
  }

  request(site: Site, person: string, ask: Ask, thinksFor: number) {
    const { tell, dice, time, checks } = this.history;
    const caller = callerFor(person);
    const script = dice.chance(0.25);
    const reason = `reason-${dice.id()}.`;
    const what = `${ask.force ? "forced " : ""}${ask.action} of ${ask.targets}${ask.override ? " past the limits" : ""}${details(ask)}`;
    const work = async (life: Life) => {
      if (!life.cache.ready) return;
      const plan = await life.planner.preview(caller, ask);
      tell(
        `${person} previews the ${what} on ${site.name}: ${plan.rabbits
          .slice(0, 6)
          .map(({ name, verdict }) => `${name} ${verdict}`)
          .join(", ")}`,
      );
      const seen = new Map(plan.rabbits.map(({ name, findings }) => [name, [...findings]]));
      const asked: Asked = { person, plan, previewedAt: time.now, reason, script, seen };
      this.asked.set(reason, asked);
      await this.#later(thinksFor);
      if (site.life !== life) return;
      const given = { ...confirmationOf(plan, reason), acceptChangedSteps: !script };
      tell(`${person}${script ? "'s script" : ""} confirms the ${what}, for "${reason}"`);
      asked.confirmedAt = time.now;
      checks.requests.confirming(site, 1);
      try {
        // The viewer tries twice, so that check 5 can see whether the same refusal is recorded twice.
        if (person === "viewer") await confirm(life, caller, given).catch(() => undefined);
        await confirm(life, caller, given);
      } finally {
        checks.requests.confirming(site, -1);
      }
    };
    this.attempt(site, `${person}'s ${what}`, work, (refusal) =>
      checks.requests.refused(this.asked.get(reason), refusal),
    );
  }

  cancel(site: Site, person: string, chosen?: Step) {
    const { dice, tell, checks } = this.history;
    this.attempt(site, `${person}'s cancel`, async (life) => {
      const step = chosen ?? dice.pick(life.operations.active().filter(isUnfinished));
      if (!step) return;
      const { id, request } = step.operation;
      tell(`${person} cancels the ${request.action} of ${step.rabbit} on ${site.name}`);
      await cancel(life, callerFor(person), id, step.rabbit);
      const ended = life.operations.stepsOf(id).find((other) => other.id === step.id);
      if (ended?.message === "viewer cancelled it.")
        checks.fail(4, `The viewer cancelled a ${request.action} by ${request.actor}.`);
    });
  }

  answer(site: Site, person: string, thinksFor: number, chosen?: Step) {
    const { dice, tell, checks } = this.history;
    this.attempt(site, `${person}'s answer`, async (life) => {
      const { operations } = life;
      const step = chosen ?? dice.pick(operations.active().filter(({ state }) => state === "needs-answer"));
      if (!step) return;
      const { id, reason } = step.operation;
      const { questions = [] } = viewOperation(life, id).rabbits.find(({ name }) => name === step.rabbit) ?? {};
      await this.#later(thinksFor);
      if (site.life !== life) return;
      tell(
        `${person} answers for ${step.rabbit} on ${site.name}: ${questions.map(({ message }) => message).join(" ")}`,
      );
      if (person !== "viewer") this.seenBy(reason, step.rabbit).push(...questions);
      const given = {
        targets: step.rabbit,
        acknowledge: questions.map(({ code }) => code),
        questions: questions.map((question) => question.id),
      };
      const { approval, request } = step.operation;
      const needsAnother = approval && request.actor === person;
      await answer(life, callerFor(needsAnother ? "carol" : person), id, given);
      if (person === "viewer") checks.fail(4, "The viewer answered a question.");
    });
  }

  steer(site: Site, person: string, how: "pause" | "resume" | "approve" | "reject", operation: Operation) {
    const { id, request } = operation;
    const { tell, checks, time } = this.history;
    const caller = callerFor(person);
    tell(`${person} asks ${site.name} to ${how} the ${request.action} by ${request.actor}`);
    this.attempt(site, `${person}'s ${how}`, async (life) => {
      if (how === "approve") await approve(life, caller, id, {});
      else if (how === "reject") await reject(life, caller, id, "not now");
      else await setPaused(life, caller, id, how);
      if (person === "viewer" || (how === "approve" && person === request.actor))
        checks.fail(7, `${person} was let ${how} the ${request.action} by ${request.actor}.`);
      if (how === "approve" && checks.plans.isExpired(site, operation))
        checks.fail(7, `${person} was let approve the ${request.action} after it had expired.`);
      if (how === "approve") checks.plans.approved.add(id);
      if (how === "pause") checks.plans.pausedAt.set(id, time.now);
      if (how === "resume") checks.plans.pausedAt.delete(id);
    });
  }

  report(site: Site, { id }: Pick<Operation, "id">, rabbit: string, outcome: "done" | "failed") {
    const { tell, checks } = this.history;
    tell(`alice tells ${site.name} that the work on ${rabbit} is ${outcome}`);
    if (outcome === "done") checks.rolls.workReported(id, rabbit);
    checks.rolls.reportedByHand.add(`${id} ${rabbit}`);
    this.attempt(site, "alice's report", (life) =>
      reportWork(life, callerFor("alice"), id, { targets: rabbit, outcome, acknowledge: ["may-be-running"] }),
    );
  }

  leaveOut(site: Site, id: string, rabbits: string[]) {
    const { tell, checks } = this.history;
    tell(`alice lets a roll on ${site.name} go on without ${rabbits.join()}`);
    for (const rabbit of rabbits) checks.rolls.leftOut.add(`${id} ${rabbit}`);
    this.attempt(site, "alice's leave-out", (life) => leaveOut(life, callerFor("alice"), id, rabbits.join()));
  }

  setRules(site: Site, wanted: "pause" | "resume") {
    this.history.tell(`alice asks ${site.name} to ${wanted} the rules`);
    this.attempt(site, `alice's ${wanted}`, (life) => setRules(life, callerFor("alice"), wanted));
  }

  /** By rabbit: the questions answered for steps of a rule, which have no request in `asked`. */
  readonly #answersToRules = new Map<string, Finding[]>();

  /** The findings that were accepted for this rabbit, in the request with this reason. */
  seenBy(reason: string | null, rabbit: string) {
    const seen = this.asked.get(reason ?? "")?.seen ?? this.#answersToRules;
    if (!seen.has(rabbit)) seen.set(rabbit, []);
    return seen.get(rabbit) as Finding[];
  }
}
