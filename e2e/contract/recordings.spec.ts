// What the real NNF and DWS controllers and flux-coral2 left behind in twelve scenes, read as an operator would.
import fs from "node:fs";
import path from "node:path";
import { ignoring } from "@/lib/demo/api-error";
import { CATALOG } from "@/lib/demo/catalog";
import { expect, test } from "../client/shell";
import { standInFlux } from "../client/stand-in-flux";
import { carryOut, reaches } from "../support/fixtures";
import type { Script } from "../support/script";

const SHARED = path.resolve(import.meta.dirname, "../../../shared");
const HOSTS = ["node11", "node12", "node21", "node22", "node31", "node32"];
const KINDS = Object.values(CATALOG).map(({ kind }) => kind);

const RESTART_MANAGER = /^kubectl delete pod -n nnf-system nnf-node-manager-\w+$/;
const crashing = (rabbit: string) => `${rabbit} is without nnf-node-manager, which keeps crashing.`;

type Scene = {
  /** The id of every open problem. Where that begins with a job's name, the name is left off. */
  problems: string[];
  job?: { rabbits: string; waitsOn: string[]; cause: string; cure: RegExp; mayLose?: true };
  /** A second drain of a compute, which only Flux's log has, as Flux goes on showing the reason of the first. */
  hidden?: string[];
  more?: (api: Script) => Promise<void>;
};

const heldBy = (rabbit: string, rabbits: string): Scene => ({
  problems: ["job-stuck", `${rabbit}:crash-loop`, `${rabbit}:holds-up-job`],
  job: { rabbits, waitsOn: [rabbit], cause: crashing(rabbit), cure: RESTART_MANAGER },
});

async function expectDrainToWait(api: Script) {
  const { rabbits } = await api.plan("drain", "rabbit[2-3]");
  expect(rabbits).toMatchObject([{ verdict: "wait" }, { verdict: "wait" }]);
  const drain = await api.start("drain", "rabbit2");
  await expect.poll(async () => (await api.operation(drain)).rabbits[0].waitingOn).toBe("jobs");
}

const SCENES: Record<string, Scene> = {
  healthy: { problems: [] },
  "controller-down-in-setup": {
    problems: ["job-stuck", "nnf:nnf-controller-down"],
    job: { rabbits: "rabbit[1-2]", waitsOn: [], cause: "NNF's controller is down", cure: /^kubectl rollout restart/ },
    async more(api) {
      const disable = await api.start("disable", "rabbit1");
      expect((await reaches(api, disable, "waiting")).rabbits[0].message).toContain("NNF's controller is down");
      await expect.poll(async () => (await api.rabbit("rabbit1")).nextStep).toContain("Flux still sees it as Ready");
      const urgent = (await api.get("/problems")).problems.filter((problem) => problem.urgent);
      expect(urgent).toMatchObject([{ code: "nnf-controller-down", jobs: [expect.stringMatching(/^fluxjob-/)] }]);
    },
  },
  "create-persistent-in-setup": { ...heldBy("rabbit3", "rabbit[2-3]"), more: expectDrainToWait },
  "destroy-persistent-stuck": { ...heldBy("rabbit3", "rabbit[1-3]"), more: expectDrainToWait },
  "lustre-setup-mgt-rabbit-down": heldBy("rabbit1", "rabbit[1-3]"),
  "postrun-node-manager-down": heldBy("rabbit2", "rabbit[1-2]"),
  "teardown-after-epilog-timeout": {
    ...heldBy("rabbit2", "rabbit[1-2]"),
    problems: [...heldBy("rabbit2", "").problems, "rabbit1:disabled-by-flux", "rabbit2:disabled-by-flux"],
    async more(api) {
      const { advice } = await api.get(`/jobs/${(await api.get("/jobs")).jobs[0].workflow}`);
      expect(advice.slice(1)).toMatchObject([{ command: "warren restore 'rabbit[1-2]'" }]);
    },
  },
  "postrun-compute-fenced": {
    problems: ["job-stuck", "rabbit2:fenced-compute"],
    job: {
      rabbits: "rabbit[1-2]",
      waitsOn: ["node21"],
      cause: "node21 is fenced",
      cure: /node21.*responses.*rm$/,
      mayLose: true,
    },
  },
  "postrun-compute-silent": {
    problems: ["job-stuck"],
    job: {
      rabbits: "rabbit[1-3]",
      waitsOn: ["node22"],
      cause: "for node22 to unmount",
      cure: /^pdsh -w 'node22' systemctl restart nnf-clientmount$/,
      mayLose: true,
    },
  },
  "running-link-offline": {
    problems: ["rabbit3:failed-link"],
    async more(api) {
      expect((await api.get("/jobs")).jobs).toMatchObject([
        { stuck: false, warning: "rabbit3 has no PCIe link to node32." },
      ]);
      expect((await api.get("/computes?rabbit=rabbit3")).computes[1]).toMatchObject({
        draining: true,
        toUndrain: false,
      });
    },
  },
  "link-flap-then-failed-unmount": {
    problems: ["rabbit1:disabled-by-flux", "rabbit1:failed-unmount", "rabbit2:disabled-by-flux"],
    hidden: ["drain", "node12", "failed to unmount rabbit"],
    async more(api) {
      expect(JSON.stringify(await api.plan("restore", "rabbit1"))).not.toContain("resource undrain");
      await carryOut(api, "enable", "rabbit1");
      expect((await api.get("/computes")).computes.filter(({ toUndrain }) => toUndrain)).toEqual([]);
    },
  },
  "system-storage-failed": {
    problems: ["lvmlockd:system-storage-failed", "rabbit2:fenced-compute"],
    async more(api) {
      const { problems } = await api.get("/problems");
      expect(problems.find(({ code }) => code === "system-storage-failed")).toMatchObject({
        urgent: true,
        command: expect.stringMatching(/node21.*responses/),
      });
    },
  },
};

function fluxOf({ flux, shift }, hidden?: string[]) {
  const shown = flux.drained.split("\n").filter(Boolean);
  const drains = shown.map((line: string) => ["drain", ...line.split("|").slice(2)]);
  const jobs = flux.jobs.jobs.map((job) => ({ ...job, t_run: job.t_run + shift, expiration: job.expiration + shift }));
  return { hosts: HOSTS, jobs, log: hidden ? [...drains, hidden] : drains };
}

test("every recording has a scene here", () => {
  test.skip(!fs.existsSync(`${SHARED}/recordings`), "needs the recordings");
  const names = fs.readdirSync(`${SHARED}/recordings`).map((file) => path.basename(file, ".json"));
  expect(Object.keys(SCENES).sort()).toEqual(names.sort());
});

for (const [name, { problems, job, hidden, more }] of Object.entries(SCENES)) {
  // Asking for the fleet empties the cluster.
  test(`the recording ${name}`, async ({ fleet: _fleet, cluster, warrens, shellFor }) => {
    test.skip(!fs.existsSync(`${SHARED}/recordings`) || !cluster.real, "needs the recordings");
    const whole = JSON.parse(fs.readFileSync(`${SHARED}/recordings/${name}.json`, "utf8"));
    const file = `${cluster.dir}/${name}.json`;
    fs.writeFileSync(
      file,
      JSON.stringify({ ...whole, objects: whole.objects.filter(({ kind }) => KINDS.includes(kind)) }),
    );
    const { replay } = await import(`${SHARED}/lab/replay.mjs`);
    // Namespaces outlast a test.
    const send = (method: string, url: string, body?: object) =>
      cluster.api(method, url, body).catch(url.endsWith("/namespaces") ? ignoring(409) : undefined);
    const recording = await replay(send, file);

    const warren = await warrens.start();
    const [{ api }, sh] = [warren, shellFor(warren)];
    const ids = async () =>
      (await api.get("/problems")).problems.map(({ id }) => id.replace(/^fluxjob-\d+:/, "")).sort();
    await expect.poll(ids, "before Flux reports").toEqual(problems.toSorted());
    expect(await sh("warren watch-flux --once", standInFlux(sh, fluxOf(recording, hidden)))).toMatchObject({ code: 0 });
    await expect.poll(ids).toEqual(problems.toSorted());

    if (job) {
      const [listed] = (await api.get("/jobs")).jobs;
      const { rabbits, waitsOn, cause, advice } = await api.get(`/jobs/${listed.workflow}`);
      expect([rabbits, waitsOn.map((node) => node.name)]).toEqual([job.rabbits, job.waitsOn]);
      expect(cause).toContain(job.cause);
      expect(listed.problem).toContain(job.waitsOn[0] ?? job.cause);
      expect(advice[0]).toMatchObject({ command: expect.stringMatching(job.cure), cost: "nothing" });
      expect(advice.some(({ cost }) => cost !== "nothing")).toBe(job.mayLose ?? false);
    }
    await more?.(api);
  });
}
