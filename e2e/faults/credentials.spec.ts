import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import type { TestCluster } from "../cluster/test-cluster";
import { carryOut, shows } from "../support/fixtures";
import { DISABLE, expect, overview, record, test, watching } from "./fixtures";
import { answer } from "./proxy";

const CONTEXT = { "current-context": "lab", contexts: [{ name: "lab", context: { cluster: "lab", user: "me" } }] };
const PLUGIN = `#!/bin/sh
case "$KUBERNETES_EXEC_INFO" in *'"interactive":false'*) ;; *) exit 1 ;; esac
token=$(cat "$TOKEN_FILE") || exit 1
printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"%s"}}' "$token"
`;

/** Returns a function that writes a file into a new folder, and returns its path. */
function newFolder({ dir }: TestCluster) {
  const folder = fs.mkdtempSync(path.join(dir, "site-"));
  return (name: string, content: string | Buffer) => {
    fs.writeFileSync(path.join(folder, name), content, { mode: 0o700 });
    return path.join(folder, name);
  };
}

const kubeconfigFor = (server: string, user: object, more = {}) =>
  stringify({ ...CONTEXT, clusters: [{ name: "lab", cluster: { server, ...more } }], users: [{ name: "me", user }] });

test.beforeEach(({ fleet }) => fleet.addRabbits(2));

test("signs in with a client certificate by relative paths, from two files in KUBECONFIG", async ({
  fleet,
  cluster,
  warrens,
}) => {
  test.skip(!cluster.real, "The embedded API has no TLS");
  const { certFile, keyFile } = cluster.clientCertificate("operator");
  const [shared, own] = [newFolder(cluster), newFolder(cluster)];
  shared("ca.crt", fs.readFileSync(cluster.caFile ?? ""));
  own("me.crt", fs.readFileSync(certFile));
  const user = { "client-certificate": "./me.crt", "client-key-data": fs.readFileSync(keyFile, "base64") };
  const lab = { server: cluster.server, "certificate-authority": "ca.crt" };
  const files = [
    own("config", stringify({ ...CONTEXT, users: [{ name: "me", user }] })),
    shared("config", stringify({ "current-context": "other", clusters: [{ name: "lab", cluster: lab }] })),
  ];
  const env = { KUBECONFIG: files.join(path.delimiter), XDG_STATE_HOME: path.dirname(files[0] ?? "") };
  const warren = warrens.launch({ flags: ["--port", "0"], env });
  await warren.listening();
  await overview(warren.api).toMatchObject({ ready: true, demo: false });
  await carryOut(warren.api, "disable", "rabbit1");
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
  expect(await warren.api.audit()).toMatchObject([{ actor: "operator", outcome: "done" }]);
  expect(warren.stdout).toContain(`Its record is ${env.XDG_STATE_HOME}/warren/lab-`);
});

for (const setting of ["a kubeconfig's proxy-url", "HTTPS_PROXY"]) {
  test(`reaches the cluster through ${setting}`, async ({ fleet, cluster, warrens }) => {
    test.skip(!cluster.real, "The embedded API has no TLS");
    const { hostname, port } = new URL(cluster.server);
    const tunnels = http.createServer().on("connect", (_, client) => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, net.connect(Number(port), hostname), client, () => undefined);
    });
    await once(tunnels.listen(0, "127.0.0.1"), "listening");
    const proxy = `http://127.0.0.1:${(tunnels.address() as net.AddressInfo).port}`;
    const [inFile, env] = setting === "HTTPS_PROXY" ? [{}, { HTTPS_PROXY: proxy }] : [{ "proxy-url": proxy }, {}];
    const tls = { "certificate-authority": cluster.caFile, "tls-server-name": "localhost" };
    // No such host can exist, so only the tunnel leads to the cluster.
    const config = kubeconfigFor("https://cluster.invalid", { token: cluster.tokens.operator }, { ...tls, ...inFile });
    const { api } = await warrens.start([], { kubeconfig: newFolder(cluster)("config", config), env });
    await carryOut(api, "disable", "rabbit1");
    expect(await fleet.disabled()).toEqual(["rabbit1"]);
    await fleet.patchStorage("rabbit2", DISABLE);
    await shows(api, "rabbit2", { disabled: true });
    tunnels.close();
  });
}

test("acts with the rights of the groups that it impersonates", async ({ fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "The embedded API has no RBAC");
  const user = { token: cluster.tokens.admin, as: "night-shift", "as-groups": ["other", "operators"] };
  const config = kubeconfigFor(cluster.server, user, { "certificate-authority": cluster.caFile });
  const { api } = await warrens.start([], { kubeconfig: newFolder(cluster)("config", config) });
  await carryOut(api, "disable", "rabbit1");
  expect(await fleet.disabled()).toEqual(["rabbit1"]);
  expect(await api.audit()).toMatchObject([{ actor: "night-shift", outcome: "done" }]);
});

for (const source of ["a token file", "an exec plugin"]) {
  test(`follows a token that is rotated in ${source}`, async ({ fleet, cluster, apiProxy, warrens }) => {
    const write = newFolder(cluster);
    const env = [{ name: "TOKEN_FILE", value: write("token", `${cluster.tokens.operator}\n`) }];
    write("plugin", PLUGIN);
    const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "./plugin", args: null, env };
    const user = source === "a token file" ? { tokenFile: "token" } : { exec };
    const warren = await warrens.start([], { kubeconfig: write("config", kubeconfigFor(apiProxy.url, user)) });
    await watching(apiProxy);

    const revoked = answer(401, "Unauthorized");
    apiProxy.when(/./, (exchange) =>
      exchange.headers.authorization?.endsWith(cluster.tokens.operator) ? revoked(exchange) : exchange.pass(),
    );
    apiProxy.cut(/./);
    await overview(warren.api).toMatchObject({ trouble: { code: "unreachable", cause: "Unauthorized" } });
    fs.rmSync(env[0]?.value ?? "");
    await overview(warren.api).toMatchObject({ trouble: { cause: expect.stringMatching(/cannot be loaded.*token/) } });
    await fleet.patchStorage("rabbit2", DISABLE);

    write("token", cluster.tokens.admin);
    await overview(warren.api).toMatchObject({ trouble: null });
    await shows(warren.api, "rabbit2", { disabled: true });
    await carryOut(warren.api, "disable", "rabbit1");
    expect(apiProxy.applied()).toEqual(["storages/rabbit1"]);
    await record(warren.api).toEqual(["outside disable rabbit2 observed", "warren disable rabbit1 done"]);
  });
}

test("a token that is refused slowly is still reported", async ({ apiProxy, warrens }) => {
  apiProxy.when(/./, (exchange) => sleep(1100).then(() => answer(401, "Unauthorized")(exchange)));
  const warren = await warrens.start([], { ...apiProxy, ready: false });
  await overview(warren.api).toMatchObject({ ready: false, trouble: { code: "unreachable", cause: "Unauthorized" } });
});
