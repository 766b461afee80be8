import { isLoopback } from "@/lib/common/loopback";

export type Peer = { name: string; url: string; tokenFile: string | null };

/** NAME=URL[,TOKEN_FILE]. Throws a sentence that completes "--peer: …", and never quotes a URL with a password. */
export function parsePeer(value: string): Peer {
  const [, name, address = "", tokenFile] =
    /^([^=,]+)=([^,]+)(?:,(.+))?$/.exec(value)?.map((part) => part?.trim()) ?? [];
  if (!name || name.includes("://")) throw new Error("it is not NAME=URL[,TOKEN_FILE]");
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new Error(`the address of ${name} is not an http:// or https:// URL`);
  }
  const { origin, href } = new URL(address);
  if (href !== `${origin}/`)
    throw new Error(`the address of ${name} must be only a host and a port, with no path or token`);
  return { name, url: origin, tokenFile: tokenFile || null };
}

/** Whether a request to this URL would cross the network unencrypted. */
export function isInTheClear(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === "http:" && !isLoopback(hostname);
}

export function peerFaults(peers: Peer[], allowPlainHttp: boolean): string[] {
  return peers.flatMap(({ name, url, tokenFile }, at) => {
    if (peers.findIndex((other) => other.name === name) < at) return `--peer names ${name} twice.`;
    if (!tokenFile || allowPlainHttp || !isInTheClear(url)) return [];
    return `--peer would send the token for ${name} over plain HTTP. Use https://, or add --allow-plain-http.`;
  });
}
