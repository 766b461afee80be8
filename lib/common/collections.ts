/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const unique = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

/**
 * Drops false, null, undefined and "" (but not 0), for lists with conditional items: `present([disabled &&
 * "disable"])`.
 */
export function present<Item>(items: readonly (Item | false | null | undefined | "")[]): Item[] {
  return items.filter((item): item is Item => item !== false && item !== null && item !== undefined && item !== "");
}
