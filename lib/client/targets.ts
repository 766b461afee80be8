// Which rabbits a command is about: hostlists, names on standard input, or a selector on their Nodes' labels.
import { once } from "node:events";
import { fstatSync } from "node:fs";
import { listed } from "@/lib/common/words";
import type { FleetRow } from "@/lib/server/live/messages";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { HOSTNAME_LABEL } from "@/lib/model/objects/objects";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { Stop } from "./exit";
import { parseSelector } from "./selector";
import { RefusedByServer, type Server } from "./server";

export type Fleet = ReplyOf<"rabbits">;
export type Selecting = { selector?: string };

export const RABBITS_HELP = "hostlists such as 'rabbit[1-4,7]', or - to read them from standard input";
export const SELECTOR_OPTION = [
  "-l, --selector <LABELS>",
  "choose by Node or Storage labels, as with kubectl",
] as const;

const MOST_INPUT = 1024 * 1024;

async function readInput(): Promise<string> {
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    text += String(chunk);
    if (text.length > MOST_INPUT)
      throw new Stop("usage", "Standard input holds more than 1 MiB, which is no list of rabbits.");
  }
  return text;
}

/**
 * Expands the hostlists, where "-" means standard input. Undefined when none were given. A list that was given but is
 * empty stays empty, and never means all rabbits.
 */
export async function namesIn(hostlists: string[]): Promise<string[] | undefined> {
  if (hostlists.length === 0) return undefined;
  const input = hostlists.includes("-") ? await readInput() : "";
  return expandHostlist([input, ...hostlists.filter((given) => given !== "-")].join("\n"));
}

/** The rows that match both the names and the selector, where given. A compute's name chooses its rabbit. */
export function chooseRows({ rabbits }: Fleet, names: string[] | undefined, { selector }: Selecting): FleetRow[] {
  // Each name is deleted from this set when it matches, so that those which remain are unknown.
  const unmatched = new Set(names);
  const named = new Set(rabbits.filter(({ name }) => unmatched.delete(name)));
  const hasCompute = ({ computeHostlist }: FleetRow) =>
    unmatched.size > 0 && expandHostlist(computeHostlist).filter((compute) => unmatched.delete(compute)).length > 0;
  const rows = names ? rabbits.filter((row) => hasCompute(row) || named.has(row)) : rabbits;
  if (unmatched.size > 0) throw new Stop("failed", `No rabbit is called ${listed([...unmatched], 10)}.`);
  if (selector === undefined) return rows;
  const selects = parseSelector(selector);
  if (rows.some(({ nodeKnown }) => !nodeKnown))
    throw new Stop("unreachable", "Warren cannot read Nodes, so their labels are unknown.");
  // Rows omit the hostname label to stay small, so it is put back here.
  return rows.filter(({ name, labels, storageLabels }) =>
    selects({ [HOSTNAME_LABEL]: name, ...storageLabels, ...labels }),
  );
}

/** A hostlist of at least one name, or undefined when no rabbits were asked for. */
export async function hostlistOf(server: Server, hostlists: string[], options: Selecting): Promise<string | undefined> {
  let names = await namesIn(hostlists);
  if (options.selector !== undefined) {
    const fleet = await server.get<Fleet>("/rabbits");
    if (fleet.stale)
      throw new Stop("unreachable", "Warren has no live view of the cluster, so it cannot choose by labels.");
    names = chooseRows(fleet, names, options).map(({ name }) => name);
    if (names.length === 0) throw new Stop("usage", `No rabbit has the labels ${options.selector}.`);
  }
  if (names?.length === 0) throw new Stop("usage", "The list of rabbits is empty.");
  return names && compressHostlist(names);
}

/** For a command that needs rabbits. With none on its line, it reads them from a pipe. */
export async function targetsOf(server: Server, hostlists: string[], options: Selecting): Promise<string> {
  const piped = hostlists.length === 0 && options.selector === undefined && !process.stdin.isTTY;
  const targets = await hostlistOf(server, piped ? ["-"] : hostlists, options);
  if (!targets) throw new Stop("usage", "Name the rabbits with a hostlist, with -l, or on standard input.");
  return targets;
}

/** How long to wait for standard input. A parent process may leave it open for ever without writing to it. */
const WAIT_FOR_INPUT = 10_000;

async function hasInput(): Promise<boolean> {
  await once(process.stdin, "readable", { signal: AbortSignal.timeout(WAIT_FOR_INPUT) }).catch(() => undefined);
  if (process.stdin.readableLength > 0) return true;
  process.stdin.destroy();
  return false;
}

/**
 * The hostlist for a command that acts on all rabbits unless some are named, or undefined for all. Names can come from
 * a pipe. An empty pipe, as from a search that found nothing, is refused, so that it never comes to mean all.
 */
export async function someOrAll(
  server: Server,
  hostlists: string[],
  options: Selecting & { all?: boolean },
): Promise<string | undefined> {
  const isNamed = hostlists.length > 0 || options.selector !== undefined;
  if (options.all && isNamed) throw new Stop("usage", "--all takes no rabbits.");
  if (options.all || isNamed) return hostlistOf(server, hostlists, options);
  // A character device is a terminal or /dev/null, so nothing is piped in. Testing for a FIFO instead would miss ksh's
  // pipes, which are sockets.
  if (fstatSync(0).isCharacterDevice()) return undefined;
  if (await hasInput()) return hostlistOf(server, ["-"], options);
  throw new Stop("usage", "Standard input names no rabbit. Nothing was changed. For all of them, add --all.");
}

/**
 * Calls `read` with the API path of the rabbit. If the server says that the name is a compute's, tries that one's
 * rabbit.
 */
export function ofRabbit<Reply>(name: string, read: (path: string) => Promise<Reply>): Promise<Reply> {
  const pathOf = (wanted: string) => `/rabbits/${encodeURIComponent(wanted)}`;
  return read(pathOf(name)).catch((error: unknown) => {
    if (error instanceof RefusedByServer && error.reply.suggestion) return read(pathOf(error.reply.suggestion));
    throw error;
  });
}
