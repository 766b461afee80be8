// Finds the cluster the way kubectl does. The client's own loader cannot: it misses `tokenFile`, refuses a name
// that two files share, lets the last file choose the context, and falls back to localhost:8080.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import * as z from "zod";
import { messageOf } from "@/lib/common/words";
import { parseYaml } from "@/lib/common/yaml";
import { proxyFor } from "./proxy";
import {
  clusterFields,
  ConfigWithHeaders,
  execPlugin,
  impersonation,
  impersonationHeaders,
  pluginEnvironment,
} from "./kubeconfig-user";

/** `load` reads the credentials afresh, always for the same cluster. */
export type Connection = { name: string; server: string; user: string; load(): KubeConfig };

function readFile(file: string) {
  const folder = path.dirname(path.resolve(file));
  // A relative path in a kubeconfig is relative to that file.
  const nearby = z
    .string()
    .transform((name) => name && path.resolve(folder, name))
    .nullish();
  const command = z.string().transform((name) => (name.includes("/") ? path.resolve(folder, name) : name));
  const name = z.coerce.string();
  const cluster = clusterFields.extend({ "certificate-authority": nearby });
  const user = z.looseObject({
    "client-certificate": nearby,
    "client-key": nearby,
    tokenFile: nearby,
    exec: execPlugin.extend({ command }).nullish(),
    ...impersonation.shape,
  });
  const schema = z.object({
    "current-context": name.nullish(),
    contexts: z.array(z.object({ name, context: z.object({ cluster: name, user: name.nullish() }) })).nullish(),
    clusters: z.array(z.object({ name, cluster })).nullish(),
    users: z.array(z.object({ name, user: user.nullish() })).nullish(),
  });
  try {
    return schema.parse(parseYaml(readFileSync(file, "utf8"), { merge: true }) ?? {});
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`The kubeconfig ${file} cannot be used: ${cause}`, { cause: error });
  }
}

function loadFiles(files: string[], wanted: string | undefined): KubeConfig {
  const configs = files.map(readFile);
  const broken = (fault: string) => new Error(`The kubeconfig ${files.join(", ")} ${fault}.`);
  const contexts = configs.flatMap((config) => config.contexts ?? []);
  const name = wanted ?? configs.map((config) => config["current-context"]).find(Boolean);
  if (!name) throw broken("has no current-context. Choose one with --context");
  const context = contexts.find((entry) => entry.name === name);
  if (!context)
    throw broken(`has no context "${name}". It has: ${contexts.map((entry) => entry.name).join(", ") || "none"}`);

  const cluster = configs
    .flatMap((config) => config.clusters ?? [])
    .find((entry) => entry.name === context.context.cluster);
  if (!cluster) throw broken(`has no cluster "${context.context.cluster}"`);
  if (!z.url({ protocol: /^https?$/ }).safeParse(cluster.cluster.server).success) {
    throw broken(`has no http:// or https:// server for the cluster "${cluster.name}"`);
  }
  const userName = context.context.user || "anonymous";
  const found = configs.flatMap((config) => config.users ?? []).find((entry) => entry.name === userName);
  if (!found && context.context.user) throw broken(`has no user "${userName}"`);

  const user = { ...found?.user };
  for (const file of [
    cluster.cluster["certificate-authority"],
    user["client-certificate"],
    user["client-key"],
    user.tokenFile,
  ]) {
    if (file && !existsSync(file)) throw broken(`names ${file}, which does not exist`);
  }
  if (user.tokenFile) user.token = readFileSync(user.tokenFile, "utf8").trim();
  if (user.exec) user.exec.env = pluginEnvironment(user.exec, cluster.cluster);
  const headers = impersonationHeaders(user);
  if (!user.as && Object.keys(headers).length > 0) {
    throw broken(`gives the user "${userName}" as-groups, as-uid or as-user-extra, but no "as"`);
  }
  // The client refuses plain HTTP, as behind `kubectl proxy`, unless it is told not to verify TLS.
  if (cluster.cluster.server?.startsWith("http:")) cluster.cluster["insecure-skip-tls-verify"] = true;

  const config = new ConfigWithHeaders(headers);
  const contextEntry = { name, context: { cluster: cluster.name, user: userName } };
  config.loadFromString(
    JSON.stringify({
      "current-context": name,
      contexts: [contextEntry],
      clusters: [cluster],
      users: [{ name: userName, user }],
    }),
  );
  return config;
}

function connect(env: NodeJS.Dict<string>, load: (context?: string) => KubeConfig): Connection {
  const first = load();
  const { name = "", server = "", proxyUrl } = first.getCurrentCluster() ?? {};
  const usualProxy = proxyUrl ? undefined : proxyFor(server, env);
  return {
    name,
    server,
    user: first.getCurrentUser()?.name ?? "",
    load() {
      const config = load(first.getCurrentContext());
      config.clusters = config.clusters.map((cluster) => ({ ...cluster, proxyUrl: cluster.proxyUrl || usualProxy }));
      if (config.getCurrentCluster()?.server === server) return config;
      throw new Error(`The kubeconfig no longer points at ${server}. Restart Warren to follow it.`);
    },
  };
}

/**
 * A dangling symlink counts as there. It is a broken kubeconfig to report, and no reason to look for another cluster.
 */
const isThere = (file: string) => existsSync(path.dirname(file)) && lstatSync(file, { throwIfNoEntry: false });

/** Null when nothing names a cluster. */
export function findCluster(
  given: { kubeconfig?: string; context?: string },
  env: NodeJS.Dict<string>,
): Connection | null {
  const home = path.join(homedir(), ".kube", "config");
  const named = given.kubeconfig ? [given.kubeconfig] : (env.KUBECONFIG?.split(path.delimiter).filter(Boolean) ?? []);
  const files = (named.length > 0 ? named : [home]).filter(isThere);
  if (files.length > 0) return connect(env, (context = given.context) => loadFiles(files, context));
  if (named.length > 0) throw new Error(`The kubeconfig ${named.join(", ")} does not exist.`);
  if (given.context) throw new Error(`There is no kubeconfig to find the context "${given.context}" in.`);
  if (!env.KUBERNETES_SERVICE_HOST) return null;
  return connect(env, () => {
    const config = new KubeConfig();
    config.loadFromCluster();
    return config;
  });
}

export function tokenConnection(name: string, server: string, token: string): Connection {
  return connect({}, () => {
    const config = new KubeConfig();
    config.loadFromClusterAndUser({ name, server, skipTLSVerify: true }, { name, token });
    return config;
  });
}
