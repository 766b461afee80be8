// Runs the checks on one rabbit, job or other thing, and passes each answer to `advance` to update its problems.
import { type Hold, personsHold } from "@/lib/model/outages/holds";
import { isNodeSilent, terminatingPods } from "@/lib/model/pods/pods";
import { isWithheld } from "@/lib/model/rabbits/condition";
import { crashCountsUntil } from "@/lib/model/rabbits/software";
import { advance, type Circumstances, type Look, type Owner, ownerOfRabbit } from "./advance";
import type { Answer, Hurting, Present, RabbitCheck, Remedy } from "./check";
import { checksAbout } from "./checks";
import type { FactsAbout, RabbitFacts, Topic } from "./facts";
import { statusDueAt } from "./checks/maintenance-checks";
import { DOWNS_COUNT_FOR } from "./checks/node-checks";
import { idOf, type Problem } from "./problem";
import { withRemedy } from "./remedies";

/** The conditions under which the checks are run. */
export type Occasion = {
  now: number;
  /**
   * "starting" means that the first read of the cluster is only partly in. It can open a problem, but never close one.
   */
  view: "live" | "starting" | "stale";
  isFirstEver?: boolean;
  /**
   * Whether to open a problem for a fault now. It may have to last for a while first, or a person may have closed it.
   */
  mayOpen(id: string, fault: Present): boolean;
};

/** One check, ready to run with `ask`. `isHidden` says that it lacks what it `needs`. */
type Asked = Pick<Look, "owner" | "code" | "needsClosing" | "circumstances"> & { isHidden: boolean; ask: () => Answer };

function runCheck(open: Problem | undefined, asked: Asked, occasion: Occasion): Problem | undefined {
  const { owner, code, needsClosing, circumstances, isHidden, ask } = asked;
  const { now, isFirstEver } = occasion;
  if (isHidden && (open || occasion.view !== "starting"))
    return advance(open, { owner, code, needsClosing, answer: "unseen", circumstances: null, now });
  const answer = ask();
  if (!open && (typeof answer === "string" || !occasion.mayOpen(idOf(owner.key, code), answer))) return undefined;
  return advance(open, { owner, code, needsClosing, circumstances, answer, isFirstEver, now });
}

/** Runs a topic's checks on one owner, whose open problems are `open`. Returns those now open and those just closed. */
export function lookAt<About extends Exclude<Topic, "rabbit">>(
  topic: About,
  owner: Owner,
  facts: FactsAbout[About],
  open: Problem[],
  occasion: Occasion,
): Problem[] {
  return checksAbout(topic).flatMap(({ code, check }) => {
    const { look, isUrgent, remedy, needs } = check;
    const before = open.find((problem) => problem.code === code);
    const hurts = "hurts" in check ? ((check as Hurting<About>).hurts?.(facts) ?? []) : [];
    const circumstances = (fault: Problem): Circumstances => {
      const extent = { ...fault, hurts };
      return { hurts, urgent: isUrgent(facts, extent), remedy: remedy(facts, extent), heldBy: null, hold: null };
    };
    const isHidden = needs !== "nothing" && occasion.view !== "live";
    const ask = () => look(facts, before);
    return runCheck(before, { owner, code, needsClosing: false, circumstances, isHidden, ask }, occasion) ?? [];
  });
}

/**
 * Extends the remedy of a hidden fault. A repair does not show while NNF is off the rabbit, so say how to get it seen.
 */
function whileHidden(remedy: Remedy, { rabbit, known }: RabbitFacts): Remedy {
  if (known.returning) return "It is on its way back. Once NNF runs on it, Warren sees whether this is mended.";
  const isNnfKeptOff = rabbit.drained || (isWithheld(rabbit) && isNodeSilent(rabbit));
  if (!isNnfKeptOff) return remedy;
  const toSee = "To see whether it is mended, restore it.";
  return typeof remedy === "string" ? `${remedy} ${toSee}` : withRemedy(toSee, remedy);
}

/**
 * Whether the problem was raised after the request that took the rabbit out was made. A request can wait for days, and
 * does not acknowledge a fault that its author never saw.
 */
function cameAfterRequest({ heldBy, raisedAt }: Problem, hold: Hold, { askedAt }: RabbitFacts): boolean {
  const asked = heldBy === "nobody" || heldBy === "other" ? askedAt(hold.entry) : null;
  return asked !== null && Date.parse(raisedAt) > Date.parse(asked);
}

function circumstancesOn(facts: RabbitFacts, check: RabbitCheck, fault: Problem): Circumstances {
  const { rabbit } = facts;
  const cutOff = check.cutsOff?.(fault);
  const jobs = check.toDependents ? (rabbit.jobs ?? []) : [];
  const hurt = cutOff ? jobs.filter(({ computes }) => computes.some((name) => cutOff.includes(name))) : jobs;
  const extent = { ...fault, hurts: hurt.map(({ workflow }) => workflow) };
  const hold = personsHold(rabbit, facts);
  const heldByNoPerson = isWithheld(rabbit) ? "other" : "nobody";
  const remedy = check.remedy(facts, extent);
  return {
    hurts: extent.hurts,
    urgent: check.isUrgent(facts, extent),
    remedy: check.isKnownOnceOut && !fault.seen ? whileHidden(remedy, facts) : remedy,
    heldBy: hold ? "person" : heldByNoPerson,
    hold: hold && check.isKnownOnceOut && !cameAfterRequest(fault, hold, facts) ? hold : null,
  };
}

/** Runs a rabbit's checks. Its open problems are in `facts`. Returns those now open and those just closed. */
export function lookAtRabbit(facts: RabbitFacts, occasion: Occasion): Problem[] {
  const { rabbit, problems } = facts;
  const owner = ownerOfRabbit(rabbit.name);
  const isLive = occasion.view === "live";
  const found: Problem[] = [];
  for (const { code, check } of checksAbout("rabbit")) {
    const before = problems.find((problem) => problem.code === code);
    const lacksStorage = check.needs === "storage" && rabbit.missing;
    if (lacksStorage && !before) continue;
    const problem = runCheck(
      before,
      {
        owner,
        code,
        needsClosing: check.needsClosing ?? false,
        // Only a live view shows who keeps the rabbit out and which jobs are on it, but a new problem needs a remedy
        // anyway.
        circumstances: isLive || !before ? (fault) => circumstancesOn(facts, check, fault) : null,
        isHidden: lacksStorage || (check.needs !== "nothing" && !isLive),
        ask: () => check.look(facts, before),
      },
      occasion,
    );
    if (problem) found.push(problem);
  }
  return found;
}

/**
 * The times at which a rabbit's checks must run again even if no object changes, as their answers depend on the time.
 */
export const dueTimesOf = ({ rabbit, downs, run }: RabbitFacts): number[] => [
  run?.overdueAt ?? Infinity,
  statusDueAt(rabbit),
  ...terminatingPods(rabbit).map((pod) => Date.parse(pod.graceEnds ?? "") + 1),
  ...(rabbit.pods?.map(crashCountsUntil) ?? []),
  ...downs.map((time) => time + DOWNS_COUNT_FOR),
];
