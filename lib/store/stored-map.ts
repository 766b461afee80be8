import type { Database } from "./database";

/** A small map that survives restarts. Reads come from memory. */
export class StoredMap<Item> {
  readonly #items: Map<string, Item>;

  constructor(
    private readonly database: Database,
    private readonly name: string,
  ) {
    const rows = database.all<{ key: string; body: string }>("SELECT key, body FROM shelves WHERE shelf = ?", [name]);
    this.#items = new Map(rows.map(({ key, body }) => [key, JSON.parse(body) as Item]));
  }

  get(key: string): Item | undefined {
    return this.#items.get(key);
  }

  entries(): [string, Item][] {
    return [...this.#items];
  }

  set(key: string, item: Item): void {
    const sql = "INSERT INTO shelves VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body";
    this.database.run(sql, [this.name, key, JSON.stringify(item)]);
    this.database.mirror(this.#items, key, item);
  }

  delete(key: string): void {
    this.database.run("DELETE FROM shelves WHERE shelf = ? AND key = ?", [this.name, key]);
    this.database.mirror(this.#items, key, undefined);
  }
}
