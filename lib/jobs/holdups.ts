// What a job waits on, node by node, from the objects that were read for it.
import type { Copy, Mount, NodeStorage, PartKind, Parts } from "@/lib/cluster/job-parts";
import { groupBy, present } from "@/lib/common/collections";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { copiesOfState, copyState, waitsForCopies } from "./copies";
import { isEnding, type JobFacts, rabbitsBehind } from "./job-facts";
import { waitsForNnf } from "./stuck";

export type Task = "check" | "allocate" | "mount" | "copy" | "unmount" | "free";

export type Finding = {
  /** Null for what is no one node's doing. */
  node: string | null;
  task: Task;
  how: "failed" | "silent" | "busy";
  message: string;
  percent?: number;
};

export type Read = { [K in PartKind]?: Parts[K][] };

const KINDS_OF_STATE: Record<string, PartKind[]> = {
  Proposal: ["directivebreakdowns"],
  // To set a Lustre file system's owner, NNF mounts it on a rabbit.
  Setup: ["nnfnodeblockstorages", "nnfnodestorages", "clientmounts"],
  DataIn: ["nnfdatamovements", "clientmounts"],
  PreRun: ["clientmounts"],
  PostRun: ["nnfdatamovements", "clientmounts"],
  DataOut: ["nnfdatamovements", "clientmounts"],
  Teardown: ["nnfnodeblockstorages", "nnfnodestorages", "clientmounts"],
};

export function kindsToRead(workflow: WorkflowObject): PartKind[] {
  if (!waitsForNnf(workflow)) return [];
  return KINDS_OF_STATE[isEnding(workflow) ? "Teardown" : workflow.state] ?? [];
}

function ofMount({ node, wanted: task, stage, error }: Mount): Finding[] {
  if (error) return [{ node, task, how: "failed", message: `Failed to ${task}: ${error}` }];
  if (stage === "done") return [];
  if (stage === "silent") return [{ node, task, how: "silent", message: "Has never answered." }];
  const message = stage === "asked" ? `Has not begun to ${task}.` : `Has not finished ${task}ing.`;
  return [{ node, task, how: "busy", message }];
}

function ofCopy(copy: Copy, workflow: WorkflowObject, silentSince: number): Finding[] {
  const about = { node: copy.rabbit, task: "copy", percent: copy.percent } as const;
  const state = copyState(copy, workflow, silentSince);
  if (state === "done") return [];
  if (state === "moving") return [{ ...about, how: "busy", message: "The copy is moving." }];
  if (state === "failed") {
    const ended = copy.outcome === "Cancelled" ? "The copy was cancelled" : "The copy failed";
    return [{ ...about, how: "failed", message: copy.error ? `${ended}: ${copy.error}` : `${ended}.` }];
  }
  const silence = copy.started ? "The copy has stopped reporting." : "The copy has never started.";
  return [{ ...about, how: "silent", message: present([silence, copy.error]).join(" ") }];
}

/** One finding for each rabbit: its own objects say why, and the Servers only that it is behind. */
function ofStorage(facts: JobFacts, parts: NodeStorage[]): Finding[] {
  const ending = isEnding(facts.workflow);
  const task = ending ? "free" : "allocate";
  // A job that made a persistent file system leaves that storage in place.
  const open = parts.filter(({ ready, deleting }) => (ending ? deleting : !ready));
  const byRabbit = groupBy(parts, ({ rabbit }) => rabbit);
  return [...new Set([...rabbitsBehind(facts), ...open.map(({ rabbit }) => rabbit)])].map((node): Finding => {
    const own = byRabbit.get(node) ?? [];
    const error = own.find((part) => part.error)?.error;
    if (error) return { node, task, how: "failed", message: `Failed to ${task} the storage: ${error}` };
    if (!ending && own.length > 0 && own.every(({ pickedUp, ready }) => !pickedUp && !ready))
      return { node, task, how: "silent", message: "Has never picked up the request." };
    return { node, task, how: "busy", message: `Has not ${ending ? "freed" : "allocated"} the storage.` };
  });
}

export function findingsOf(facts: JobFacts, read: Read, silentSince: number): Finding[] {
  const { workflow } = facts;
  if (!waitsForNnf(workflow)) return [];
  const mounts = (read.clientmounts ?? []).flatMap(ofMount);
  // NNF frees no storage while anything has it mounted, so those rabbits only wait their turn.
  if (isEnding(workflow) && mounts.length > 0) return mounts;

  const copies = waitsForCopies(workflow) ? copiesOfState(read.nnfdatamovements ?? [], workflow) : [];
  const directives = (read.directivebreakdowns ?? []).filter(({ ready, error }) => error ?? !ready);
  return [
    ...directives.map(({ directive, error }): Finding => {
      const message = `${directive}: ${error ?? "NNF has not worked out what it needs."}`;
      return { node: null, task: "check", how: error ? "failed" : "busy", message };
    }),
    ...ofStorage(facts, [...(read.nnfnodeblockstorages ?? []), ...(read.nnfnodestorages ?? [])]),
    ...copies.flatMap((copy) => ofCopy(copy, workflow, silentSince)),
    ...mounts,
  ];
}
