import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findCluster } from "./kubeconfig";

let home: string;
beforeEach(() => {
  home = fs.mkdtempSync(path.join(os.tmpdir(), "warren-"));
  vi.stubEnv("HOME", home);
});
afterEach(() => fs.rmSync(home, { recursive: true }));

function write(name: string, content: string) {
  const file = path.join(home, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  return file;
}

const config = (name: string, { port = 1, user = "token: hush" } = {}) => `
current-context: ${name}
contexts: [{ name: ${name}, context: { cluster: ${name}, user: admin } }]
clusters: [{ name: ${name}, cluster: { server: "https://127.0.0.1:${port}" } }]
users: [{ name: admin, user: { ${user} } }]
`;
const open = (content: string) => findCluster({ kubeconfig: write("site/config", content) }, {});

test("looks at the flag, then KUBECONFIG, then the home folder, then the pod", () => {
  const inPod = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: "1" };
  expect(findCluster({}, { KUBECONFIG: "" })).toBeNull();
  for (const [name, value] of Object.entries(inPod)) vi.stubEnv(name, value);
  expect(findCluster({}, inPod)?.server).toBe("https://127.0.0.1:1");
  write(".kube/config", config("home"));
  expect(findCluster({}, inPod)?.name).toBe("home");
  const env = { KUBECONFIG: write("variable", config("variable")) };
  expect(findCluster({}, env)?.name).toBe("variable");
  expect(findCluster({ kubeconfig: write("flag", config("flag")) }, env)?.name).toBe("flag");
});

test("merges several files as kubectl does: the first to give a name wins, and missing ones are skipped", () => {
  const files = [write("a", config("a")), path.join(home, "gone"), write("b", config("b", { user: "token: other" }))];
  const env = { KUBECONFIG: files.join(path.delimiter) };
  expect(findCluster({}, env)?.name).toBe("a");
  const chosen = findCluster({ context: "b" }, env);
  expect([chosen?.name, chosen?.load().getCurrentUser()?.token]).toEqual(["b", "hush"]);
});

test("finds files and plugins from the kubeconfig's own folder, and a bare command on PATH", () => {
  write("token", "from-file\n");
  const userOf = (user: string) => open(config("a", { user }))?.load().getCurrentUser();
  expect(userOf("tokenFile: ../token")?.token).toBe("from-file");
  expect(userOf("exec: { command: bin/login }")?.exec.command).toBe(path.join(home, "site/bin/login"));
  expect(userOf("exec: { command: login }")?.exec.command).toBe("login");
});

test("reads YAML's merge keys and empty values", () => {
  const connection = open(config("a", { user: "<<: { token: merged }, client-key: null, client-certificate: ''" }));
  expect(connection?.load().getCurrentUser()?.token).toBe("merged");
});

test("takes new credentials from a changed file, but never another cluster", () => {
  const connection = open(config("a"));
  write("site/config", config("a", { user: "token: new" }).replace("current-context: a", "current-context: b"));
  expect(connection?.load().getCurrentUser()?.token).toBe("new");
  write("site/config", config("a", { port: 2 }));
  expect(() => connection?.load()).toThrow("no longer points at https://127.0.0.1:1");
});

test.each([
  ["", "has no current-context"],
  ["just words", "cannot be used"],
  [config("a").replace("context: a", "context: b"), 'has no context "b". It has: a'],
  [config("a").replace("https://", ""), 'has no http:// or https:// server for the cluster "a"'],
  [config("a").replace("cluster: a", "cluster: b"), 'has no cluster "b"'],
  [config("a").replace("name: admin", "name: other"), 'has no user "admin"'],
  [config("a", { user: "client-key: gone.key" }), "gone.key, which does not exist"],
  [config("a", { user: "as-groups: [operators]" }), 'but no "as"'],
  [config("a", { user: 'token: "hush' }), /^(?!.*hush).*cannot be used.* at line \d/s],
])("refuses broken kubeconfig %#", (content, message) => expect(() => open(content)).toThrow(message));

test("what names a cluster that is not there is an error", () => {
  const gone = path.join(home, "gone");
  expect(() => findCluster({ kubeconfig: gone }, {})).toThrow(`${gone} does not exist`);
  expect(() => findCluster({ context: "lab" }, {})).toThrow('no kubeconfig to find the context "lab" in');
  fs.mkdirSync(path.join(home, ".kube"));
  fs.symlinkSync(gone, path.join(home, ".kube/config"));
  expect(() => findCluster({}, {})).toThrow(".kube/config cannot be used");
});

test("sends every part of an impersonation", async () => {
  const user = "as: me, as-uid: 7, as-groups: [a, b], as-user-extra: { example.org/project: [x, y] }";
  const options = {};
  await open(config("a", { user }))?.load().applyToHTTPSOptions(options);
  expect(options).toHaveProperty("headers", {
    "Impersonate-User": "me",
    "Impersonate-Uid": ["7"],
    "Impersonate-Group": ["a", "b"],
    "Impersonate-Extra-example.org%2Fproject": ["x", "y"],
  });
});

test("tells a plugin about the cluster only if it asks", () => {
  write("site/ca.crt", "authority");
  const extension = "{ name: client.authentication.k8s.io/exec, extension: { audience: lab } }";
  const infoFor = (more: string) => {
    const content = config("a", { user: `exec: { command: login, apiVersion: v, ${more} }` });
    const described = content.replace("server:", `certificate-authority: ca.crt, extensions: [${extension}], server:`);
    return JSON.parse(open(described)?.load().getCurrentUser()?.exec.env.at(-1).value);
  };
  expect(infoFor("env: null")).toEqual({ kind: "ExecCredential", apiVersion: "v", spec: { interactive: false } });
  expect(infoFor("provideClusterInfo: true").spec.cluster).toEqual({
    server: "https://127.0.0.1:1",
    "certificate-authority-data": btoa("authority"),
    config: { audience: "lab" },
  });
});

const PROXY = "http://proxy.invalid:3128/";
const proxyOf = (cluster: string, env: NodeJS.Dict<string>) => {
  const kubeconfig = write("config", config("a").replace('server: "https://127.0.0.1:1"', cluster));
  return findCluster({ kubeconfig }, env)?.load().getCurrentCluster()?.proxyUrl;
};

test.each([
  ["api.lab.invalid", "", true],
  ["localhost:6443", "", false],
  ["[::1]:6443", "", false],
  ["api.lab.invalid", "*", false],
  ["api.lab.invalid", "other, LAB.invalid", false],
  ["api.lab.invalid", "b.invalid", true],
  ["lab.invalid", ".lab.invalid", true],
  ["api.lab.invalid", "*.lab.invalid", false],
  ["api.lab.invalid", "lab.invalid:443", false],
  ["api.lab.invalid:6443", "lab.invalid:443", true],
  ["192.0.2.7:6443", "192.0.2.0/24", false],
  ["192.0.2.7:6443", "192.0.2.8/29,192.0.2.0/,192.0.2.0/99,2.7", true],
  ["192.0.2.7:6443", "192.0.2.7:6443", false],
  ["[2001:db8::7]:6443", "2001:db8::/32", false],
  ["[2001:db8::7]:6443", "[2001:db8:0::7]:6443", false],
])("%s with NO_PROXY=%s goes through the proxy: %s", (host, NO_PROXY, proxied) => {
  expect(proxyOf(`server: "https://${host}"`, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(proxied ? PROXY : undefined);
});

test("reads the proxy variables as kubectl does", () => {
  const server = 'server: "https://lab.invalid"';
  expect(proxyOf(server, { https_proxy: "proxy.invalid:3128" })).toBe(PROXY);
  expect(proxyOf(server, { HTTP_PROXY: PROXY })).toBeUndefined();
  expect(proxyOf(server.replace("https", "http"), { HTTP_PROXY: PROXY })).toBe(PROXY);
  expect(proxyOf(`${server}, proxy-url: "${PROXY}"`, { HTTPS_PROXY: "other.invalid", no_proxy: "*" })).toBe(PROXY);
  expect(() => proxyOf(server, { HTTPS_PROXY: "ftp://me:hush@x" })).toThrow(/^HTTPS_PROXY is not(?!.*hush)/);
});
