// Says when the checks run, and keeps what they find. Nothing else opens or closes a problem by looking.
import type { Chance } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { History } from "@/lib/record/history/history";
import { groupBy } from "@/lib/common/collections";
import { WorkQueue } from "@/lib/common/work-queue";
import { withoutOwner } from "@/lib/model/problems/advance";
import { CHECKS } from "@/lib/model/problems/checks";
import type { RabbitFacts, Topic, WarrenFacts } from "@/lib/model/problems/facts";
import { lookAt, type Occasion } from "@/lib/model/problems/look";
import { keyIn, type Problem } from "@/lib/model/problems/problem";
import type { ProblemStore } from "@/lib/store/problem-store";
import { followFluxReporter } from "./flux-reporter";
import { Marks } from "./marks";
import { RabbitLooks, wasDismissed } from "./rabbit-looks";
import {
  controllerToLookAt,
  fileSystemsToLookAt,
  jobsToLookAt,
  type ProblemSubjects,
  type SubjectNeeds,
  systemStorageToLookAt,
  versionsToLookAt,
  warrenToLookAt,
} from "./subjects";

const LOOK_AT_MOST_EVERY = 150;
/** What falls due goes by the time of day, which can step. */
const LOOK_AT_LEAST_EVERY = 30_000;
const VERSIONS_AT_MOST_EVERY = 5000;

/** NNF's versions take a look at every pod, so they are looked at apart from the rest, and less often. */
const lookFor = ({ code }: Problem) => (CHECKS[code].about === "versions" ? "versions" : "elsewhere");

export type WatchNeeds = SubjectNeeds & { history: History; chance: Chance; log: Log };

/** The facts that depend on what Warren is doing to the rabbits, of which the record knows nothing by itself. */
type MaintenanceFacts = {
  ofRabbit: (rabbit: Rabbit, isAfterGap: boolean) => RabbitFacts;
  ofOperations: () => ProblemSubjects<"operation">;
  ofComputes: () => WarrenFacts["computes"];
};

export class ProblemWatch {
  readonly #rabbits: RabbitLooks;
  readonly #looks: WorkQueue;
  readonly #saves: WorkQueue;
  #setUp: ProblemSubjects<"set-up"> = null;
  #webhook: WarrenFacts["webhook"] = "well";

  constructor(
    private readonly needs: WatchNeeds,
    private readonly facts: MaintenanceFacts,
  ) {
    const { database, cache, jobs, history, problems, clock, chance, log } = needs;
    const marks = new Marks(database, () => this.#saves.wake("save"));
    function save() {
      problems.save();
      marks.save();
      return Infinity;
    }
    const onError = (error: unknown) => log.warn({ err: error }, "the problems cannot be stored at the moment");
    this.#saves = new WorkQueue(save, { clock, chance, onError });
    this.#rabbits = new RabbitLooks(needs, marks, facts.ofRabbit);
    followFluxReporter(jobs.flux, problems, marks);

    this.#looks = new WorkQueue((what) => this.#look(what), {
      clock,
      chance,
      restFor: LOOK_AT_MOST_EVERY,
      onError: (error) => log.error({ err: error }, "the problems cannot be looked for"),
    });
    const lookElsewhere = () => this.touchOtherSubjects();
    const touch = (names: string[]) => this.touch(names);
    cache.on("touched", touch);
    history.on("causes", (name) => touch([name]));
    jobs.on("touched", touch).on("changed", lookElsewhere);
    jobs.flux.on("report", lookElsewhere).on("caughtUp", touch);
    database.on("fault", lookElsewhere);
    cache.on("changed", (kind) => kind === "pods" && this.#looks.wake("versions", VERSIONS_AT_MOST_EVERY));
    let wasLive = false;
    cache.on("status", () => {
      lookElsewhere();
      if (cache.live === wasLive) return;
      wasLive = cache.live;
      touch([...(cache.live ? cache.index.names() : []), ...problems.rabbits()]);
      this.#looks.wake("versions");
    });
    problems.on("changed", (problem) => {
      this.#saves.wake("save");
      // One problem can bear on another, as a third crash does on flapping. A look that changes nothing ends the round.
      if (problem.rabbit) touch([problem.rabbit]);
      else this.#looks.wake(lookFor(problem));
    });
  }

  /** Has these rabbits checked again soon. */
  touch(names: string[]): void {
    this.#rabbits.touch(names);
    // While the first lists come in, each kind touches every rabbit. Checking them all each time would slow the start,
    // and is needless, as a reader of the problems calls `catchUp` first.
    if (this.needs.cache.ready) this.#looks.wake("rabbits");
  }

  /** Has all that is not a rabbit checked again soon: jobs, operations, Warren itself and so on. */
  touchOtherSubjects(): void {
    this.#looks.wake("elsewhere");
  }

  stop(): void {
    void this.#looks.stop();
    void this.#saves.stop();
    try {
      this.needs.problems.save();
    } catch (error) {
      this.needs.log.warn({ err: error }, "the problems cannot be stored");
    }
  }

  /** Looks at the rabbits that have changed, so that what is shown of them next agrees with their problems. */
  catchUp(): void {
    this.#rabbits.lookAtTouched();
  }

  /** The whole list, brought up to this moment. */
  current(): ProblemStore {
    this.catchUp();
    this.#lookElsewhere();
    return this.needs.problems;
  }

  /** The checks of the set-up that have failed. */
  seeSetUp(failed: ProblemSubjects<"set-up">): void {
    this.#setUp = failed;
    this.#looks.wake("elsewhere");
  }

  seeWebhook(webhook: WarrenFacts["webhook"]): void {
    this.#webhook = webhook;
    this.#looks.wake("elsewhere");
  }

  /** Returns the milliseconds after which to look again. */
  #look(what: string): number {
    const { clock } = this.needs;
    if (what === "versions") {
      this.#lookAtAll("versions", versionsToLookAt(this.needs));
      return this.#untilAnAckEnds("versions");
    }
    if (what === "rabbits") {
      this.#rabbits.touchThoseDue();
      this.catchUp();
      const dueIn = this.#rabbits.nextDueAt() - clock.now();
      return dueIn === Infinity ? dueIn : Math.min(dueIn, LOOK_AT_LEAST_EVERY);
    }
    this.#lookElsewhere();
    return Math.min(this.#untilAnAckEnds("elsewhere"), LOOK_AT_LEAST_EVERY);
  }

  #untilAnAckEnds(what: string): number {
    const { problems, clock } = this.needs;
    return problems
      .ofNoRabbit()
      .filter((problem) => lookFor(problem) === what)
      .reduce((least, { ack }) => Math.min(least, ack?.until ? Date.parse(ack.until) - clock.now() : least), Infinity);
  }

  #lookElsewhere(): void {
    const { needs } = this;
    this.#lookAtAll("operation", this.facts.ofOperations());
    this.#lookAtAll("controller", controllerToLookAt(needs));
    this.#lookAtAll("system storage", systemStorageToLookAt(needs));
    this.#lookAtAll("job", jobsToLookAt(needs));
    this.#lookAtAll("file system", fileSystemsToLookAt(needs));
    this.#lookAtAll("warren", warrenToLookAt(needs, { computes: this.facts.ofComputes(), webhook: this.#webhook }));
    this.#lookAtAll("set-up", this.#setUp);
  }

  #lookAtAll<About extends Exclude<Topic, "rabbit">>(topic: About, subjects: ProblemSubjects<About>): void {
    const { problems, cache, clock } = this.needs;
    const now = clock.now();
    const occasion: Occasion = {
      now,
      view: cache.live ? "live" : "stale",
      mayOpen: (id, fault) => !wasDismissed(problems, id, fault),
    };
    const ofTopic = problems.ofNoRabbit().filter(({ code }) => CHECKS[code].about === topic);
    const open = groupBy(ofTopic, ({ id }) => keyIn(id));
    for (const { owner, facts } of subjects ?? []) {
      for (const problem of lookAt(topic, owner, facts, open.get(owner.key) ?? [], occasion)) problems.see(problem);
      open.delete(owner.key);
    }
    for (const problem of [...open.values()].flat())
      problems.see(withoutOwner(problem, subjects ? "absent" : "unseen", now));
  }
}
