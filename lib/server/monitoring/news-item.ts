import type { Clock } from "@/lib/common/clock";
import { groupBy, present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { AuditRecord } from "@/lib/record/audit/record";

/**
 * One piece of news for the webhook, in whole sentences. Its line begins with the rabbit's name, if it has one. `hits`
 * are the jobs on that rabbit, each with its user.
 */
export type Item = NewsLine & { rabbit?: string; hits?: string[] };
/**
 * One line of a post. `path` is the page that it links to. `command` is a sentence that ends in a command to copy. It
 * is put after the link, which would otherwise be copied with the command.
 */
export type NewsLine = { text: string; path?: string; command?: string };

/** How long to collect news before posting, so that an event which hits a whole cabinet makes one post. */
export const GATHER_FOR = 2000;

export type NewsSourceNeeds = { record: AuditRecord; operations: OperationStore; clock: Clock };

/** Listens for one kind of event, and calls `tell` with each item to post. `SOURCES` in news.ts lists them all. */
export type NewsSource = (needs: NewsSourceNeeds, tell: (item: Item) => void) => void;

/** Rabbits with the same news share a line. */
export const toLines = (items: Item[]): NewsLine[] =>
  [...groupBy(items, ({ text, command }) => `${text} ${command}`).values()].map((same) => {
    const { text, command } = same[0] ?? {};
    const rabbits = compressHostlist(same.flatMap(({ rabbit }) => rabbit ?? []));
    const hits = unique(same.flatMap((item) => item.hits ?? []));
    const paths = unique(same.map(({ path }) => path));
    return {
      text: present([rabbits && `${rabbits}:`, text, hits.length > 0 && `Jobs there: ${listed(hits, 8)}.`]).join(" "),
      path: paths.length > 1 ? "/" : paths[0],
      command,
    };
  });
