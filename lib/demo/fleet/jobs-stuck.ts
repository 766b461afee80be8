// The demo's stuck jobs, one of each kind. Also a queued job, storage that a job left behind, and a degraded file
// system.
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { microTimestamp, minutesAgo } from "@/lib/demo/timestamps";
import { addPersistent, addServers, linkLabels } from "./allocations";
import type { ClientAt } from "./demo-trouble";
import { addJob, fluxId, type JobOptions, USER_IDS } from "./jobs";
import * as parts from "./jobs-parts";
import { inDefault, type RabbitLayout } from "./rabbits";

type Place = { client: KubeClient; job: string; rabbits: string[]; computes: string[] };
/** A job that has been in its state for `minutes`, on `width` rabbits. `add` creates the objects that hold it up. */
type Exhibit = Partial<JobOptions> & { minutes: number; width: number; add?: (place: Place) => Promise<unknown> };

const BAD_DIRECTIVE = "#DW jobdw name=scratch type=lustre capacity=40TiB profile=fast";

/** Every compute reaches `state`, except those whose index is in `odd`, which get the status given there. */
async function addMounts({ client, job, computes }: Place, state: string, odd: Record<number, object | undefined>) {
  for (const [at, compute] of computes.entries())
    await parts.addMount(client, job, compute, state, at in odd ? odd[at] : parts.mountStatus(state, true));
}

const EXHIBITS: Exhibit[] = [
  {
    state: "PostRun",
    minutes: 26 * 60,
    width: 2,
    // A compute whose mount service hangs still reads as mounted, and ready.
    add: (place) =>
      addMounts(place, "unmounted", {
        3: parts.mountStatus("unmounted", false),
        24: parts.mountStatus("mounted", true),
      }),
  },
  {
    state: "Teardown",
    minutes: 190,
    width: 2,
    add: ({ client, job, rabbits }) => parts.reportEmpty(client, job, rabbits.slice(1)),
  },
  {
    state: "Setup",
    minutes: 52,
    width: 2,
    async add({ client, job, rabbits: [rabbit = ""] }) {
      const error = parts.nnfError(
        "could not allocate storage",
        "could not create storage pool: insufficient capacity",
      );
      await parts.reportEmpty(client, job, [rabbit]);
      await parts.addBlockStorage(client, { workflow: job, rabbit, status: { ready: false, error } });
    },
  },
  {
    state: "DataOut",
    minutes: 34,
    width: 1,
    message: "DW Directive 1: data movement operation failed during 'DataOut', message: exit status 1",
    add: ({ client, job, rabbits: [rabbit = ""] }) =>
      parts.addCopy(client, job, rabbit, {
        state: "Finished",
        status: "Failed",
        endTime: microTimestamp(minutesAgo(31)),
        message: "exit status 1: Failed to write /p/lustre1/run42/restart.h5: Disk quota exceeded",
      }),
  },
  {
    state: "DataIn",
    minutes: 95,
    width: 1,
    add: ({ client, job, rabbits: [rabbit = ""] }) =>
      parts.addCopy(client, job, rabbit, parts.runningCopy(61, minutesAgo(70))),
  },
  {
    state: "PreRun",
    minutes: 41,
    width: 1,
    add: (place) => addMounts(place, "mounted", { 6: undefined, 7: undefined }),
  },
  // Nothing holds this one up. It plays a job that Flux has forgotten.
  { state: "DataOut", ready: true, minutes: 7 * 60, width: 1 },
  {
    state: "Proposal",
    minutes: 38,
    width: 0,
    directives: [BAD_DIRECTIVE],
    add: ({ client, job }) =>
      parts.addBreakdown(client, job, BAD_DIRECTIVE, {
        ready: false,
        error: parts.nnfError("unable to find storage profile", 'NnfStorageProfile "fast" not found'),
      }),
  },
  {
    state: "Setup",
    minutes: 44,
    width: 2,
    rabbits: [],
    directives: ["#DW create_persistent name=seismic type=lustre capacity=8TiB"],
    async add({ client, job, rabbits }) {
      const [late = "", ...done] = rabbits.toReversed();
      await addPersistent(client, { name: "seismic", rabbits, madeBy: job });
      await parts.reportEmpty(client, job, [late], "seismic");
      const storage = { workflow: job, owner: "seismic" };
      await parts.addBlockStorage(client, { ...storage, rabbit: late });
      for (const rabbit of done) await parts.addBlockStorage(client, { ...storage, rabbit, status: { ready: true } });
    },
  },
  // This one is not stuck: it is waiting in Flux's queue.
  { state: "Proposal", ready: true, minutes: 5 * 60, width: 0 },
];

async function addStorageExhibits(client: KubeClient, rabbit: string, withDeadDrive: string) {
  const gone = `fluxjob-${fluxId(minutesAgo(3 * 24 * 60), 1)}`;
  const labels = linkLabels("workflow", inDefault(gone));
  await addServers(client, { name: `${gone}-0`, labels, rabbits: [rabbit], purpose: "xfs", tebibytes: 2 });

  const name = "training-data";
  await addPersistent(client, { name, rabbits: [withDeadDrive] });
  await client.patchStatus("persistentstorageinstances", inDefault(name), { state: "Degraded" });
  const status = { ready: true, health: "Degraded" };
  await parts.addNodeStorage(client, { workflow: "made-training-data", rabbit: withDeadDrive, owner: name, status });
}

/** Hands out the rabbits in order, and starts over if they run out, so a small fleet has several jobs on each. */
export async function addStuckJobs(clientAt: ClientAt, layouts: RabbitLayout[], withDeadDrive: string) {
  let next = 0;
  for (const [at, { minutes, width, add, ...options }] of EXHIBITS.entries()) {
    const own = [...new Set(Array.from({ length: width }, () => layouts[next++ % layouts.length] ?? []).flat())];
    const rabbits = own.map(({ name }) => name);
    const computes = own.flatMap((layout) => layout.computes);
    const since = minutesAgo(minutes);
    const client = clientAt(since);
    const job = await addJob(client.as("OpenAPI-Generator"), {
      id: fluxId(minutesAgo(minutes + 90), at),
      user: USER_IDS[at % USER_IDS.length],
      ready: false,
      exhibit: true,
      rabbits,
      computes: options.state === "Setup" ? [] : computes,
      since,
      ...options,
    });
    await add?.({ client: client.as("manager"), job, rabbits, computes });
  }
  await addStorageExhibits(clientAt(minutesAgo(3 * 24 * 60)), layouts.at(-1)?.name ?? withDeadDrive, withDeadDrive);
}
