// The parts of a kubeconfig's user that kubectl honours and @kubernetes/client-node ignores: impersonated groups, UID
// and extras, and the KUBERNETES_EXEC_INFO that an exec plugin expects.
import { readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import * as z from "zod";

export const impersonation = z.object({
  as: z.string().nullish(),
  "as-uid": z.coerce.string().nullish(),
  "as-groups": z.array(z.string()).nullish(),
  "as-user-extra": z.record(z.string(), z.array(z.string())).nullish(),
});

export const execPlugin = z.looseObject({
  apiVersion: z.string().nullish(),
  provideClusterInfo: z.boolean().nullish(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
});

export const clusterFields = z.looseObject({
  server: z.string().optional(),
  "certificate-authority": z.string().nullish(),
  extensions: z.array(z.object({ name: z.string(), extension: z.unknown() })).nullish(),
});

type Headers = Record<string, string[]>;

/**
 * The impersonation headers other than Impersonate-User, which the client sends itself. Each value is a header of its
 * own.
 */
export function impersonationHeaders(user: z.output<typeof impersonation>): Headers {
  const extras = Object.entries(user["as-user-extra"] ?? {}).map(([key, values]): [string, string[]] => [
    `Impersonate-Extra-${encodeURIComponent(key)}`,
    values,
  ]);
  const all: Headers = {
    "Impersonate-Uid": user["as-uid"] ? [user["as-uid"]] : [],
    "Impersonate-Group": user["as-groups"] ?? [],
    ...Object.fromEntries(extras),
  };
  return Object.fromEntries(Object.entries(all).filter(([, values]) => values.length > 0));
}

export class ConfigWithHeaders extends KubeConfig {
  constructor(private readonly headers: Headers) {
    super();
  }

  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    await super.applyToHTTPSOptions(options);
    options.headers = Object.assign({}, options.headers, this.headers);
  }
}

function clusterInfo(cluster: z.output<typeof clusterFields>) {
  const authority = cluster["certificate-authority"];
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data":
      cluster["certificate-authority-data"] || (authority ? readFileSync(authority, "base64") : undefined),
    "proxy-url": cluster["proxy-url"],
    "disable-compression": cluster["disable-compression"],
    config: cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
  };
}

/** The plugin's variables, with KUBERNETES_EXEC_INFO. It is never interactive, as it gets no terminal. */
export function pluginEnvironment(plugin: z.output<typeof execPlugin>, cluster: z.output<typeof clusterFields>) {
  const spec = { interactive: false, ...(plugin.provideClusterInfo && { cluster: clusterInfo(cluster) }) };
  const value = JSON.stringify({ kind: "ExecCredential", apiVersion: plugin.apiVersion, spec });
  return [...(plugin.env ?? []), { name: "KUBERNETES_EXEC_INFO", value }];
}
