import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { DRAIN_TAINTS, RABBIT_KEY } from "@/lib/model/pods/taints";
import { Fleet } from "../cluster/fleet";
import { startCluster } from "../cluster/test-cluster";
import { Warren } from "../support/warren";
import { median, ms, repeat, report, timed } from "./figures";
import { type Lab, poll, processorTime } from "./lab";
import { requestsIn20Seconds } from "./load";

const OWN_TAINT = { key: RABBIT_KEY, value: "true", effect: "NoSchedule" };
const AT_ONCE = 8;

export function waitingSteps(lab: Lab) {
  return lab.withWarren(async (warren) => {
    async function cost() {
      await sleep(15_000);
      const before = processorTime(warren.child.pid);
      const requests = await repeat(3, () => requestsIn20Seconds(lab));
      const share = (processorTime(warren.child.pid) - before) / 60_000;
      return `${median(requests)} requests in 20 s, ${(share * 100).toFixed(2)}% of a core`;
    }
    const idle = await cost();
    const hour = (ahead: number) => new Date(Date.now() + ahead * 3_600_000).toISOString();
    const half = lab.names.length / 2;
    await warren.api.start("drain", compressHostlist(lab.names.slice(0, half)), { notBefore: hour(24) });
    const window = `${hour(5).slice(11, 16)}-${hour(6).slice(11, 16)} UTC`;
    await warren.api.start("roll", compressHostlist(lab.names.slice(half)), { window });
    report(`${lab.names.length} steps that wait for a start time or a window`, await cost(), `with none: ${idle}`);
  });
}

/** What the stand-in controllers take for one wave, driven by bare patches with no settle time. */
function bareWave(fleet: Fleet, names: string[]) {
  const running = async (name: string) => (await fleet.pods(name)).filter(({ status }) => status?.phase === "Running");
  return Promise.all(
    names.map(async (name) => {
      await fleet.patchStorage(name, { spec: { state: "Disabled" } });
      await poll(async () => (await fleet.storage(name)).status?.status === "Disabled");
      await fleet.patchNode(name, { spec: { taints: [OWN_TAINT, ...DRAIN_TAINTS] } });
      await poll(async () => (await fleet.pods(name)).length === 1);
      await fleet.patchNode(name, { spec: { taints: [OWN_TAINT] } });
      await poll(async () => (await running(name)).length === 3);
      await fleet.patchStorage(name, { spec: { state: "Enabled" } });
    }),
  );
}

/** On a cluster of its own, as the other measures run with no controllers. */
export async function rollPace() {
  const cluster = await startCluster();
  try {
    const fleet = new Fleet(cluster);
    const names = await fleet.addRabbits(100, { daemonSets: true });
    await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
    await poll(async () => (await fleet.pods("rabbit100")).length === 3);
    const wave = median(await repeat(5, () => timed(() => bareWave(fleet, names.slice(0, AT_ONCE)))));

    for (const [settle, work] of [
      [10_000, 5000],
      [10_000, 0],
    ]) {
      const folder = fs.mkdtempSync(`${cluster.dir}/warren-`);
      const usual = ["--kubeconfig", cluster.kubeconfig("operator"), "--data-dir", folder, "--port", "0"];
      const warren = new Warren({ flags: [...usual, "--settle", `${settle}ms`, "--healthy-for", "0s"] });
      await warren.listening();
      await poll(async () => (await fetch(`${warren.url}/readyz`)).ok);
      const worker = new Warren({
        flags: ["worker", "--server", warren.url, "--state-dir", folder, "--command", `work=sleep ${work / 1000}`],
      });
      await poll(async () => (await warren.api.get("/workers")).workers.length > 0);
      const time = await timed(async () => {
        const id = await warren.api.start("roll", compressHostlist(names), { atOnce: AT_ONCE, run: "work" });
        await poll(async () => (await warren.api.operation(id)).state === "done", 250);
      }).finally(() => worker.stop().then(() => warren.stop()));
      const least = Math.ceil(names.length / AT_ONCE) * (settle + work + wave);
      const what = `A worker rolls ${names.length} rabbits, ${AT_ONCE} at once, with --settle ${settle / 1000}s and ${work / 1000} s of work`;
      report(what, ms(time), `unavoidable ${ms(least)}: ratio ${(time / least).toFixed(2)}`);
    }
  } finally {
    await cluster.stop();
  }
}
