import { parseJson } from "@/lib/common/json";
import type { Database } from "./database";
import { type ItemOn, type Shelf, SHELVES } from "./shelves";

/** One shelf, as a map that survives restarts. Reads come from memory. */
export class StoredMap<Name extends Shelf> {
  readonly #items = new Map<string, ItemOn<Name>>();

  /** Throws if a row is damaged. Skipping it could do harm, such as resuming rules that a person has paused. */
  constructor(
    private readonly database: Database,
    private readonly name: Name,
  ) {
    const rows = database.all<{ key: string; body: string }>("SELECT key, body FROM shelves WHERE shelf = ?", [name]);
    // This keeps the item as it was stored. The schema's own copy has its keys in another order, and items are compared
    // as JSON text to find changes.
    const parse = (json: unknown) => (SHELVES[name].safeParse(json).success ? (json as ItemOn<Name>) : undefined);
    for (const { key, body } of rows) {
      const item = parseJson({ parse }, body);
      if (item === undefined) {
        throw new Error(
          `The record ${database.file} is damaged, in the table shelves, at shelf "${name}" and key "${key}". Put a backup in its place, or delete that row.`,
        );
      }
      this.#items.set(key, item);
    }
  }

  get(key: string): ItemOn<Name> | undefined {
    return this.#items.get(key);
  }

  entries(): [string, ItemOn<Name>][] {
    return [...this.#items];
  }

  set(key: string, item: ItemOn<Name>): void {
    const sql = "INSERT INTO shelves VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body";
    this.database.run(sql, [this.name, key, JSON.stringify(item)]);
    this.database.mirror(this.#items, key, item);
  }

  delete(key: string): void {
    this.database.run("DELETE FROM shelves WHERE shelf = ? AND key = ?", [this.name, key]);
    this.database.mirror(this.#items, key, undefined);
  }
}
