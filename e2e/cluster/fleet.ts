import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { addPersistent, addSystemStorage, type PersistentOptions } from "@/lib/demo/fleet/allocations";
import {
  changeDrive,
  failDrive,
  fence,
  POWERED_OFF,
  powerOn,
  setCondition,
  setFirmware,
  setLink,
} from "@/lib/demo/fleet/faults";
import { addJob, deleteJob, setJobState, type JobOptions } from "@/lib/demo/fleet/jobs";
import {
  addRabbit,
  inDefault,
  nnfNodeOf,
  nodeOf,
  rabbitLayout,
  setSystemConfiguration,
  type RabbitLayout,
} from "@/lib/demo/fleet/rabbits";
import { changeTaints } from "@/lib/demo/fleet/taints";
import {
  addDaemonSet,
  ensureNamespace,
  NNF_DAEMON_SETS,
  podSpec,
  runningStatus,
  type Workload,
} from "@/lib/demo/fleet/workloads";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import type { Labels, Taint } from "@/lib/demo/kinds";
import type { TestCluster } from "./test-cluster";

interface RabbitOptions {
  labels?: (name: string, index: number) => Labels;
  /** Leaves the NNF pods to the DaemonSet controller. */
  daemonSets?: boolean;
}

interface PodOptions extends Workload {
  finalizers?: string[];
  owner?: { kind: string; name: string; apiVersion?: string; uid?: string };
  schedulerName?: string;
  graceSeconds?: number;
}

/** The SystemConfiguration lists every rabbit's computes. With more rabbits than this, it is too large for etcd. */
const MOST_RABBITS_IN_SYSTEM_CONFIGURATION = 2000;

function parseTaint(text: string): Taint {
  const { key, value, effect } = /^(?<key>[^=:]+)(?:=(?<value>[^:]*))?:(?<effect>\w+)$/.exec(text)?.groups ?? {};
  if (!key || !effect) throw new Error(`Not a taint: ${text}`);
  return { key, value, effect };
}

export class Fleet {
  private readonly client: KubeClient;
  private readonly layouts = new Map<string, RabbitLayout>();

  constructor(private readonly cluster: TestCluster) {
    this.client = cluster.client;
  }

  /** Resolves to the new rabbits' names. A second call carries on the numbering. */
  async addRabbits(which: number | string[], { labels, daemonSets = false }: RabbitOptions = {}) {
    const first = this.layouts.size;
    const names = Array.isArray(which)
      ? which
      : Array.from({ length: which }, (_, index) => `rabbit${first + index + 1}`);
    const added = names.map((name, offset) => {
      const layout = rabbitLayout(name, first + offset);
      return { ...layout, labels: { ...layout.labels, ...labels?.(name, first + offset) } };
    });
    for (const layout of added) this.layouts.set(layout.name, layout);

    await this.cluster.buildOrRecall(JSON.stringify([added, daemonSets]), async () => {
      const nnfDaemonSets = await Promise.all(
        NNF_DAEMON_SETS.map((workload) =>
          first === 0 ? this.addDaemonSet(workload) : this.client.get("daemonsets", workload),
        ),
      );
      const limit = pLimit(24);
      const fits = this.layouts.size <= MOST_RABBITS_IN_SYSTEM_CONFIGURATION;
      await Promise.all([
        ...added.map((layout) => limit(addRabbit, this.client, layout, daemonSets ? [] : nnfDaemonSets)),
        fits && setSystemConfiguration(this.client, [...this.layouts.values()]),
      ]);
    });
    return names;
  }

  private layout(rabbit: string) {
    const layout = this.layouts.get(rabbit);
    if (!layout) throw new Error(`${rabbit} is not in this fleet`);
    return layout;
  }

  computes(rabbit: string) {
    return this.layout(rabbit).computes;
  }

  addJob(options: JobOptions) {
    return addJob(this.client, options);
  }

  finishJob(name: string) {
    return setJobState(this.client, name, "Teardown", true);
  }

  deleteJob(name: string) {
    return deleteJob(this.client, name);
  }

  addPersistent(options: PersistentOptions) {
    return addPersistent(this.client, options);
  }

  addSystemStorage(options: { name: string; rabbits: string[] }) {
    return addSystemStorage(this.client, options);
  }

  async addPod(rabbit: string, options: PodOptions) {
    const { namespace, name, labels, finalizers, owner, schedulerName, graceSeconds } = options;
    const apiVersion = owner?.kind === "Job" ? "batch/v1" : "apps/v1";
    const ownerReferences = owner && [{ apiVersion, uid: randomUUID(), controller: true, ...owner }];
    await ensureNamespace(this.client, namespace);
    return this.client.create("pods", {
      metadata: { namespace, name, labels, finalizers, ownerReferences },
      spec: { ...podSpec(options), nodeName: rabbit, schedulerName, terminationGracePeriodSeconds: graceSeconds },
      status: runningStatus(),
    });
  }

  /** Its pods are left to a DaemonSet controller. */
  addDaemonSet(workload: Workload) {
    return addDaemonSet(this.client, workload);
  }

  /** A grace of 0 removes the pod outright. For an overdue pod, give it 1. */
  terminatePod(namespace: string, name: string, graceSeconds: number) {
    return this.client.delete("pods", { namespace, name }, graceSeconds);
  }

  setCondition(rabbit: string, type: string, status: string, since: Date | string = new Date()) {
    return setCondition(this.client, rabbit, { type, status }, new Date(since));
  }

  powerOff(rabbit: string) {
    return setCondition(this.client, rabbit, POWERED_OFF);
  }

  powerOn(rabbit: string) {
    return powerOn(this.client, rabbit);
  }

  patchNnfStatus(rabbit: string, status: object) {
    return this.client.as("manager").patchStatus("nnfnodes", nnfNodeOf(rabbit), status);
  }

  fence(rabbit: string) {
    return fence(this.client, rabbit);
  }

  failDrive(rabbit: string, slot: number | string) {
    return failDrive(this.client, rabbit, slot);
  }

  failLink(rabbit: string, compute: string) {
    return setLink(this.client, rabbit, compute, "Offline");
  }

  mendLink(rabbit: string, compute: string) {
    return setLink(this.client, rabbit, compute, "Ready");
  }

  fenceCompute(rabbit: string, compute: string) {
    return setLink(this.client, rabbit, compute, "Fenced");
  }

  changeDrive(rabbit: string, slot: number | string, fields: object) {
    return changeDrive(this.client, rabbit, slot, fields);
  }

  setFirmware(rabbit: string, version: string) {
    return setFirmware(this.client, rabbit, version);
  }

  patchStorage(rabbit: string, patch: object, manager = "kubectl-patch") {
    return this.client.as(manager).patch("storages", inDefault(rabbit), patch);
  }

  /** Takes the fields of the status, not an object that holds one. */
  patchStorageStatus(rabbit: string, status: object, manager = "manager") {
    return this.client.as(manager).patchStatus("storages", inDefault(rabbit), status);
  }

  patchNode(rabbit: string, patch: object, manager = "kubectl-patch") {
    return this.client.as(manager).patch("nodes", { name: rabbit }, patch);
  }

  addTaint(rabbit: string, taint: Taint | string, manager = "kubectl-taint") {
    const added = typeof taint === "string" ? parseTaint(taint) : taint;
    return changeTaints(this.client.as(manager), rabbit, (taints) => [
      ...taints.filter(({ key, effect }) => key !== added.key || effect !== added.effect),
      added,
    ]);
  }

  removeTaint(rabbit: string, key: string, manager = "kubectl-taint") {
    return changeTaints(this.client.as(manager), rabbit, (taints) => taints.filter((taint) => taint.key !== key));
  }

  deleteNode(rabbit: string) {
    return this.client.delete("nodes", { name: rabbit });
  }

  registerNode(rabbit: string) {
    return this.client.as("kubelet").create("nodes", nodeOf(this.layout(rabbit)));
  }

  storage(rabbit: string) {
    return this.client.get("storages", inDefault(rabbit));
  }

  /** The names of the rabbits whose Storage is Disabled. */
  async disabled() {
    const { items } = await this.client.list("storages");
    return items.filter(({ spec }) => spec?.state === "Disabled").map(({ metadata }) => metadata.name);
  }

  node(rabbit: string) {
    return this.client.get("nodes", { name: rabbit });
  }

  /** As kubectl writes them: `key=value:Effect`, or `key:Effect` with no value. */
  async taints(rabbit: string) {
    const { spec } = await this.node(rabbit);
    return (spec?.taints ?? []).map(({ key, value, effect }) => `${key}${value ? `=${value}` : ""}:${effect}`).sort();
  }

  async pods(rabbit: string) {
    return (await this.client.list("pods", { fieldSelector: `spec.nodeName=${rabbit}` })).items;
  }
}
