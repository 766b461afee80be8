// Decides when the checks run, and stores the problems that they find. No other code opens or closes a problem on a
// check's answer.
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

const CHECK_AT_MOST_EVERY = 150;
/** Deadlines are wall-clock times, and that clock can jump, so no timer for one is trusted for longer than this. */
const CHECK_AT_LEAST_EVERY = 30_000;
const VERSIONS_AT_MOST_EVERY = 5000;

/**
 * The checks run in three groups, each under its own key of the work queue: "rabbits", "versions" and "others". NNF's
 * versions are a group of their own, which runs less often, because checking them reads every pod. This gives the group
 * of a problem that is not about a rabbit.
 */
const groupOf = ({ code }: Problem) => (CHECKS[code].about === "versions" ? "versions" : "others");

export type WatchNeeds = SubjectNeeds & { history: History; chance: Chance; log: Log };

/**
 * The facts that depend on what Warren is doing to the rabbits. They are passed in, as lib/maintenance is a higher
 * layer.
 */
type MaintenanceFacts = {
  ofRabbit: (rabbit: Rabbit, isAfterGap: boolean) => RabbitFacts;
  ofOperations: () => ProblemSubjects<"operation">;
  ofComputes: () => WarrenFacts["computes"];
};

export class ProblemWatch {
  readonly #rabbits: RabbitLooks;
  readonly #checks: WorkQueue;
  readonly #saves: WorkQueue;
  readonly #marks: Marks;
  #setUp: ProblemSubjects<"set-up"> = null;
  #webhook: WarrenFacts["webhook"] = "well";

  constructor(
    private readonly needs: WatchNeeds,
    private readonly facts: MaintenanceFacts,
  ) {
    const { database, cache, jobs, history, problems, clock, chance, log } = needs;
    this.#marks = new Marks(database, () => this.#saves.wake("save"));
    const onError = (error: unknown) => log.warn({ err: error }, "the problems cannot be stored at the moment");
    this.#saves = new WorkQueue(() => this.#save(), { clock, chance, onError });
    this.#rabbits = new RabbitLooks(needs, this.#marks, facts.ofRabbit);
    followFluxReporter(jobs.flux, problems, this.#marks);

    this.#checks = new WorkQueue((group) => this.#checkGroup(group), {
      clock,
      chance,
      restFor: CHECK_AT_MOST_EVERY,
      onError: (error) => log.error({ err: error }, "the problems cannot be looked for"),
    });
    const touchOthers = () => this.touchOtherSubjects();
    const touch = (names: string[]) => this.touch(names);
    cache.on("touched", touch);
    history.on("causes", (name) => touch([name]));
    jobs.on("touched", touch).on("changed", touchOthers);
    jobs.flux.on("report", touchOthers).on("caughtUp", touch);
    database.on("fault", touchOthers);
    cache.on("changed", (kind) => {
      if (kind === "pods") this.#checks.wake("versions", VERSIONS_AT_MOST_EVERY);
    });
    let wasLive = false;
    cache.on("status", () => {
      touchOthers();
      if (cache.live === wasLive) return;
      wasLive = cache.live;
      touch([...(cache.live ? cache.index.names() : []), ...problems.rabbits()]);
      this.#checks.wake("versions");
    });
    problems.on("changed", (problem) => {
      this.#saves.wake("save");
      // Check again, because one problem can cause another, as a third crash causes "flapping". This does not loop for
      // ever: a run that changes no problem triggers no further one.
      if (problem.rabbit) touch([problem.rabbit]);
      else this.#checks.wake(groupOf(problem));
    });
  }

  /** Has these rabbits checked again soon. */
  touch(names: string[]): void {
    this.#rabbits.touch(names);
    // While the first lists come in, each kind touches every rabbit. Checking them all each time would slow the start,
    // and is needless, as a reader of the problems calls `catchUp` first.
    if (this.needs.cache.ready) this.#checks.wake("rabbits");
  }

  /** Has all that is not a rabbit checked again soon: jobs, operations, Warren itself and so on. */
  touchOtherSubjects(): void {
    this.#checks.wake("others");
  }

  stop(): void {
    void this.#checks.stop();
    void this.#saves.stop();
    try {
      this.#save();
    } catch (error) {
      this.needs.log.warn({ err: error }, "the problems cannot be stored");
    }
  }

  /** Returns when to save again unasked, which is never. */
  #save(): number {
    this.needs.problems.save();
    this.#marks.save();
    return Infinity;
  }

  /** Checks the rabbits that have changed at once, so that what is shown of them next agrees with their problems. */
  catchUp(): void {
    this.#rabbits.lookAtTouched();
  }

  /** Runs the checks that may be behind, but for NNF's versions, and returns the problems. */
  current(): ProblemStore {
    this.catchUp();
    this.#checkOthers();
    return this.needs.problems;
  }

  /** Takes the set-up checks that have failed. */
  seeSetUp(failed: ProblemSubjects<"set-up">): void {
    this.#setUp = failed;
    this.#checks.wake("others");
  }

  seeWebhook(webhook: WarrenFacts["webhook"]): void {
    this.#webhook = webhook;
    this.#checks.wake("others");
  }

  /** Returns the milliseconds after which to check the group again. */
  #checkGroup(group: string): number {
    const { clock } = this.needs;
    if (group === "versions") {
      this.#checkTopic("versions", versionsToLookAt(this.needs));
      return this.#untilAnAckEnds("versions");
    }
    if (group === "rabbits") {
      this.#rabbits.touchThoseDue();
      this.catchUp();
      const dueIn = this.#rabbits.nextDueAt() - clock.now();
      return dueIn === Infinity ? dueIn : Math.min(dueIn, CHECK_AT_LEAST_EVERY);
    }
    this.#checkOthers();
    return Math.min(this.#untilAnAckEnds("others"), CHECK_AT_LEAST_EVERY);
  }

  /** The milliseconds until the first acknowledgement of a problem in the group runs out. */
  #untilAnAckEnds(group: string): number {
    const { problems, clock } = this.needs;
    return problems
      .ofNoRabbit()
      .filter((problem) => groupOf(problem) === group)
      .reduce((least, { ack }) => Math.min(least, ack?.until ? Date.parse(ack.until) - clock.now() : least), Infinity);
  }

  #checkOthers(): void {
    const { needs } = this;
    this.#checkTopic("operation", this.facts.ofOperations());
    this.#checkTopic("controller", controllerToLookAt(needs));
    this.#checkTopic("system storage", systemStorageToLookAt(needs));
    this.#checkTopic("job", jobsToLookAt(needs));
    this.#checkTopic("file system", fileSystemsToLookAt(needs));
    this.#checkTopic("warren", warrenToLookAt(needs, { computes: this.facts.ofComputes(), webhook: this.#webhook }));
    this.#checkTopic("set-up", this.#setUp);
  }

  #checkTopic<About extends Exclude<Topic, "rabbit">>(topic: About, subjects: ProblemSubjects<About>): void {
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
    // The problems that remain are about something that is no longer listed. It is gone, unless the list could not be
    // read.
    for (const problem of [...open.values()].flat())
      problems.see(withoutOwner(problem, subjects ? "absent" : "unseen", now));
  }
}
