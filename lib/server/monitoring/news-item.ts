import type { Clock } from "@/lib/common/clock";
import { groupBy, present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { AuditRecord } from "@/lib/record/audit/record";

/** Whole sentences. Without a rabbit, the text stands alone on its line. `hits` are jobs, each with its user. */
export type Item = NewsLine & { rabbit?: string; hits?: string[] };
/** `command` is a sentence that ends in one. It stands after the link, which would otherwise be copied with it. */
export type NewsLine = { text: string; path?: string; command?: string };

/** A cabinet's worth of news makes one post. */
export const GATHER_FOR = 2000;

export type NewsSourceNeeds = { record: AuditRecord; operations: OperationStore; clock: Clock };

/** Listens for one kind of news. `news.ts` lists them. */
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
