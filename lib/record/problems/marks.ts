import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";

/**
 * "hasLooked": Warren has checked this cluster's rabbits before. "fluxReports": a Flux reporter has been heard, so its
 * silence is a problem.
 */
type Mark = "hasLooked" | "fluxReports";

/**
 * Flags that the checks must remember across a restart. A change takes effect at once and is saved later, so it also
 * works while the record cannot be written.
 */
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
