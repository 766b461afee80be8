// User names by user id: from the users file, or else as Flux has given them with any of that user's jobs.
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";

export class UserNames {
  fromFile: ReadonlyMap<number, string> = new Map();
  /** Flux can drop a job while its Workflow is still stuck, so these are kept, also across restarts. */
  readonly #fromFlux: Map<string, string>;
  readonly #stored: StoredMap<"user names">;

  constructor(
    private readonly database: Database,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#stored = new StoredMap(database, "user names");
    this.#fromFlux = new Map(this.#stored.entries());
  }

  /** `inFlux` is the name that Flux gives with the job in question. */
  of(user: number | null | undefined, inFlux?: string | null): string | null {
    return this.fromFile.get(user ?? NaN) ?? inFlux ?? this.#fromFlux.get(String(user)) ?? null;
  }

  numbersOf(name: string): number[] {
    const wanted = name.toLowerCase();
    return [...this.fromFile, ...this.#fromFlux].flatMap(([user, its]) =>
      its.toLowerCase() === wanted ? Number(user) : [],
    );
  }

  learn(user: number | null, name: string | null | undefined): void {
    if (user === null || !name) return;
    // Flux gives the number where it finds no name.
    if (name === String(user)) return;
    if (this.#fromFlux.get(String(user)) === name) return;
    this.#fromFlux.set(String(user), name);
    try {
      this.database.transaction(() => this.#stored.set(String(user), name), "lazy");
    } catch (error) {
      this.onError(error);
    }
  }
}
