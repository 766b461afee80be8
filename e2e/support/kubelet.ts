// The one route of a kubelet that Warren reaches, through a real API server: a container's log.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { createAuthority } from "../cluster/certificates";
import type { TestCluster } from "../cluster/test-cluster";

/** Where `logOf` gives null, the kubelet never answers. Resolves to a function that stops it. */
export async function startKubelet(cluster: TestCluster, rabbit: string, logOf: (request: URL) => string | null) {
  const { certFile, keyFile } = createAuthority(fs.mkdtempSync(`${cluster.dir}/kubelet-`)).serverCertificate();
  const server = createServer(
    { cert: fs.readFileSync(certFile), key: fs.readFileSync(keyFile) },
    (request, response) => {
      const url = new URL(request.url ?? "", "https://kubelet");
      const log = logOf(url);
      if (log !== null)
        response.end(Buffer.from(log).subarray(0, Number(url.searchParams.get("limitBytes") ?? Infinity)));
    },
  );
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  await cluster.client.patchStatus(
    "nodes",
    { name: rabbit },
    {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
    },
  );
  return () => server.close().closeAllConnections();
}
