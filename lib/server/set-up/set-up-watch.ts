// Runs the set-up checks at start-up and then periodically, and reports each one that fails as a problem.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import { ownedBy } from "@/lib/record/problems/subjects";
import type { SetUpCheck, Fault } from "./checks";

type Needs = { cache: ClusterCache; problemWatch: ProblemWatch; clock: Clock; chance: Chance; log: Log };

const AGAIN_IF_WELL = 10 * 60_000;
const AGAIN_IF_NOT = 30_000;
/** While a vital check has never passed, /readyz fails, so the checks are repeated soon. */
const AGAIN_IF_VITAL = 5000;

const keyOf = ({ name }: SetUpCheck) =>
  name
    .toLowerCase()
    .replaceAll(/[^a-z\d]+/g, "-")
    .replace(/^the-/, "");

export class SetUpWatch {
  readonly #faults = new Map<SetUpCheck, Fault>();
  readonly #queue: WorkQueue;
  #hasPassed: boolean;

  constructor(
    private readonly needs: Needs,
    private readonly checks: SetUpCheck[],
  ) {
    const { clock, chance, log, cache } = needs;
    const onError = (error: unknown) => log.warn({ err: error }, "the set-up cannot be checked at the moment");
    this.#queue = new WorkQueue(() => this.#run(), { clock, chance, onError });
    this.#hasPassed = !checks.some(({ vital }) => vital);
    const start = () => {
      // Start after the first full read, or when access is forbidden: with no right to read Storages, that read never
      // comes.
      if (!cache.ready && cache.status().trouble?.code !== "forbidden") return;
      cache.off("status", start);
      this.#queue.wake("all");
    };
    cache.on("status", start);
  }

  /**
   * Whether the vital checks have ever passed, for /readyz. It never goes back to false, because Kubernetes would then
   * stop sending traffic, and nobody could open the page that shows the failure.
   */
  get hasPassed(): boolean {
    return this.#hasPassed;
  }

  stop(): void {
    void this.#queue.stop();
  }

  async #try(checks: SetUpCheck[]): Promise<void> {
    const faults = await Promise.all(checks.map((check) => check.run()));
    for (const [at, check] of checks.entries()) {
      const fault = faults[at];
      if (fault && fault.fix !== this.#faults.get(check)?.fix)
        this.needs.log[check.vital ? "error" : "warn"](`Warren ${fault.problem}. ${fault.fix}`);
      if (fault) this.#faults.set(check, fault);
      else this.#faults.delete(check);
    }
  }

  async #run(): Promise<number> {
    await this.#try(this.checks.filter(({ vital }) => vital));
    this.#hasPassed ||= ![...this.#faults.keys()].some(({ vital }) => vital);
    await this.#try(this.checks.filter(({ vital }) => !vital));
    if (this.#queue.stopped) return Infinity;
    const found = [...this.#faults].map(([check, fault]) => ({
      owner: ownedBy(keyOf(check), "Warren", "/manual/deployment#check-a-set-up"),
      facts: { isVital: check.vital ?? false, fault },
    }));
    this.needs.problemWatch.seeSetUp(found);
    if (!this.#hasPassed) return AGAIN_IF_VITAL;
    return found.length > 0 ? AGAIN_IF_NOT : AGAIN_IF_WELL;
  }
}
