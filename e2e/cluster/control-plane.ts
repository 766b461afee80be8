import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { DWS, type Catalog } from "@/lib/demo/catalog";
import { connect } from "@/lib/demo/client/connection";
import { createAuthority } from "./certificates";
import { awaitServed, changeCrds } from "./crds";
import { Etcd } from "./etcd";
import { freePorts, startProgram, THRIFTY_GO, until, type Program } from "./processes";
import { bind, GROUP_OF_USER, RULES_OF_GROUP, type User } from "./rbac";

const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [
    {
      level: "Request",
      verbs: ["create", "update", "patch", "delete"],
      resources: [
        { group: "", resources: ["nodes"] },
        { group: DWS, resources: ["storages"] },
      ],
    },
  ],
};

const UNUSED_APIS = ["autoscaling/v1", "autoscaling/v2", "certificates.k8s.io/v1", "flowcontrol.apiserver.k8s.io/v1"]
  .map((api) => `${api}=false`)
  .join();

interface Options {
  bin: string;
  dir: string;
  auditLog: string;
  tokens: Record<User, string>;
  /** Set up to spend little of the processor. The benchmark leaves it off, to measure a server as sites run it. */
  thrifty: boolean;
}

/** A real etcd and kube-apiserver on loopback. It has no CRDs until `serve` is called. */
export async function startControlPlane({ bin, dir, auditLog, tokens, thrifty }: Options) {
  function write(name: string, content: string | Buffer) {
    fs.writeFileSync(path.join(dir, name), content);
    return path.join(dir, name);
  }

  const [clientPort, peerPort, port] = await freePorts(3);
  const [etcdUrl, server] = [`http://127.0.0.1:${clientPort}`, `https://127.0.0.1:${port}`];
  const authority = createAuthority(dir, thrifty ? "Ed25519" : "P-256");
  const { certFile, keyFile } = authority.serverCertificate();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const signingKey = write("service-accounts.key", privateKey.export({ type: "sec1", format: "pem" }));
  const tokenLines = Object.entries(GROUP_OF_USER).map(([user, group]) =>
    [tokens[user as User], user, user, group].filter(Boolean).join(),
  );

  const etcdFlags = {
    "data-dir": path.join(dir, "etcd"),
    "listen-client-urls": etcdUrl,
    "advertise-client-urls": etcdUrl,
    "listen-peer-urls": `http://127.0.0.1:${peerPort}`,
    "unsafe-no-fsync": true,
    // A whole fleet is put back in one transaction.
    "max-txn-ops": 10_000,
  };
  const apiServerFlags = {
    "etcd-servers": etcdUrl,
    "bind-address": "127.0.0.1",
    "secure-port": String(port),
    "tls-cert-file": certFile,
    "tls-private-key-file": keyFile,
    // A loopback address can be advertised only when nothing publishes it as the kubernetes Service.
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "10.96.0.0/24",
    "client-ca-file": authority.caFile,
    "token-auth-file": write("tokens.csv", tokenLines.join("\n")),
    "authorization-mode": "RBAC",
    "service-account-issuer": server,
    "service-account-key-file": signingKey,
    "service-account-signing-key-file": signingKey,
    "audit-policy-file": write("audit-policy.json", JSON.stringify(AUDIT_POLICY)),
    "audit-log-path": auditLog,
    // These plugins count on controllers and kubelets that do not run here.
    "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition,DefaultTolerationSeconds",
    // APIServerIdentity would keep a Lease among those that the specs count. With an etcd this old, WatchList would
    // fail every watch that names no resource version.
    "feature-gates": "APIServerIdentity=false,WatchList=false",
    ...(thrifty && {
      "enable-priority-and-fairness": false,
      "runtime-config": UNUSED_APIS,
      // So that the times in a stored fleet can be renewed: see etcd.ts.
      "storage-media-type": "application/json",
    }),
  };

  const { send, close } = connect({ server, token: tokens.admin, ca: fs.readFileSync(authority.caFile, "utf8") });
  const env = thrifty ? THRIFTY_GO : {};
  const etcd = startProgram(path.join(bin, "etcd"), etcdFlags, dir, env);
  let apiServer: Program | undefined;
  let served: Catalog | undefined;

  async function start() {
    if (apiServer) return;
    apiServer = startProgram(path.join(bin, "kube-apiserver"), apiServerFlags, dir, env);
    await Promise.race([until("the API server", () => send("GET", "/readyz")), apiServer.crash(), etcd.crash()]);
    if (served) await awaitServed(send, served);
  }

  async function stop() {
    await apiServer?.stop();
    apiServer = undefined;
  }

  async function destroy() {
    close();
    await Promise.all([stop(), etcd.stop()]);
  }

  async function serve(catalog: Catalog) {
    await changeCrds(send, served, catalog);
    served = catalog;
  }

  try {
    await start();
    for (const [name, rules] of Object.entries(RULES_OF_GROUP)) await bind(send, { kind: "Group", name }, rules);
  } catch (error) {
    await destroy();
    throw error;
  }
  const store = new Etcd(etcdUrl);
  return {
    server,
    authority,
    start,
    stop,
    serve,
    destroy,
    empty: () => store.empty(),
    buildOrRecall: store.buildOrRecall.bind(store),
    setEtcdFrozen: etcd.setFrozen,
  };
}
