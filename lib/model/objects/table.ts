/**
 * A map of objects by key, with a second index: `tagsOf` gives each object's tags, and `tagged` looks objects up by
 * one.
 */
export class Table<Item extends { key: string }> {
  readonly #byKey = new Map<string, Item>();
  readonly #byTag = new Map<string, Item[]>();

  constructor(private readonly tagsOf: (item: Item) => string[] = () => []) {}

  get size(): number {
    return this.#byKey.size;
  }

  get(key: string): Item | undefined {
    return this.#byKey.get(key);
  }

  all(): Item[] {
    return [...this.#byKey.values()];
  }

  tags(): string[] {
    return [...this.#byTag.keys()];
  }

  tagged(tag: string): readonly Item[] {
    return this.#byTag.get(tag) ?? [];
  }

  put(item: Item): void {
    this.remove(item.key);
    this.#byKey.set(item.key, item);
    for (const tag of new Set(this.tagsOf(item))) this.#byTag.set(tag, [...this.tagged(tag), item]);
  }

  remove(key: string): void {
    const item = this.#byKey.get(key);
    if (!item) return;
    this.#byKey.delete(key);
    for (const tag of this.tagsOf(item)) {
      const rest = this.tagged(tag).filter((other) => other !== item);
      if (rest.length > 0) this.#byTag.set(tag, rest);
      else this.#byTag.delete(tag);
    }
  }
}
