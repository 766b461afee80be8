// What helps a stuck job. The steps for Flux are those of "Stuck Rabbit Jobs" in flux-coral2's guide for administrators.
import { type PartKind, WORKFLOW_LABEL } from "@/lib/cluster/job-parts";
import { groupBy, present, unique } from "@/lib/common/collections";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";
import { jobNumber } from "@/lib/model/jobs/job-ids";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { CHECKS } from "@/lib/model/problems/checks";
import { type Problem, wordsOf } from "@/lib/model/problems/problem";
import { fluxDrain } from "@/lib/model/problems/remedies";
import type { NodeKind } from "./causes";
import type { Finding } from "./holdups";
import { isEnding } from "./job-facts";
import { managerOf, type StuckKind } from "./stuck";

/** With no command, it is done in Warren or by hand. */
export type Advice = { text: string; command: string | null };

export type StuckJob = {
  workflow: WorkflowObject;
  stuck: StuckKind;
  findings: Finding[];
  /** The problems of its rabbits that bear on it. */
  faults: Problem[];
  /** The rabbits on which it still has storage. */
  withStorage: string[];
  /** The kinds that Warren could not read. */
  unread: PartKind[];
  kindOf: (node: string) => NodeKind;
};

/** `spec.jobID` is free text, and these commands are pasted into a root shell. */
const idOf = ({ jobId, name }: WorkflowObject) =>
  /^\w+$/.test(jobId) ? jobId : (jobNumber(name)?.toString() ?? "JOBID");

function readWorkflow({ key, name }: WorkflowObject): Advice {
  const command = `kubectl get workflow -n ${key.slice(0, key.indexOf("/"))} ${name} -o yaml`;
  return { text: "Read all that DWS and NNF report of the job.", command };
}

function toCheckOn(workflow: WorkflowObject): Advice[] {
  const [id, manager] = [idOf(workflow), managerOf(workflow)];
  if (manager === "Slurm")
    return [{ text: "Check whether Slurm still knows the job.", command: `scontrol show job ${id}` }];
  if (manager === null) return [];
  return [
    { text: "Check whether Flux still knows the job.", command: `flux jobs ${id}` },
    {
      text: "On the node of Flux's rank 0 broker, check the service that moves Workflows on.",
      command: "systemctl status flux-coral2-dws",
    },
  ];
}

/** Flux deletes a Workflow that is ready in Teardown when its service next starts. */
function toFree({ key, name, state, deletedAt, keptByFlux }: WorkflowObject): Advice[] {
  const patch = (json: string) =>
    `kubectl patch workflow -n ${key.slice(0, key.indexOf("/"))} ${name} --type=merge -p '${json}'`;
  if (keptByFlux) {
    const text =
      "If that service does not let go of it, remove the finalizer as a cluster administrator. Its storage is freed already.";
    return [{ text, command: patch('{"metadata":{"finalizers":null}}') }];
  }
  if (state === "Teardown" || deletedAt) return [];
  const text =
    "If the job is gone, free its storage as a cluster administrator. Data that has not been copied out is lost.";
  return [{ text, command: patch('{"spec":{"desiredState":"Teardown"}}') }];
}

const MOST_FAULTS = 5;

/** Each urgent fault under the job, with the remedy that the rabbit's own page gives. */
export function forFaults(faults: Problem[]): Advice[] {
  const urgent = faults.filter((fault) => fault.urgent);
  return [...groupBy(urgent, ({ text, remedy }) => `${text} ${remedy}`).values()]
    .slice(0, MOST_FAULTS)
    .flatMap((same) => {
      const rabbits = compressHostlist(present(same.map(({ rabbit }) => rabbit)));
      return same
        .slice(0, 1)
        .map((fault) => ({ text: `${rabbits}: ${fault.text}. ${wordsOf(fault)}`, command: fault.command }));
    });
}

/** The nodes that a job waits on: the rabbits' names, and the computes as a hostlist. */
type Holders = { rabbits: string[]; computes: string };

function toLookAt({ workflow, findings, faults, unread, kindOf }: StuckJob, holders: Holders): Advice[] {
  // NNF goes on waiting for a compute that has reported an error, even once it is off.
  const hung = compressHostlist(
    findings.flatMap(({ node, task, how }) =>
      node && kindOf(node) === "compute" && task === "unmount" && how !== "failed" ? node : [],
    ),
  );
  const list = (kinds: string) => `kubectl get ${kinds} -A -l ${WORKFLOW_LABEL}=${workflow.name}`;
  const has = (wanted: Finding["task"]) => findings.some(({ task }) => task === wanted);
  const out = new Set(faults.flatMap(({ code, rabbit }) => (CHECKS[code].stopsManager ? rabbit : [])));
  const rabbit = holders.rabbits.find(
    (name) => !out.has(name) && findings.some(({ node, task }) => node === name && task !== "copy"),
  );
  return present([
    holders.computes && {
      text: "Check that the computes are up, and that NNF's mount service runs on them.",
      command: `pdsh -w '${holders.computes}' systemctl status nnf-clientmount`,
    },
    hung && {
      text: `To save the data, power off ${hung}, or as root stop the Flux broker there, which ends all else that runs on it. NNF then stops waiting for the unmount.`,
      command: managerOf(workflow) === "Flux" ? `pdsh -w '${hung}' systemctl stop flux` : null,
    },
    ...faults
      .filter(({ urgent, rabbit: name }) => !urgent && holders.rabbits.includes(name ?? ""))
      .slice(0, 3)
      .map(({ rabbit: name, text }) => ({ text: `${name}: ${text}. That may be the cause.`, command: null })),
    has("container") && {
      text: "Look at the job's containers.",
      command: `kubectl get pods -A -o wide -l ${WORKFLOW_LABEL}=${workflow.name}`,
    },
    rabbit && {
      text: `Read the log of NNF's node manager on ${rabbit}.`,
      command: `kubectl logs -n nnf-system $(kubectl get pods -n nnf-system -o name --field-selector spec.nodeName=${rabbit} | grep node-manager)`,
    },
    has("copy") && { text: "List the job's copies.", command: list("nnfdatamovements") },
    has("check") && {
      text: "Read what NNF made of the directives.",
      command: `${list("directivebreakdowns")} -o yaml`,
    },
    unread.length > 0 && { text: "List what Warren could not read.", command: list(unread.join(",")) },
  ]);
}

function toEnd({ workflow, findings, withStorage }: StuckJob, { rabbits, computes }: Holders): Advice[] {
  const [id, manager] = [idOf(workflow), managerOf(workflow)];
  if (manager === null) return [];
  const hasRun = isEnding(workflow) || ["PostRun", "DataOut"].includes(workflow.state);
  const hangs = findings.some(({ task }) => task === "unmount" || task === "free" || task === "detach");
  const copyHangs = findings.some(({ task }) => task === "copy");
  const loss = hasRun && !isEnding(workflow) ? " Data that has not been copied out is lost." : "";
  const cancel = (!hangs || copyHangs) && {
    text: `To give up on the job, cancel it as its user or as ${manager}'s administrator.${loss}`,
    command: manager === "Flux" ? `flux cancel ${id}` : `scancel ${hasRun ? "--hurry " : ""}${id}`,
  };
  if (manager === "Slurm" || !hasRun || (!hangs && findings.length > 0)) return present([cancel]);
  const disable = rabbits.length > 0 ? `disable ${compressHostlist(rabbits)} and ` : "";
  const disabled = compressHostlist(withStorage);
  const alsoDisables = disabled && ` Flux then disables ${disabled}, past any limit, as the job has storage there.`;
  return present([
    cancel,
    {
      text: `${cancel ? "Cancelling may not help." : "Cancelling does not help here."} To release the job's nodes, end its epilog as Flux's owner.${loss}${alsoDisables} It drains the computes that still have mounts.`,
      command: `flux job raise --type=dws-epilog-timeout ${id}`,
    },
    disabled && {
      text: `Flux never enables ${withStorage.length === 1 ? "that rabbit" : `those ${withStorage.length} rabbits`} again. Once the storage is freed, a restore must follow.`,
      command: `warren restore '${disabled}'`,
    },
    computes && {
      text: "If the job stays in its epilog, keep new jobs off the computes that still have mounts, as Flux's owner. They stay drained until you undrain them.",
      command: fluxDrain(computes, `rabbit mounts left by job ${id}`),
    },
    hangs && {
      text: `As a last resort, ${disable}remove the epilog as Flux's owner. That frees no storage.`,
      command: `flux post-job-event ${id} epilog-finish name=dws-epilog`,
    },
  ]);
}

/** In the order in which to try it: what can save the job comes before what ends it. */
export function adviceFor(given: StuckJob): Advice[] {
  const { workflow, stuck, kindOf } = given;
  if (stuck === "abandoned") return [...toCheckOn(workflow), readWorkflow(workflow), ...toFree(workflow)];
  // A copy that moves is nobody's fault.
  const job = { ...given, findings: given.findings.filter(({ task, how }) => task !== "copy" || how !== "busy") };
  const nodes = unique(present(job.findings.map(({ node }) => node)));
  const holders = {
    rabbits: nodes.filter((node) => kindOf(node) === "rabbit").sort(compareNames),
    computes: compressHostlist(nodes.filter((node) => kindOf(node) === "compute")),
  };
  const first = [...forFaults(job.faults), ...toLookAt(job, holders)];
  return [...(first.length > 0 ? first : [readWorkflow(workflow)]), ...toEnd(job, holders)];
}
