// A real API server with a busy fleet, and Warren's production build on it.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { kubernetesBin } from "../cluster/binaries";
import { Fleet } from "../cluster/fleet";
import { startCluster } from "../cluster/test-cluster";
import { Warren } from "../support/warren";
import { ms, timed } from "./figures";

export type Lab = Awaited<ReturnType<typeof startLab>>;

export async function sixteenAtATime<Item>(items: Item[], work: (item: Item, at: number) => Promise<unknown>) {
  const limit = pLimit(16);
  await Promise.all(items.map((item, at) => limit(work, item, at)));
}

export async function poll(check: () => Promise<unknown>, pause = 20) {
  for (const deadline = Date.now() + 300_000; !(await check()); await sleep(pause)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${String(check)}`);
  }
}

export async function residentBytes({ child }: Warren) {
  return Number((await promisify(execFile)("ps", ["-o", "rss=", "-p", String(child.pid)])).stdout) * 1024;
}

/** In milliseconds, as Linux counts it in hundredths of a second. */
export function processorTime(pid: number | undefined) {
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  return (Number(user) + Number(system)) * 10;
}

/** What `work` resolves to, and the slowest health check while it ran. */
export async function whileProbing<Result>({ api }: Warren, work: () => Promise<Result>) {
  const checks: Promise<number>[] = [];
  const prober = setInterval(() => checks.push(timed(async () => (await api.fetch("/healthz")).json())), 50);
  const result = await work().finally(() => clearInterval(prober));
  return [result, `slowest health check ${ms(Math.max(...(await Promise.all(checks))))}`] as const;
}

export async function startLab(size: number) {
  const bin = kubernetesBin();
  if (!bin) throw new Error("The benchmark needs a real API server.");
  const cluster = await startCluster();
  const fleet = new Fleet(cluster);
  const names = await fleet.addRabbits(size);
  const busy = names.filter((_, at) => at % 2 === 1);
  await sixteenAtATime(busy, (name, at) =>
    fleet.addJob({ id: 2n ** 58n + BigInt(at), rabbits: [name], computes: fleet.computes(name) }),
  );
  const kubeconfig = cluster.kubeconfig("operator");
  const newFolder = () => fs.mkdtempSync(`${cluster.dir}/warren-`);

  return {
    cluster,
    fleet,
    names,
    idle: names.filter((_, at) => at % 2 === 0),
    newFolder,

    /** With its discovery cache kept warm, as it is for someone who uses it all day. */
    kubectl(...args: string[]) {
      const flags = ["--kubeconfig", kubeconfig, "--cache-dir", `${cluster.dir}/kubectl-cache`];
      return promisify(execFile)(`${bin}/kubectl`, [...flags, ...args], { maxBuffer: Infinity, encoding: "buffer" });
    },

    /** `work` starts once Warren is ready and serves pages. */
    async withWarren<Result>(work: (warren: Warren) => Promise<Result>, dataDir = newFolder(), env = {}) {
      const warren = new Warren({
        env,
        flags: ["--kubeconfig", kubeconfig, "--data-dir", dataDir, "--port", "0", "--settle", "0s"],
      });
      try {
        await warren.listening();
        await poll(async () => (await fetch(`${warren.url}/readyz`)).ok);
        return await work(warren);
      } finally {
        await warren.stop();
      }
    },
  };
}
