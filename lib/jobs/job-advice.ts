// What helps a stuck job. The steps for Flux are those of "Stuck Rabbit Jobs" in flux-coral2's guide for administrators.
import { WORKFLOW_LABEL } from "@/lib/cluster/job-parts";
import { present, unique } from "@/lib/common/collections";
import { compareNames, compressHostlist } from "@/lib/rabbits/hostlist";
import { jobNumber } from "@/lib/rabbits/job-ids";
import type { WorkflowObject } from "@/lib/rabbits/job-objects";
import type { NodeKind } from "./causes";
import type { Finding } from "./holdups";
import { isEnding } from "./job-facts";
import { managerOf, type StuckKind } from "./stuck";

export type Advice = { text: string; command: string };

/** `spec.jobID` is free text, and these commands are pasted into a root shell. */
const idOf = ({ jobId, name }: WorkflowObject) =>
  /^\w+$/.test(jobId) ? jobId : (jobNumber(name)?.toString() ?? "JOBID");

function readWorkflow({ key, name }: WorkflowObject): Advice {
  const command = `kubectl get workflow -n ${key.slice(0, key.indexOf("/"))} ${name} -o yaml`;
  return { text: "Read all that DWS and NNF report of the job.", command };
}

function forAbandoned(workflow: WorkflowObject): Advice[] {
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

function toLookAt({ name }: WorkflowObject, findings: Finding[], rabbits: string[], computes: string): Advice[] {
  const list = (kinds: string) => `kubectl get ${kinds} -A -l ${WORKFLOW_LABEL}=${name}`;
  const has = (...tasks: Finding["task"][]) => findings.some(({ task }) => tasks.includes(task));
  const [rabbit] = findings.flatMap(({ node, task }) =>
    node && task !== "copy" && rabbits.includes(node) ? node : [],
  );
  return present([
    computes && {
      text: "Check that the computes are up, and that NNF's mount service runs on them.",
      command: `pdsh -w '${computes}' systemctl status nnf-clientmount`,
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
  ]);
}

function toEnd(workflow: WorkflowObject, findings: Finding[], rabbits: string[], computes: string): Advice[] {
  const [id, manager] = [idOf(workflow), managerOf(workflow)];
  const hasRun = isEnding(workflow) || ["PostRun", "DataOut"].includes(workflow.state);
  const cancel = {
    text: `To give up on the job, cancel it.${hasRun ? " Data that has not been copied out is lost." : ""}`,
    command: manager === "Flux" ? `flux cancel ${id}` : `scancel ${hasRun ? "--hurry " : ""}${id}`,
  };
  if (manager === null) return [];
  const hangs = findings.some(({ task }) => task === "unmount" || task === "free");
  if (!hasRun || !hangs) return [cancel];
  if (manager === "Slurm") return [];
  const disable = rabbits.length > 0 ? `disable ${compressHostlist(rabbits)} and ` : "";
  return present([
    {
      text: `Cancelling does not help here. To release the job's nodes, end its epilog.${isEnding(workflow) ? "" : " Data that has not been copied out is lost."}`,
      command: `flux job raise --type=dws-epilog-timeout ${id}`,
    },
    computes && {
      text: "If the job stays in its epilog, keep new jobs off the computes that still have mounts.",
      command: `flux resource drain '${computes}' rabbit mounts left by job ${id}`,
    },
    {
      text: `As a last resort, ${disable}remove the epilog.`,
      command: `flux post-job-event ${id} epilog-finish name=dws-epilog`,
    },
  ]);
}

/** In the order in which to try it: what only looks comes first. */
export function adviceFor(
  workflow: WorkflowObject,
  stuck: StuckKind,
  all: Finding[],
  kindOf: (node: string) => NodeKind,
): Advice[] {
  if (stuck === "abandoned") return [...forAbandoned(workflow), readWorkflow(workflow)];
  const findings = all.filter(({ task, how }) => task !== "copy" || how !== "busy");
  const nodes = unique(present(findings.map(({ node }) => node))).sort(compareNames);
  const rabbits = nodes.filter((node) => kindOf(node) === "rabbit");
  const computes = compressHostlist(nodes.filter((node) => kindOf(node) === "compute"));
  const look = toLookAt(workflow, findings, rabbits, computes);
  return [...(look.length > 0 ? look : [readWorkflow(workflow)]), ...toEnd(workflow, findings, rabbits, computes)];
}
