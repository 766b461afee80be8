import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";

/** Warren has looked at this cluster before. A reporter has told it of Flux, so its silence is a problem. */
type Mark = "hasLooked" | "fluxReports";

/** What the checks must know across a restart. A mark holds at once, also while the record cannot be written. */
export class Marks {
  readonly #stored: StoredMap<"problems">;
  readonly #unsaved = new Map<Mark, boolean>();

  constructor(
    database: Database,
    private readonly askForSave: () => void,
  ) {
    this.#stored = new StoredMap(database, "problems");
  }

  get(mark: Mark): boolean {
    return this.#unsaved.get(mark) ?? this.#stored.get(mark) ?? false;
  }

  set(mark: Mark, isSet: boolean): void {
    if (this.get(mark) === isSet) return;
    this.#unsaved.set(mark, isSet);
    this.askForSave();
  }

  save(): void {
    for (const [mark, isSet] of this.#unsaved) this.#stored.set(mark, isSet);
    this.#unsaved.clear();
  }
}
