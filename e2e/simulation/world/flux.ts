// The simulated Flux: it places and ends jobs, and keeps the objects that show them in the cluster.
import { DWS } from "@/lib/cluster/kinds/raw";
import type { Json } from "./objects";
import type { Dice, Time } from "./time";
import { isPlacedAnywhere, type Job, type JobKind, type World } from "./world";

export class Flux {
  /** By job: its entry in the pool's `consumerReferences`. */
  readonly #consumers = new Map<string, Json>();

  /** `poolOn` is the rabbit, if any, with the persistent file system "pool". Other jobs also use that as their MGS. */
  constructor(
    private readonly time: Time,
    private readonly dice: Dice,
    private readonly tell: (words: string) => void,
    private readonly world: World,
    private readonly poolOn: string | null,
    private readonly takesJobs: (compute: string) => boolean,
  ) {
    if (!poolOn) return;
    this.#putPool();
    this.#putServers("pool", { [`${DWS}/persistentstorage.name`]: "pool" }, { [poolOn]: 1 });
  }

  /** Places a job on those of the wanted rabbits that Flux would use. Returns undefined if there are none. */
  placeJob(kind: JobKind, wanted: string[]) {
    const onPool = kind === "mgs" || kind === "persistentdw" || kind === "destroys";
    const job: Job = { name: `job-${this.dice.id()}x`, kind, landedAt: this.time.now, rabbits: new Set() };
    const pool = this.poolOn ? [this.poolOn] : [];
    const mayLandOn = (name: string) =>
      kind === "container"
        ? this.takesJobs(`${name}-compute`)
        : isPlacedAnywhere(job) || this.world.fluxMayPlaceOn(name);
    const rabbits = (onPool ? pool : wanted).filter(mayLandOn);
    if (rabbits.length === 0) return undefined;
    this.tell(`Flux places ${job.name} (${kind}) on ${rabbits.join(" and ")}`);
    this.#changeJobs(rabbits, () => {
      job.rabbits = new Set(rabbits);
      this.world.jobs.add(job);
      this.#putWorkflow(job, "PreRun", true);
      if (kind === "storage") this.#putStorageOf(job, rabbits);
      // A job that creates or destroys a file system runs on other rabbits' computes, and no Servers has its label.
      if (kind === "creates") return this.#putFileSystemOf(job, rabbits);
      if (kind === "destroys") return;
      if (onPool)
        this.#consumers.set(job.name, { kind: kind === "mgs" ? "NnfStorage" : "Workflow", name: `${job.name}-0` });
      const data = rabbits.map((name) => ({ name: kind === "cores" ? name : `${name}-compute` }));
      if (onPool) this.#putPool();
      else this.world.store.put("computes", { metadata: { name: job.name, namespace: "default" }, data });
    });
    this.world.onJob(job);
    return job;
  }

  /** The job frees the first of its rabbits, and then hangs in Teardown on the others. */
  hangInTeardown(job: Job) {
    const [first = "", ...others] = job.rabbits;
    if (job.kind !== "storage" || others.length === 0) return;
    this.tell(`${job.name} has freed ${first}, and hangs in Teardown on ${others.join(" and ")}`);
    this.#changeJobs([first], () => {
      this.#putWorkflow(job, "Teardown", false);
      job.rabbits.delete(first);
      this.#putStorageOf(job, [first, ...others]);
    });
  }

  endJob(job: Job) {
    if (!this.world.jobs.has(job)) return;
    this.tell(`${job.name} ends`);
    this.#changeJobs([...job.rabbits], () => {
      this.world.jobs.delete(job);
      this.world.store.remove("workflows", `default/${job.name}`);
      this.world.store.remove("servers", `default/${job.name}-0`);
      this.world.store.remove("computes", `default/${job.name}`);
      this.world.store.remove("servers", `default/${job.name}-fs`);
      this.world.store.remove("persistentstorageinstances", `default/${job.name}-fs`);
      if (this.#consumers.delete(job.name)) this.#putPool();
    });
  }

  #changeJobs(rabbits: string[], make: () => void) {
    for (const name of rabbits) this.world.updatePast(name).jobsChangedAt = this.time.now;
    make();
    for (const name of rabbits) this.world.faults.update(name);
  }

  #putFileSystemOf(job: Job, rabbits: string[]) {
    const name = `${job.name}-fs`;
    const labels = { [`${DWS}/owner.kind`]: "DirectiveBreakdown", [`${DWS}/owner.name`]: `${job.name}-0` };
    this.world.store.put("persistentstorageinstances", { metadata: { name, namespace: "default", labels } });
    const sizes = Object.fromEntries(rabbits.map((rabbit) => [rabbit, 1]));
    this.#putServers(name, { [`${DWS}/persistentstorage.name`]: name }, sizes);
  }

  #putWorkflow({ name, kind }: Job, state: string, ready: boolean) {
    this.world.store.put("workflows", {
      metadata: { name, namespace: "default" },
      spec: { jobID: name, dwDirectives: kind === "destroys" ? ["#DW destroy_persistent name=pool"] : [] },
      status: { state, ready },
    });
  }

  #putStorageOf(job: Job, rabbits: string[]) {
    const sizes = Object.fromEntries(rabbits.map((name) => [name, Number(job.rabbits.has(name))]));
    this.#putServers(`${job.name}-0`, { [`${DWS}/workflow.name`]: job.name }, sizes);
  }

  #putServers(name: string, labels: Json, sizes: Record<string, number>) {
    const used = Object.entries(sizes).map(([rabbit, allocationSize]) => [rabbit, { allocationSize }]);
    this.world.store.put("servers", {
      metadata: { name, namespace: "default", labels },
      spec: { allocationSets: [{ storage: Object.keys(sizes).map((rabbit) => ({ name: rabbit })) }] },
      status: { allocationSets: [{ storage: Object.fromEntries(used) }] },
    });
  }

  #putPool() {
    const spec = { fsType: "lustre", consumerReferences: [...this.#consumers.values()] };
    this.world.store.put("persistentstorageinstances", { metadata: { name: "pool", namespace: "default" }, spec });
  }
}
