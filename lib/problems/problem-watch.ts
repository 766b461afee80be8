// Says when the checks run, and keeps what they find. Nothing else opens or closes a problem by looking.
import { groupBy } from "@/lib/common/collections";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Services } from "@/lib/engine/services";
import { withoutOwner } from "@/lib/model/problems/advance";
import { CHECKS } from "@/lib/model/problems/checks";
import type { Topic, WarrenFacts } from "@/lib/model/problems/facts";
import { lookAt, type Occasion } from "@/lib/model/problems/look";
import { keyIn, type Problem } from "@/lib/model/problems/problem";
import type { ProblemStore } from "@/lib/store/problem-store";
import { awaitsWorkStart } from "@/lib/operations/step-progress";
import { followFluxReporter } from "./flux-reporter";
import { Marks } from "./marks";
import { RabbitLooks, wasDismissed } from "./rabbit-looks";
import {
  controllerToLookAt,
  fileSystemsToLookAt,
  jobsToLookAt,
  operationsToLookAt,
  type Subjects,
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

export class ProblemWatch {
  readonly #rabbits: RabbitLooks;
  readonly #looks: WorkQueue;
  readonly #saves: WorkQueue;
  #setUp: Subjects<"set-up"> = null;
  #webhook: WarrenFacts["webhook"] = "well";

  constructor(private readonly services: Services) {
    const { database, cache, jobs, operations, history, problems, clock, chance, log } = services;
    const { computeDrains, computeManagement, workers } = services;
    const marks = new Marks(database, () => this.#saves.wake("save"));
    function save() {
      problems.save();
      marks.save();
      return Infinity;
    }
    const onError = (error: unknown) => log.warn({ err: error }, "the problems cannot be stored at the moment");
    this.#saves = new WorkQueue(save, { clock, chance, onError });
    this.#rabbits = new RabbitLooks(services, marks);
    followFluxReporter(services, marks);

    this.#looks = new WorkQueue((what) => this.#look(what), {
      clock,
      chance,
      restFor: LOOK_AT_MOST_EVERY,
      onError: (error) => log.error({ err: error }, "the problems cannot be looked for"),
    });
    const lookElsewhere = () => this.#looks.wake("elsewhere");
    const touch = (names: string[]) => {
      this.#rabbits.touch(names);
      // Each kind that comes in at the start touches every rabbit, and whoever reads the list catches up first.
      if (cache.ready) this.#looks.wake("rabbits");
    };
    cache.on("touched", touch);
    history.on("causes", (name) => touch([name]));
    jobs.on("touched", touch).on("changed", lookElsewhere);
    jobs.flux.on("report", lookElsewhere).on("caughtUp", touch);
    computeDrains.on("changed", (rabbit) => touch([rabbit])).on("changed", lookElsewhere);
    computeManagement.on("changed", () => touch(cache.index.names())).on("changed", lookElsewhere);
    workers.on("changed", () =>
      touch(operations.active().flatMap((step) => (step.workStarted || awaitsWorkStart(step) ? step.rabbit : []))),
    );
    workers.on("changed", lookElsewhere);
    operations.on("step", ({ rabbit }) => touch([rabbit]));
    operations.on("step", lookElsewhere).on("operation", lookElsewhere);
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

  stop(): void {
    void this.#looks.stop();
    void this.#saves.stop();
    try {
      this.services.problems.save();
    } catch (error) {
      this.services.log.warn({ err: error }, "the problems cannot be stored");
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
    return this.services.problems;
  }

  /** The checks of the set-up that have failed. */
  seeSetUp(failed: Subjects<"set-up">): void {
    this.#setUp = failed;
    this.#looks.wake("elsewhere");
  }

  seeWebhook(webhook: WarrenFacts["webhook"]): void {
    this.#webhook = webhook;
    this.#looks.wake("elsewhere");
  }

  /** Returns the milliseconds after which to look again. */
  #look(what: string): number {
    const { clock } = this.services;
    if (what === "versions") {
      this.#lookAtAll("versions", versionsToLookAt(this.services));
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
    const { problems, clock } = this.services;
    return problems
      .ofNoRabbit()
      .filter((problem) => lookFor(problem) === what)
      .reduce((least, { ack }) => Math.min(least, ack?.until ? Date.parse(ack.until) - clock.now() : least), Infinity);
  }

  #lookElsewhere(): void {
    const { services } = this;
    this.#lookAtAll("operation", operationsToLookAt(services));
    this.#lookAtAll("controller", controllerToLookAt(services));
    this.#lookAtAll("system storage", systemStorageToLookAt(services));
    this.#lookAtAll("job", jobsToLookAt(services));
    this.#lookAtAll("file system", fileSystemsToLookAt(services));
    this.#lookAtAll("warren", warrenToLookAt(services, this.#webhook));
    this.#lookAtAll("set-up", this.#setUp);
  }

  #lookAtAll<About extends Exclude<Topic, "rabbit">>(topic: About, subjects: Subjects<About>): void {
    const { problems, cache, clock } = this.services;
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
