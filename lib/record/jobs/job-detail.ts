// Builds a job's own page: which nodes it waits for, why those do not answer, and what to do about it.
import type * as z from "zod";
import type { Clock } from "@/lib/common/clock";
import { present, unique } from "@/lib/common/collections";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { problemsFor } from "@/lib/model/problems/dependents";
import { CONTROLLER_DOWN } from "@/lib/model/problems/remedies";
import { adviceFor } from "./advice/advice-for";
import { causesOf, holdupsOf, sentenceOf } from "./stuck/causes";
import { faultsBehind, type DependencyNeeds, troublesBehind } from "./stuck/dependencies";
import { nodeWaitsOf, holdsUp, kindsToRead, type JobParts } from "./stuck/holdups";
import type { BoardJob } from "./job-board";
import { type JobFacts, rabbitsWithStorage } from "./job-facts";
import { isHeldByController } from "./stuck/stuck";
import type { jobDetailSchema } from "./job-view-schemas";

export type JobDetail = z.infer<typeof jobDetailSchema>;

type Needs = DependencyNeeds & { clock: Clock; stuckAfter: number };

/** What the job waits for and which nodes hold it up, by the objects in `read`. */
export function diagnose({ cache: { index }, clock, stuckAfter }: Needs, facts: JobFacts, read: JobParts) {
  const linkOf = (node: string) =>
    index.tables.storages.tagged(node)[0]?.computes.find(({ name }) => name === node)?.status;
  const waits = isHeldByController(facts, { lacksController: index.downController !== null })
    ? []
    : nodeWaitsOf(facts, read, clock.now() - stuckAfter, { linkOf, givenUp: index.givenUp });
  const rabbits = new Set(facts.rabbits);
  const kindOf = (node: string) => (rabbits.has(node) || index.tables.storages.get(node) ? "rabbit" : "compute");
  const nodes = unique(present(waits.filter(holdsUp).map(({ node }) => node))).sort(compareNames);
  const holders = {
    rabbits: nodes.filter((node) => kindOf(node) === "rabbit"),
    computes: nodes.filter((node) => kindOf(node) === "compute"),
    copying: unique(present(waits.map((one) => one.task === "copy" && holdsUp(one) && one.node))),
    otherwise: waits.find(({ node, task }) => node === null && task !== "copy")?.message,
  };
  return { waits, holders, kindOf };
}

/** When Flux ends a job's epilog, it disables the job's rabbits with a reason that names the Workflow. */
const disabledFor = ({ cache }: Needs, { workflow, rabbits }: JobFacts) =>
  rabbits.filter((name) => {
    const annotations = cache.rabbit(name)?.reasonAnnotations.disable;
    return annotations?.current && annotations.reason?.startsWith(`workflow ${workflow.name} timed out`);
  });

export function detailFrom(
  needs: Needs,
  { facts, learned, view }: BoardJob,
  read: JobParts,
  unread: string[],
): JobDetail {
  const { workflow } = facts;
  const isHeld = isHeldByController(facts, learned);
  const { waits, holders, kindOf } = diagnose(needs, facts, read);
  const causes = faultsBehind(needs, holders, workflow.name);
  const faults = facts.rabbits.flatMap((name) => problemsFor(needs.problems.ofRabbit(name), workflow.name));
  const disabled = disabledFor(needs, facts);
  const waiting = waits.length > 0 && sentenceOf(waits, needs.clock.now() - Date.parse(view.since), kindOf);
  // `waiting` already says which computes are fenced, so they need no second sentence.
  const fenced = new Set(waits.flatMap(({ node, how }) => (how === "fenced" ? node : [])));
  const unexplained = { ...holders, computes: holders.computes.filter((name) => !fenced.has(name)) };
  return {
    ...view,
    waitsOn: waits.length === 0 && unread.length > 0 && !isHeld ? null : holdupsOf(waits, kindOf),
    causes: causesOf(waits, kindOf),
    cause: isHeld
      ? CONTROLLER_DOWN
      : present([waiting, ...troublesBehind(needs, unexplained, workflow.name)]).join(" ") || null,
    advice: adviceFor({
      workflow,
      stuck: view.stuckKind,
      waits: waits.filter(holdsUp),
      holders,
      causes,
      otherFaults: faults.filter(({ id }) => !causes.some((cause) => cause.id === id)),
      controller: needs.cache.index.downController,
      hasEnded: learned.inFlux === false || disabled.length > 0,
      withStorage: rabbitsWithStorage(facts.servers),
      disabledFor: disabled,
      unread: kindsToRead(workflow).filter((kind) => !read[kind]),
    }),
    unread,
    directives: workflow.directives ?? [],
    fileSystems: facts.fileSystems,
  };
}
