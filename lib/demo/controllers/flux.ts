// Stands in for Flux and NNF together: it keeps about half of the Ready rabbits busy, and moves each job through its
// states. A job stalls while one of its rabbits has no NNF pods.
import { randomInt } from "node:crypto";
import { addJob, deleteJob, EXHIBIT_LABEL, fluxId, setJobState, USER_IDS, WORKFLOW_LABEL } from "@/lib/demo/fleet/jobs";
import { DRAIN_KEY } from "@/lib/demo/fleet/taints";
import { isReady, type Metadata, type Node, type Servers, type Workflow } from "@/lib/demo/kinds";
import type { Controller } from "./controller";

const STATES = ["Setup", "DataIn", "PreRun", "PostRun", "DataOut", "Teardown"];
const POLL_MS = 2000;

/** How long a job stays as it is. It runs while it is ready in PreRun, and takes one to three minutes in all. */
const stepMs = ({ status }: Workflow) =>
  status?.state === "PreRun" && status.ready ? randomInt(30_000, 130_000) : 1000;

/** The stuck jobs, and the job that uses the persistent file system, are there for a visitor to find, and never end. */
const isExhibit = ({ metadata, spec, status }: Workflow) =>
  metadata.labels?.[EXHIBIT_LABEL] !== undefined ||
  status?.status === "Error" ||
  spec.dwDirectives.some((directive) => directive.includes("persistentdw"));

const runsNnfPods = (node: Node | undefined) =>
  isReady(node) && !node?.spec?.taints?.some(({ key, effect }) => key.startsWith(DRAIN_KEY) && effect === "NoExecute");

const allocationsOf = ({ metadata, spec }: Servers) =>
  (spec?.allocationSets ?? []).flatMap(({ storage }) =>
    storage.map(({ name }) => ({ job: metadata.labels?.[WORKFLOW_LABEL], rabbit: name })),
  );

export const fluxController: Controller = async ({ client, mirror }) => {
  const [workflows, servers, storages, nodes] = await Promise.all([
    mirror("workflows"),
    mirror("servers"),
    mirror("storages"),
    mirror("nodes"),
  ]);
  const flux = client.as("OpenAPI-Generator");
  const nextStep = new WeakMap<Workflow, number>();
  let nextPoll = 0;
  type Allocations = ReturnType<typeof allocationsOf>;

  /** Flux names a job's computes only once its Setup is done. */
  function nameComputes(job: Metadata, allocations: Allocations) {
    const rabbits = new Set(allocations.flatMap((one) => (one.job === job.name ? one.rabbit : [])));
    const own = [...storages.values()].filter(({ metadata }) => rabbits.has(metadata.name));
    const links = own.flatMap(({ status }) => status?.access?.computes ?? []);
    const data = links.flatMap(({ name, status }) => (status === "Ready" ? { name } : []));
    return flux.patch("computes", job, { data });
  }

  function* advanceJobs(allocations: Allocations) {
    const stalled = new Set(allocations.filter(({ rabbit }) => !runsNnfPods(nodes.get(rabbit))).map(({ job }) => job));
    for (const workflow of workflows.values()) {
      const { metadata, status } = workflow;
      const due = nextStep.get(workflow) ?? Date.now() + stepMs(workflow);
      nextStep.set(workflow, due);
      if (!status || Date.now() < due || isExhibit(workflow) || stalled.has(metadata.name)) continue;

      // A job that is not ready becomes ready. One that is ready goes to the next state, or ends after the last.
      const state = status.ready ? STATES[STATES.indexOf(status.state) + 1] : status.state;
      if (state === "DataIn" && status.ready) yield nameComputes(metadata, allocations);
      yield state ? setJobState(flux, metadata.name, state, !status.ready) : deleteJob(flux, metadata.name);
    }
  }

  function* startJobs(allocations: Allocations) {
    const busy = new Set(allocations.filter(({ job }) => job).map(({ rabbit }) => rabbit));
    const ready = [...storages.values()].filter(({ status }) => status?.status === "Ready");
    const idle = ready.filter(({ metadata }) => !busy.has(metadata.name));
    while (idle.length > Math.ceil(ready.length / 2)) {
      const chosen = idle.splice(randomInt(idle.length), randomInt(1, 3));
      yield addJob(flux, {
        id: fluxId(new Date(), idle.length),
        rabbits: chosen.map(({ metadata }) => metadata.name),
        user: USER_IDS[randomInt(USER_IDS.length)],
        tebibytes: randomInt(1, 13),
        state: "Setup",
        ready: false,
      });
    }
  }

  return function* () {
    if (Date.now() < nextPoll) return;
    nextPoll = Date.now() + POLL_MS;
    const allocations = [...servers.values()].flatMap(allocationsOf);
    yield* advanceJobs(allocations);
    yield* startJobs(allocations);
  };
};
