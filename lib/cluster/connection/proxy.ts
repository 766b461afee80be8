// HTTPS_PROXY, HTTP_PROXY and NO_PROXY as Go reads them, and so kubectl. NO_PROXY lists address ranges at most
// clusters, which the usual Node libraries do not understand.
import { BlockList, isIP } from "node:net";
import { isLoopback } from "@/lib/common/loopback";

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
const unbracketed = (host: string) => host.replaceAll(/[[\]]/g, "");

function isInRange(address: string, range: string): boolean {
  const [base = "", given] = range.split("/");
  const most = isIP(base) === 6 ? 128 : 32;
  if (given !== undefined && !/^\d+$/.test(given)) return false;
  const bits = given === undefined ? most : Number(given);
  if (!isIP(base) || bits > most) return false;
  const list = new BlockList();
  list.addSubnet(base, bits, familyOf(base));
  return list.check(address, familyOf(address));
}

function exempts(entry: string, { hostname, port, protocol }: URL): boolean {
  if (entry === "*") return true;
  const [, name = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== (port || (protocol === "https:" ? "443" : "80"))) return false;
  if (isIP(unbracketed(hostname))) return isInRange(unbracketed(hostname), unbracketed(name));
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? hostname.endsWith(domain) : `.${hostname}`.endsWith(`.${domain}`);
}

export function proxyFor(server: string, env: NodeJS.Dict<string>): string | undefined {
  const url = new URL(server);
  const read = (name: string) => (env[name] || env[name.toLowerCase()] || "").trim();
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const proxy = read(variable);
  const exemptions = read("NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/);
  if (!proxy || isLoopback(url.hostname) || exemptions.some((entry) => entry && exempts(entry, url))) return undefined;
  const address = proxy.includes("://") ? proxy : `http://${proxy}`;
  // The error does not quote the value, which may hold a password.
  if (!/^(https?|socks5h?):/i.test(address) || !URL.canParse(address)) {
    throw new Error(`${variable} is not an http://, https:// or socks5:// URL.`);
  }
  return new URL(address).href;
}
