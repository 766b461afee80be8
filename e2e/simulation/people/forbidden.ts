// People who try what Warren must refuse. Each attempt is right in every other way, so only the one rule can stop it.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { questionsOf } from "@/lib/maintenance/operations/views";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { approve, reject } from "@/lib/maintenance/requests/approvals";
import { type Confirmation, confirm } from "@/lib/maintenance/requests/confirm";
import { answer } from "@/lib/maintenance/requests/interventions";
import { setPaused } from "@/lib/maintenance/requests/pause";
import { attend, reportWork } from "@/lib/maintenance/rolls/work";
import { setRules } from "@/lib/maintenance/rules/pause-rules";
import type { History } from "../history";
import { callerFor, confirmationOf } from "./people";
import type { Life, Site } from "../site";

const [ALICE, CAROL, VIEWER] = ["alice", "carol", "viewer"].map(callerFor);

/** By a description of what is tried. Each resolves only if Warren lets it through. Falsy if it does not apply now. */
type Attempts = Record<string, false | undefined | (() => Promise<unknown>)>;

function badRequests(life: Life, targets: string, hasRules: boolean): Attempts {
  async function confirmWith(changes: Partial<Confirmation>, caller = ALICE, ask: Partial<Ask> = {}) {
    const plan = await life.planner.preview(ALICE, { action: "drain", force: true, targets, ...ask });
    const given = confirmationOf(plan, "forbidden");
    const lacksNothing =
      (changes.acknowledge && given.acknowledge.length === 0) || (changes.confirmation && !plan.confirmation);
    // If the plan has no warning to leave out, or no word to mistype, leave out the reason so that it is still invalid.
    return confirm(life, caller, { ...given, ...(lacksNothing ? { reason: "" } : changes) });
  }
  return {
    "carol confirms alice's plan": () => confirmWith({}, CAROL),
    "alice drains with no reason": () => confirmWith({ reason: " " }),
    "alice forces a drain without accepting its warnings": () => confirmWith({ acknowledge: [] }),
    "alice mistypes the confirmation": () => confirmWith({ confirmation: "yes" }, ALICE, { targets: "r[1-5]" }),
    "the viewer pauses the rules": hasRules && (() => setRules(life, VIEWER, "pause")),
  };
}

function badInterventions(life: Life, step: Step, isExpired: boolean): Attempts {
  const { rabbit: targets, operation, state, roll, waiting, workStarted } = step;
  const { id, approval, request } = operation;
  const requester = callerFor(request.actor);
  const questions = questionsOf(step);
  const given = { targets, acknowledge: questions.map(({ code }) => code), questions: questions.map((one) => one.id) };
  const asks = state === "needs-answer";
  const isOffered = waiting?.on === "work";
  const awaitsApproval = waiting?.on === "approval";
  const report = (caller: typeof ALICE, outcome: "started" | "done") => () =>
    reportWork(life, caller, id, { targets, outcome });
  return {
    "the requester answers their own approved request": asks && approval && (() => answer(life, requester, id, given)),
    "carol answers without accepting": asks && (() => answer(life, CAROL, id, { ...given, acknowledge: [] })),
    "the requester approves their own request": awaitsApproval && (() => approve(life, requester, id, {})),
    "the viewer approves": awaitsApproval && (() => approve(life, VIEWER, id, {})),
    "carol turns it down with no reason": awaitsApproval && (() => reject(life, CAROL, id, " ")),
    "carol approves too late": awaitsApproval && isExpired && (() => approve(life, CAROL, id, {})),
    "the viewer resumes it": operation.paused && (() => setPaused(life, VIEWER, id, "resume")),
    "the viewer poses as a roll's client": roll && (() => attend(life, VIEWER, id, true)),
    "the viewer reports the work as done": isOffered && report(VIEWER, "done"),
    "alice starts work that has been started": workStarted && !step.report && report(ALICE, "started"),
    "alice reports work on a rabbit that is in line":
      roll && ["start", "window", "approval"].includes(waiting?.on) && report(ALICE, "done"),
  };
}

/** Tries all that is forbidden on one step, or one forbidden request if no step is given. */
export function tryForbidden(history: History, site: Site, step?: Step) {
  const { dice, people, checks, tell, world, rule } = history;
  const { life } = site;
  if (!life?.cache.ready) return;
  const possible = (attempts: Attempts) => Object.entries(attempts).filter(([, attempt]) => attempt);
  const attempts = step
    ? possible(badInterventions(life, step, checks.plans.isExpired(site, step.operation)))
    : [dice.pick(possible(badRequests(life, dice.pick(world.names), rule !== null)))];
  for (const [what, attempt] of attempts) {
    tell(`On ${site.name}, ${what}${step ? ` (${step.rabbit})` : ""}`);
    people.attempt(site, "that", async () => {
      checks.requests.confirming(site, 1);
      await attempt().finally(() => checks.requests.confirming(site, -1));
      checks.fail(10, `Warren let this through: ${what}.`);
    });
  }
}

export function tryAnythingForbidden(history: History, site: Site) {
  const steps = site.life?.operations.active().filter(isUnfinished) ?? [];
  tryForbidden(history, site, history.dice.chance(0.7) ? history.dice.pick(steps) : undefined);
}
