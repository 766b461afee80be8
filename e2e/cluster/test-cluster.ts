import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { CATALOG, type Catalog } from "@/lib/demo/catalog";
import { connect } from "@/lib/demo/client/connection";
import { KubeClient } from "@/lib/demo/client/kube-client";
import { startControllers as startStandIns, type ControllerName } from "@/lib/demo/controllers/start-controllers";
import { kubernetesBin } from "./binaries";
import { startControlPlane } from "./control-plane";
import { catalogWith, type CrdOptions } from "./crds";
import { startEmbeddedPlane } from "./embedded-plane";
import { bind, GROUP_OF_USER, type Rule, type User } from "./rbac";
import { hasRealControllers, startKubernetesControllers } from "./real-controllers";

export type TestCluster = Awaited<ReturnType<typeof startCluster>>;
type Undo = () => Promise<void>;

const forEachUser = <T>(make: (user: User) => T) =>
  Object.fromEntries(Object.keys(GROUP_OF_USER).map((user) => [user, make(user as User)])) as Record<User, T>;

function needsRealApi(what: string): never {
  throw new Error(`${what} needs a real API server: skip this test unless cluster.real`);
}

/** Remembers an undo in `pending` until it is called, and makes a second call harmless. */
function track(pending: Set<Undo>, undo: Undo) {
  const tracked = async () => {
    if (pending.delete(tracked)) await undo();
  };
  pending.add(tracked);
  return tracked;
}

async function undoAll(pending: Iterable<Undo>) {
  await Promise.all([...pending].map((undo) => undo()));
}

export async function startCluster({ embedded = false, thrifty = false } = {}) {
  const bin = embedded ? null : kubernetesBin();
  const real = bin !== null;
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "warren-cluster-"));
  const auditLog = path.join(dir, "audit.log");
  const tokens = forEachUser(() => randomUUID());
  const plane = real
    ? await startControlPlane({ bin, dir, auditLog, tokens, thrifty })
    : await startEmbeddedPlane(tokens);
  const { server, authority } = plane;
  const caFile = authority?.caFile;

  const ca = caFile && fs.readFileSync(caFile, "utf8");
  const connections = forEachUser((user) => connect({ server, token: tokens[user], ca }));
  const { send, watch } = connections.admin;
  let catalog: Catalog = CATALOG;
  const client = new KubeClient(send, () => catalog);
  const [controllers, grants] = [new Set<Undo>(), new Set<Undo>()];

  function kubeconfig(user: User, options: { server?: string } = {}) {
    // Kubernetes' JavaScript client speaks plain HTTP only when told not to verify TLS.
    const trust = caFile ? { "certificate-authority": caFile } : { "insecure-skip-tls-verify": true };
    const file = path.join(dir, `${user}-${randomUUID()}.kubeconfig`);
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "lab",
      contexts: [{ name: "lab", context: { cluster: "lab", user } }],
      clusters: [{ name: "lab", cluster: { server: options.server ?? server, ...trust } }],
      users: [{ name: user, user: { token: tokens[user] } }],
    };
    fs.writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
    return file;
  }

  async function startControllers(names: ControllerName[]) {
    return track(controllers, await startStandIns(client, watch, names));
  }

  async function installCrds(options: CrdOptions = {}) {
    catalog = catalogWith(options);
    await plane.serve(catalog);
  }

  async function stopApiServer() {
    await plane.stop();
    // Pooled sockets may not have noticed yet, and would fail the first request after a restart.
    for (const connection of Object.values(connections)) connection.close();
  }

  /** The next spec has rabbits of the same names, and must not be shown requests that were made for this one. */
  async function beginAuditLogAnew() {
    fs.truncateSync(auditLog);
    // Warren trusts a log only from its first line on, and a fleet that is put back into etcd logs nothing. So log a
    // request that changes nothing, to stand for the older lines that a site's log has.
    await send("POST", "/api/v1/nodes?dryRun=All", { metadata: { name: "start-of-log" } });
  }

  async function stop() {
    await undoAll(controllers);
    await stopApiServer();
    await plane.destroy();
    fs.rmSync(dir, { recursive: true, force: true });
  }

  await installCrds().catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  return {
    real,
    dir,
    server,
    caFile,
    auditLog,
    tokens,
    /** Typed requests as admin, in whichever versions are installed. */
    client,
    watch,
    kubeconfig,
    startControllers,
    installCrds,
    restoreCrds: () => installCrds(),
    startApiServer: plane.start,
    stopApiServer,
    stop,

    api(method: string, url: string, body?: object, { as = "admin", manager }: { as?: User; manager?: string } = {}) {
      return connections[as].send(method, url, body, manager) as Promise<ReturnType<typeof JSON.parse>>;
    },

    /** Resolves to what it printed. */
    async kubectl(args: string[], user: User = "admin") {
      const kubectl = path.join(bin ?? needsRealApi("kubectl"), "kubectl");
      // A fresh cache each time, because tests change what discovery says.
      const flags = ["--kubeconfig", kubeconfig(user), "--cache-dir", fs.mkdtempSync(path.join(dir, "kubectl-"))];
      return (await promisify(execFile)(kubectl, [...flags, ...args], { maxBuffer: Infinity })).stdout;
    },

    /** Runs a script in which `kubectl` is an operator's. */
    async shell(script: string, variables: Record<string, string>) {
      const PATH = `${bin ?? needsRealApi("kubectl")}${path.delimiter}${process.env.PATH}`;
      const env = { ...process.env, ...variables, PATH, HOME: dir, KUBECONFIG: kubeconfig("operator") };
      await promisify(execFile)("sh", ["-ec", script], { env });
    },

    clientCertificate(user: string) {
      return (authority ?? needsRealApi("A client certificate")).clientCertificate(user, GROUP_OF_USER[user as User]);
    },

    /** The embedded API lets everyone do everything, so there it changes nothing. */
    async grant(user: string, rules: Rule[]) {
      return track(grants, real ? await bind(send, { kind: "User", name: user }, rules) : async () => {});
    },

    async startRealControllers({ nodeLifecycle = false } = {}) {
      if (!real || !hasRealControllers(bin)) return startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
      const stops = [
        await startControllers(["storage", "kubelet"]),
        track(controllers, await startKubernetesControllers(bin, kubeconfig("admin"), client, nodeLifecycle)),
      ];
      return () => undoAll(stops);
    },

    /** The API server stays up, and goes on serving watches from its memory. */
    setEtcdFrozen: (frozen: boolean) => ("setEtcdFrozen" in plane ? plane.setEtcdFrozen(frozen) : needsRealApi("etcd")),

    /** Runs `build`, or puts back what it made the last time that this scene was the first thing after a reset. */
    buildOrRecall: (scene: string, build: () => Promise<unknown>) =>
      // What a controller has written by the end of the build would be taken for part of the scene.
      thrifty && controllers.size === 0 ? plane.buildOrRecall(scene, build) : build(),

    async restartApiServer() {
      await stopApiServer();
      await plane.start();
    },

    /** Also undoes what a failed test may have left: a stopped server, other CRDs. */
    async reset() {
      await undoAll(controllers);
      await plane.start();
      await Promise.all([undoAll(grants), installCrds()]);
      await plane.empty();
      if (real) await beginAuditLogAnew();
    },
  };
}
