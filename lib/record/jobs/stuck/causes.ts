// Puts what a job waits for into words: by node, with equal waits joined under a hostlist, and as one sentence.
import type * as z from "zod";
import { groupBy, present, unique } from "@/lib/common/collections";
import { duration, listed, plural } from "@/lib/common/words";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { holdupSchema, jobCauseSchema } from "@/lib/record/jobs/job-view-schemas";
import type { NodeWait, HeldWork } from "./holdups";

export type NodeKind = Holdup["kind"];
export type Holdup = z.infer<typeof holdupSchema>;

export type JobCause = z.infer<typeof jobCauseSchema>;

type KindOf = (node: string) => NodeKind;

const WORST_FIRST = ["fenced", "failed", "silent", "busy"];
const LONGEST_HOSTLIST = 60;

const TASKS: Record<HeldWork, string> = {
  start: "ask its rabbits for storage",
  check: "check its directives",
  allocate: "allocate storage",
  mount: "mount",
  copy: "copy data",
  unmount: "unmount",
  free: "free storage",
  attach: "attach storage",
  detach: "detach storage",
  container: "see its containers through",
  release: "let go of the Workflow",
};

const nodesIn = (waits: NodeWait[]) => unique(present(waits.map(({ node }) => node)));

function withPercent(message: string, waits: NodeWait[]): string {
  const known = unique(present(waits.map(({ how, percent }) => how !== "failed" && percent))).sort((a, b) => a - b);
  if (known.length === 0) return message;
  return `${message} It is ${unique([known[0], known.at(-1)]).join("% to ")}% done.`;
}

/** One line for each node and message, however many directives or copies are behind it. */
export const holdupsOf = (waits: NodeWait[], kindOf: KindOf): Holdup[] =>
  [...groupBy(waits, ({ node, message }) => `${node} ${message}`).values()]
    .flatMap((same) => {
      const { node, message = "" } = same[0] ?? {};
      return node ? { kind: kindOf(node), name: node, message: withPercent(message, same) } : [];
    })
    .sort((a, b) => compareNames(a.name, b.name));

export function causesOf(waits: NodeWait[], kindOf: KindOf): JobCause[] {
  // Messages that differ only in the name of their node are equal.
  const general = ({ node, message }: NodeWait) => (node ? message.replaceAll(node, "NODE") : message);
  return [...groupBy(waits, (one) => `${one.node && kindOf(one.node)} ${one.task} ${general(one)}`).values()]
    .flatMap((same): JobCause[] => {
      const [first] = same;
      const nodes = nodesIn(same);
      if (!first) return [];
      const message = withPercent(nodes.length > 1 ? general(first) : first.message, same);
      const kind = first.node === null ? null : kindOf(first.node);
      return [
        { task: first.task, how: first.how, message, kind, hostlist: compressHostlist(nodes), count: nodes.length },
      ];
    })
    .sort((a, b) => WORST_FIRST.indexOf(a.how) - WORST_FIRST.indexOf(b.how) || b.count - a.count);
}

export function nameOrCount(nodes: string[], kind: NodeKind): string {
  if (nodes.length <= 3) return listed(nodes.toSorted(compareNames));
  const hostlist = compressHostlist(nodes);
  return hostlist.length <= LONGEST_HOSTLIST ? hostlist : plural(nodes.length, kind);
}

const named = (nodes: string[], kindOf: KindOf) =>
  [...groupBy(nodes, kindOf)].map(([kind, same]) => nameOrCount(same, kind)).join(" and ") || "NNF";

/** "Waiting 26h for node1020 and node1041 to unmount; node1041 has never answered." */
export function sentenceOf(waits: NodeWait[], waited: number, kindOf: KindOf): string {
  const clauses = [...groupBy(waits, ({ task }) => task)].map(
    ([task, same]) => `for ${task === "release" ? "Flux" : named(nodesIn(same), kindOf)} to ${TASKS[task]}`,
  );
  const remark = (how: NodeWait["how"], copies: boolean, words: (nodes: string, many: boolean) => string) => {
    const same = waits.filter((one) => one.how === how && (one.task === "copy") === copies);
    const nodes = nodesIn(same);
    if (same.length === 0) return null;
    // The copy of a Lustre file system belongs to no one rabbit.
    const subject = copies && nodes.length === 0 ? "Lustre" : named(nodes, kindOf);
    return words(subject, nodes.length > 1);
  };
  const remarks = present([
    remark("fenced", false, (nodes, many) => `${nodes} ${many ? "are" : "is"} fenced`),
    remark("failed", false, (nodes, many) => `${nodes} ${many ? "report" : "reports"} an error`),
    remark("silent", false, (nodes, many) => `${nodes} ${many ? "have" : "has"} never answered`),
    remark("failed", true, (nodes) => `the copy on ${nodes} failed`),
    remark("silent", true, (nodes) => `the copy on ${nodes} is not moving`),
  ]);
  return `${[`Waiting ${duration(waited)} ${clauses.join(", and ")}`, ...remarks].join("; ")}.`;
}
