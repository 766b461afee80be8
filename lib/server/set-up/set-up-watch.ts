// Runs the checks at the start and now and then, and puts what fails among the problems.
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
/** Until then, Warren reads as not ready. */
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
      // With no right to read Storages, the first full read never comes.
      if (!cache.ready && cache.status().trouble?.code !== "forbidden") return;
      cache.off("status", start);
      this.#queue.wake("all");
    };
    cache.on("status", start);
  }

  /** The vital checks have passed once. A later failure must not take away the page that tells of it. */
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
    return !this.#hasPassed ? AGAIN_IF_VITAL : found.length > 0 ? AGAIN_IF_NOT : AGAIN_IF_WELL;
  }
}
