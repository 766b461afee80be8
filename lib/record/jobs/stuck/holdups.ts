// What a job waits on, node by node, from the objects that were read for it.
import type * as z from "zod";
import type { Copy, Mount, NodeStorage, PartKind, Parts } from "@/lib/cluster/kinds/job-parts";
import { groupBy, present } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { jobCauseSchema } from "@/lib/record/jobs/job-view-schemas";
import { copiesOfState, copyState, waitsForCopies } from "./copies";
import { isEnding, type JobFacts, rabbitsBehind } from "@/lib/record/jobs/job-facts";
import { waitsForNnf } from "./stuck";

export type HeldWork = z.infer<typeof jobCauseSchema>["task"];

/** One thing that a job waits for a node to do. */
export type NodeWait = {
  /** Null for what is no one node's doing. */
  node: string | null;
  task: HeldWork;
  how: z.infer<typeof jobCauseSchema>["how"];
  message: string;
  percent?: number;
};

export type JobParts = { [K in PartKind]?: Parts[K][] };

const KINDS_OF_STATE: Record<string, PartKind[]> = {
  Proposal: ["directivebreakdowns"],
  // To set a Lustre file system's owner, NNF mounts it on a rabbit.
  Setup: ["nnfnodeblockstorages", "nnfnodestorages", "clientmounts", "nnfstorages"],
  DataIn: ["nnfdatamovements", "clientmounts", "nnfaccesses"],
  PreRun: ["clientmounts", "nnfnodeblockstorages", "nnfaccesses"],
  PostRun: ["nnfdatamovements", "clientmounts", "nnfnodeblockstorages", "nnfaccesses"],
  DataOut: ["nnfdatamovements", "clientmounts", "nnfaccesses"],
  Teardown: ["nnfnodeblockstorages", "nnfnodestorages", "clientmounts"],
};

export function kindsToRead(workflow: WorkflowObject): PartKind[] {
  if (!waitsForNnf(workflow)) return [];
  return KINDS_OF_STATE[isEnding(workflow) ? "Teardown" : workflow.state] ?? [];
}

/** Whether a wait counts against its node. A copy that is moving does not. */
export const holdsUp = ({ task, how }: NodeWait) => task !== "copy" || how !== "busy";

function ofMount({ node, wanted: task, stage, error }: Mount): NodeWait[] {
  if (error) return [{ node, task, how: "failed", message: `Failed to ${task}: ${error}` }];
  if (stage === "done") return [];
  if (stage === "silent") return [{ node, task, how: "silent", message: "Has never answered." }];
  const message = stage === "asked" ? `Has not begun to ${task}.` : `Has not finished ${task}ing.`;
  return [{ node, task, how: "busy", message }];
}

function ofCopy(copy: Copy, workflow: WorkflowObject, silentSince: number): NodeWait[] {
  const about = { node: copy.rabbit, task: "copy", percent: copy.percent } as const;
  const state = copyState(copy, workflow, silentSince);
  if (state === "done") return [];
  if (state === "moving" && copy.started && !copy.reports)
    return [{ ...about, how: "busy", message: "The copy prints no progress, so whether it moves is unknown." }];
  if (state === "moving") return [{ ...about, how: "busy", message: "The copy is moving." }];
  if (state === "failed") {
    const ended = copy.outcome === "Cancelled" ? "The copy was cancelled" : "The copy failed";
    return [{ ...about, how: "failed", message: copy.error ? `${ended}: ${copy.error}` : `${ended}.` }];
  }
  const silence = copy.started ? "The copy has stopped reporting." : "The copy has never started.";
  return [{ ...about, how: "silent", message: present([silence, copy.error]).join(" ") }];
}

/**
 * One wait for each rabbit that has yet to allocate or free storage. The rabbit's own objects say why. The Servers says
 * only that it is not done.
 */
function ofStorage(facts: JobFacts, parts: NodeStorage[]): NodeWait[] {
  const ending = isEnding(facts.workflow);
  const task = ending ? "free" : "allocate";
  // An ending job waits only for storage that is being deleted: a persistent file system that it made stays.
  const open = parts.filter(({ ready, deleting }) => (ending ? deleting : !ready));
  const byRabbit = groupBy(parts, ({ rabbit }) => rabbit);
  // NNF makes and frees Lustre's targets in order. While some rabbit has an open request, the others that are not done
  // are only waiting for that one.
  const behind = open.length > 0 ? [] : rabbitsBehind(facts);
  return [...new Set([...behind, ...open.map(({ rabbit }) => rabbit)])].map((node): NodeWait => {
    const own = byRabbit.get(node) ?? [];
    const error = own.find((part) => part.error)?.error;
    if (error) return { node, task, how: "failed", message: `Failed to ${task} the storage: ${error}` };
    if (!ending && own.length > 0 && own.every(({ pickedUp, ready }) => !pickedUp && !ready))
      return { node, task, how: "silent", message: "Has never picked up the request." };
    return { node, task, how: "busy", message: `Has not ${ending ? "freed" : "allocated"} the storage.` };
  });
}

/**
 * `linkOf` gives the status of a compute's PCIe link. `givenUp` are those that the workload manager has given up on.
 */
export type Computes = { linkOf: (node: string) => string | undefined; givenUp: ReadonlySet<string> | undefined };

const isUnlinked = ({ linkOf }: Computes, node: string) => ["Offline", "Fenced"].includes(linkOf(node) ?? "");

/**
 * NNF skips a fenced compute's mount, and then fails the whole NnfAccess. In PostRun the Workflow never shows that
 * error.
 */
const ofFences = ({ workflow, hosts }: JobFacts, read: JobParts, { linkOf }: Computes): NodeWait[] => {
  const task = workflow.state === "PreRun" ? "mount" : "unmount";
  const said = read.nnfaccesses?.find(({ error }) => error?.includes("fenced"))?.error;
  const message = present([`Is fenced, so NNF fails the ${task}.`, said && `NNF says: ${said}`]).join(" ");
  return hosts.filter((node) => linkOf(node) === "Fenced").map((node) => ({ node, task, how: "fenced", message }));
};

/**
 * The errors of the job's NnfStorages and NnfAccesses. They repeat any node's error, so use them only if no node has
 * one.
 */
const ofWholes = ({ nnfstorages = [], nnfaccesses = [] }: JobParts): NodeWait[] =>
  [...nnfstorages.map(({ error }) => ({ wanted: "allocate" as const, error })), ...nnfaccesses].flatMap(
    ({ wanted: task, error }) =>
      error ? { node: null, task, how: "failed", message: `Failed to ${task}: ${error}` } : [],
  );

/** A rabbit attaches its drives before any mount is made, and detaches them after the unmounts. */
function ofAccess({ rabbit: node, toAttach = [], toDetach = [], error }: NodeStorage, computes: Computes): NodeWait[] {
  return (
    [
      ["attach", toAttach, "to"],
      ["detach", toDetach, "from"],
    ] as const
  ).flatMap(([task, all, word]): NodeWait[] => {
    const nodes = compressHostlist(all.filter((name) => !isUnlinked(computes, name)));
    if (!nodes) return [];
    if (error) return [{ node, task, how: "failed", message: `Failed to ${task} the storage: ${error}` }];
    return [{ node, task, how: "busy", message: `Has not ${task}ed the storage ${word} ${nodes}.` }];
  });
}

/** The job is in Setup and needs storage, but NNF's controller has asked no rabbit for any. */
const isUnasked = ({ workflow, workedOn }: JobFacts, { nnfnodeblockstorages }: JobParts) =>
  workflow.state === "Setup" && !isEnding(workflow) && workedOn.length > 0 && nnfnodeblockstorages?.length === 0;

export function nodeWaitsOf(facts: JobFacts, read: JobParts, silentSince: number, computes: Computes): NodeWait[] {
  const { workflow } = facts;
  if (!waitsForNnf(workflow)) return [];
  if (workflow.keptByFlux)
    return [
      { node: null, task: "release", how: "busy", message: "NNF is done. Only Flux's finalizer keeps the Workflow." },
    ];
  const onNodes = waitsOnNodes(facts, read, silentSince, computes);
  const hasNodeError = onNodes.some(({ how }) => how === "failed" || how === "fenced");
  const found = hasNodeError ? onNodes : [...onNodes, ...ofWholes(read)];
  const isUnexplained = found.length === 0 && !workflow.waitsFor && !workflow.error;
  if (isUnexplained && isUnasked(facts, read))
    return [
      { node: null, task: "start", how: "busy", message: "NNF's controller has not asked any rabbit for storage." },
    ];
  const runsContainers =
    ["PreRun", "PostRun"].includes(workflow.state) &&
    workflow.directives?.some((line) => /^#DW\s+container\b/.test(line));
  const nnfNamesContainer = /container|MPIJob/i.test(workflow.waitsFor ?? "");
  const onlyContainersAreLeft = runsContainers && found.length === 0;
  if (!nnfNamesContainer && !onlyContainersAreLeft) return found;
  const message = `A container of the job has not ${workflow.state === "PreRun" ? "started" : "ended"}.`;
  return [...found, { node: null, task: "container", how: "busy", message }];
}

/** NNF does not wait for a fenced compute, nor for the unmount of one that is down, unless it has reported an error. */
function isSkippedByNnf({ node, wanted, error }: Mount, computes: Computes): boolean {
  if (error) return false;
  if (computes.linkOf(node) === "Fenced") return true;
  const isDown = isUnlinked(computes, node) || Boolean(computes.givenUp?.has(node));
  return wanted === "unmount" && isDown;
}

function waitsOnNodes(facts: JobFacts, read: JobParts, silentSince: number, computes: Computes): NodeWait[] {
  const { workflow } = facts;
  const movesAccess = !isEnding(workflow) && ["PreRun", "PostRun"].includes(workflow.state);

  const mounts = (read.clientmounts ?? []).filter((mount) => !isSkippedByNnf(mount, computes)).flatMap(ofMount);
  const blocks = read.nnfnodeblockstorages ?? [];
  // NNF frees no storage while anything has it mounted, so the rabbits are only waiting for these mounts.
  if (isEnding(workflow) && mounts.length > 0) return mounts;

  const copies = waitsForCopies(workflow) ? copiesOfState(read.nnfdatamovements ?? [], workflow) : [];
  const directives = (read.directivebreakdowns ?? []).filter(({ ready, error }) => error ?? !ready);
  return [
    ...directives.map(({ directive, error }): NodeWait => {
      const message = `${directive}: ${error ?? "NNF has not worked out what it needs."}`;
      return { node: null, task: "check", how: error ? "failed" : "busy", message };
    }),
    ...(movesAccess
      ? [...ofFences(facts, read, computes), ...blocks.flatMap((part) => ofAccess(part, computes))]
      : ofStorage(facts, [...blocks, ...(read.nnfnodestorages ?? [])])),
    ...copies.flatMap((copy) => ofCopy(copy, workflow, silentSince)),
    ...mounts,
  ];
}
