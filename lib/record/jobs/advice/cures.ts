// What can get a job going again: first the remedies for its causes, and then what to try on the nodes that hold it.
import { WORKFLOW_LABEL } from "@/lib/cluster/kinds/job-parts";
import { groupBy, present } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { type Problem, wordsOf } from "@/lib/model/problems/problem";
import { READ_CONTROLLER_LOG } from "@/lib/model/problems/remedies";
import type { NodeWait } from "@/lib/record/jobs/stuck/holdups";
import { isEnding } from "@/lib/record/jobs/job-facts";
import { managerOf } from "@/lib/record/jobs/stuck/stuck";
import { type JobAdvice, advice, type AdvisedJob, unexplainedRabbits } from "./advice";

const MOST_FAULTS = 5;
const MOST_SUSPECTS = 3;

/** Each fault with the remedy that the rabbit's own page gives. */
export const forFaults = (faults: Problem[]): JobAdvice[] =>
  [...groupBy(faults, ({ text, remedy }) => `${text} ${remedy}`).values()].slice(0, MOST_FAULTS).flatMap((same) => {
    const rabbits = compressHostlist(present(same.map(({ rabbit }) => rabbit)));
    return same.slice(0, 1).map((one) => advice(one.cost, `${rabbits}: ${one.text}. ${wordsOf(one)}`, one.command));
  });

/** A hostlist of the computes that hold the job up with a wait that `fits`. */
export function computesWhere({ waits, holders }: AdvisedJob, fits: (wait: NodeWait) => boolean): string {
  const computes = new Set(holders.computes);
  return compressHostlist(waits.flatMap((one) => (one.node && computes.has(one.node) && fits(one) ? one.node : [])));
}

function onComputes(job: AdvisedJob): JobAdvice[] {
  const unanswered = computesWhere(job, ({ how }) => how === "silent" || how === "busy");
  const failing = computesWhere(job, ({ how }) => how === "failed");
  return present([
    unanswered &&
      advice(
        "nothing",
        `Check that ${unanswered} ${/[[,]/.test(unanswered) ? "are" : "is"} up. As root, restart NNF's mount service there.`,
        `pdsh -w '${unanswered}' systemctl restart nnf-clientmount`,
      ),
    failing &&
      advice(
        "nothing",
        "Mend what the error names. NNF's mount service keeps trying, and its log has the detail.",
        `pdsh -w '${failing}' journalctl -n 50 -u nnf-clientmount`,
      ),
  ]);
}

function onUnexplainedRabbit(job: AdvisedJob): JobAdvice[] {
  const { waits, otherFaults } = job;
  const unexplained = unexplainedRabbits(job);
  const found = waits.find(({ node, task }) => task !== "copy" && unexplained.includes(node ?? ""));
  const pod = `-n nnf-system $(kubectl get pods -n nnf-system -o name --field-selector spec.nodeName=${found?.node} | grep node-manager)`;
  return present([
    ...otherFaults
      .filter(({ urgent, rabbit }) => !urgent && unexplained.includes(rabbit ?? ""))
      .slice(0, MOST_SUSPECTS)
      .map(({ rabbit, text }) => advice(null, `${rabbit}: ${text}. That may be the cause.`)),
    found && advice("nothing", `Read the log of NNF's node manager on ${found.node}.`, `kubectl logs ${pod}`),
    found &&
      found.how !== "failed" &&
      advice("nothing", "If it hangs, start it afresh. Its jobs go on from where they were.", `kubectl delete ${pod}`),
  ]);
}

export function toLookAt(job: AdvisedJob): JobAdvice[] {
  const { workflow, waits, unread } = job;
  const list = (kinds: string) => `kubectl get ${kinds} -A -l ${WORKFLOW_LABEL}=${workflow.name}`;
  const look = (text: string, command: string) => advice("nothing", text, command);
  const has = (wanted: NodeWait["task"]) => waits.some(({ task }) => task === wanted);
  const waitsForController = waits.some(
    ({ node, task }) => !node && ["start", "allocate", "mount", "unmount"].includes(task),
  );
  return present([
    workflow.askedFor && look("Check that DWS's controller runs.", "kubectl get pods -n dws-system"),
    waitsForController && look("Read the log of NNF's controller.", READ_CONTROLLER_LOG),
    ...onComputes(job),
    ...onUnexplainedRabbit(job),
    has("container") && look("Look at the job's containers.", `${list("pods")} -o wide`),
    has("copy") && look("List the job's copies.", list("nnfdatamovements")),
    waits.some(({ task, how }) => task === "copy" && how === "silent") &&
      look("Check that NNF's data movers and their controller run.", "kubectl get pods -n nnf-dm-system -o wide"),
    has("check") && look("Read what NNF made of the directives.", `${list("directivebreakdowns")} -o yaml`),
    unread.length > 0 && look("List what Warren could not read.", list(unread.join(","))),
  ]);
}

/**
 * Advice for a hung unmount: take the compute down. NNF skips a compute that is down, unless it is fenced or has
 * reported an error.
 */
export function toStopWaiting(job: AdvisedJob): JobAdvice[] {
  const hung = computesWhere(job, ({ task, how }) => task === "unmount" && (how === "silent" || how === "busy"));
  if (!hung) return [];
  const isFlux = managerOf(job.workflow) === "Flux";
  const ending = isEnding(job.workflow);
  const then = ending ? "frees the storage" : "goes on to copy the data out";
  return present([
    isFlux &&
      advice(
        "nodes",
        `If the unmount still hangs, as root stop the Flux broker on ${hung}, with all else that runs there. NNF then ${then}. Reboot before you start the broker again.`,
        `pdsh -w '${hung}' systemctl stop flux`,
      ),
    (!ending || !isFlux) &&
      advice(
        ending ? "nodes" : "data",
        `Failing that, power off ${hung}. NNF then ${then}${ending ? "" : ", but for what was not yet flushed"}.`,
      ),
  ]);
}
