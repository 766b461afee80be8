// Nobody can scroll the wall, so a list that is too long is split into pages that are shown in turn.
type Test<Item> = (item: Item) => boolean;
type Fit<Item> = { heightOf: (item: Item) => number; room: number };

/** With more pages than this, a line would be out of view for most of a minute. */
const FEW_PAGES = 4;

/**
 * Splits the items that do not stay into pages that fit beside those that do. Null if those that stay leave too little
 * room.
 */
function pagesAround<Item>(stays: Test<Item>, items: Item[], { heightOf, room }: Fit<Item>) {
  const staying = items.filter(stays);
  const others = items.filter((item) => !stays(item));
  const left = room - staying.reduce((sum, item) => sum + heightOf(item), 0);
  if (staying.length > 0 && (left < 0 || others.some((item) => heightOf(item) > left))) return null;
  const pages: Item[][] = [];
  let free = 0;
  for (const item of others) {
    if (heightOf(item) > free) {
      pages.push([]);
      free = left;
    }
    pages.at(-1)?.push(item);
    free -= heightOf(item);
  }
  return { stays, pages };
}

/**
 * The items to show now, of a list that may not fit. Some items stay in view on every page, and the rest are paged.
 * `mayStay` has the tests for which items stay, the most inclusive first. The first that needs few pages is used, or
 * else the last that fits. If none fits, all items are paged. `turn` is a counter that goes up by one for each change
 * of page.
 */
export function pageOf<Item>(items: Item[], mayStay: Test<Item>[], fit: Fit<Item>, turn: number) {
  const ways = mayStay.flatMap((stays) => pagesAround(stays, items, fit) ?? []);
  const way =
    ways.find(({ pages }) => pages.length <= FEW_PAGES) ?? ways.at(-1) ?? pagesAround(() => false, items, fit);
  const pages = way?.pages ?? [];
  const at = turn % Math.max(1, pages.length);
  const inTurn = new Set(pages[at]);
  return { shown: items.filter((item) => way?.stays(item) || inTurn.has(item)), page: at + 1, pages: pages.length };
}
