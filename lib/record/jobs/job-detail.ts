// A job's own page: from what it waits on, to why that does not answer, to what helps.
import type * as z from "zod";
import type { Clock } from "@/lib/common/clock";
import { present, unique } from "@/lib/common/collections";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { problemsFor } from "@/lib/model/problems/dependents";
import { CONTROLLER_DOWN } from "@/lib/model/problems/remedies";
import { adviceFor } from "./advice/advice-for";
import { causesOf, holdupsOf, sentenceOf } from "./stuck/causes";
import { faultsBehind, type DependencyNeeds, troublesBehind } from "./stuck/dependencies";
import { findingsOf, holdsUp, kindsToRead, type JobParts } from "./stuck/holdups";
import type { BoardJob } from "./job-board";
import { type JobFacts, rabbitsWithStorage } from "./job-facts";
import { isHeldByController } from "./stuck/stuck";
import type { jobDetailSchema } from "./job-view-schemas";

export type JobDetail = z.infer<typeof jobDetailSchema>;

type Needs = DependencyNeeds & { clock: Clock; stuckAfter: number };

export function diagnose({ cache: { index }, clock, stuckAfter }: Needs, facts: JobFacts, read: JobParts) {
  const linkOf = (node: string) =>
    index.tables.storages.tagged(node)[0]?.computes.find(({ name }) => name === node)?.status;
  const findings = isHeldByController(facts, { lacksController: index.downController !== null })
    ? []
    : findingsOf(facts, read, clock.now() - stuckAfter, { linkOf, givenUp: index.givenUp });
  const rabbits = new Set(facts.rabbits);
  const kindOf = (node: string) => (rabbits.has(node) || index.tables.storages.get(node) ? "rabbit" : "compute");
  const nodes = unique(present(findings.filter(holdsUp).map(({ node }) => node))).sort(compareNames);
  const holders = {
    rabbits: nodes.filter((node) => kindOf(node) === "rabbit"),
    computes: nodes.filter((node) => kindOf(node) === "compute"),
    copying: unique(present(findings.map((one) => one.task === "copy" && holdsUp(one) && one.node))),
    otherwise: findings.find(({ node, task }) => node === null && task !== "copy")?.message,
  };
  return { findings, holders, kindOf };
}

/** When Flux ends a job's epilog, it disables the job's rabbits with a reason that names the Workflow. */
const disabledFor = ({ cache }: Needs, { workflow, rabbits }: JobFacts) =>
  rabbits.filter((name) => {
    const note = cache.rabbit(name)?.reasonAnnotations.disable;
    return note?.current && note.reason?.startsWith(`workflow ${workflow.name} timed out`);
  });

export function detailFrom(
  needs: Needs,
  { facts, learned, view }: BoardJob,
  read: JobParts,
  unread: string[],
): JobDetail {
  const { workflow } = facts;
  const isHeld = isHeldByController(facts, learned);
  const { findings, holders, kindOf } = diagnose(needs, facts, read);
  const causes = faultsBehind(needs, holders, workflow.name);
  const faults = facts.rabbits.flatMap((name) => problemsFor(needs.problems.ofRabbit(name), workflow.name));
  const disabled = disabledFor(needs, facts);
  const waiting = findings.length > 0 && sentenceOf(findings, needs.clock.now() - Date.parse(view.since), kindOf);
  // The sentence names a fence itself.
  const fenced = new Set(findings.flatMap(({ node, how }) => (how === "fenced" ? node : [])));
  const unexplained = { ...holders, computes: holders.computes.filter((name) => !fenced.has(name)) };
  return {
    ...view,
    waitsOn: findings.length === 0 && unread.length > 0 && !isHeld ? null : holdupsOf(findings, kindOf),
    causes: causesOf(findings, kindOf),
    cause: isHeld
      ? CONTROLLER_DOWN
      : present([waiting, ...troublesBehind(needs, unexplained, workflow.name)]).join(" ") || null,
    advice: adviceFor({
      workflow,
      stuck: view.stuckKind,
      findings: findings.filter(holdsUp),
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
