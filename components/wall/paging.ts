type Test<Item> = (item: Item) => boolean;
type Fit<Item> = { heightOf: (item: Item) => number; room: number };

/** With more turns than this, a line would be out of view for most of a minute. */
const FEW_PAGES = 4;

/** Null if what stays leaves one of the others no room. */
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
 * What shows of a list that may be higher than its room. Some items stay in view while the rest take turns. `mayStay`
 * has the choices of those, the widest first: a narrower one is taken where the rest would need many turns, and where
 * none fits, all take turns. `turn` only ever grows.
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
