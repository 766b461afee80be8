// How undici's requests reach a server: directly, or through an HTTP or a SOCKS proxy.
import type { SecureContextOptions } from "node:tls";
import { SocksClient } from "socks";
import { Agent, buildConnector, type Dispatcher, ProxyAgent } from "undici";
import { proxyFor } from "./proxy";

export type Tls = SecureContextOptions & { servername?: string; rejectUnauthorized?: boolean };

function throughSocks({ hostname, port, username, password }: URL, tls: Tls): buildConnector.connector {
  const secure = buildConnector(tls);
  const proxy = {
    type: 5 as const,
    host: hostname.replaceAll(/[[\]]/g, ""),
    port: Number(port) || 1080,
    userId: decodeURIComponent(username),
    password: decodeURIComponent(password),
  };
  return (server, done) => {
    const isSecure = server.protocol === "https:";
    const destination = { host: server.hostname, port: Number(server.port) || (isSecure ? 443 : 80) };
    SocksClient.createConnection({ command: "connect", proxy, destination }).then(
      ({ socket }) => (isSecure ? secure({ ...server, httpSocket: socket }, done) : done(null, socket)),
      // Pass on only the message: the library's error object holds the proxy's password.
      ({ message }: Error) => done(new Error(message), null),
    );
  };
}

/** A dispatcher keeps its connections open, so make one and reuse it. */
export function dispatcherVia(proxy: string | undefined, tls: Tls = {}): Dispatcher {
  if (!proxy) return new Agent({ connect: tls });
  if (proxy.startsWith("socks")) return new Agent({ connect: throughSocks(new URL(proxy), tls) });
  // Proxies commonly refuse a tunnel to a plain HTTP port.
  return new ProxyAgent({ uri: proxy, requestTls: tls, proxyTunnel: false });
}

/** A dispatcher for this URL, through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for it. */
export const dispatcherFor = (url: string, env: NodeJS.Dict<string>) => dispatcherVia(proxyFor(url, env));
