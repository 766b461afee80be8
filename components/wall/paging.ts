type Fit<Item> = { isPressing: (item: Item) => boolean; heightOf: (item: Item) => number; room: number };

/**
 * What shows of a list that may be higher than its room. What is pressing stays in view while the rest takes turns,
 * unless that leaves one of the rest no room: then all take turns. `turn` only ever grows.
 */
export function pageOf<Item>(items: Item[], { isPressing, heightOf, room }: Fit<Item>, turn: number) {
  const pressing = items.filter(isPressing);
  const left = room - pressing.reduce((sum, item) => sum + heightOf(item), 0);
  const canStay = left >= 0 && items.every((item) => isPressing(item) || heightOf(item) <= left);
  const staying = new Set(canStay ? pressing : []);

  const pages: Item[][] = [];
  let free = 0;
  for (const item of items.filter((one) => !staying.has(one))) {
    if (heightOf(item) > free) {
      pages.push([]);
      free = canStay ? left : room;
    }
    pages.at(-1)?.push(item);
    free -= heightOf(item);
  }
  const at = turn % Math.max(1, pages.length);
  const inTurn = new Set(pages[at]);
  return { shown: items.filter((item) => staying.has(item) || inTurn.has(item)), page: at + 1, pages: pages.length };
}
