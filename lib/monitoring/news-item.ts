import { groupBy } from "@/lib/common/collections";
import type { Services } from "@/lib/engine/services";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";

/** Whole sentences. Without a rabbit, the text stands alone on its line. */
export type Item = { rabbit?: string; text: string };
export type Tell = (item: Item) => void;

/** Listens for one kind of news. `news.ts` lists them. */
export type NewsSource = (services: Services, tell: Tell) => void;

/** Rabbits with the same news share a line. */
export const linesOf = (items: Item[]) =>
  [...groupBy(items, ({ text }) => text)].map(([text, same]) => {
    const rabbits = compressHostlist(same.flatMap(({ rabbit }) => rabbit ?? []));
    return rabbits ? `${rabbits}: ${text}` : text;
  });
