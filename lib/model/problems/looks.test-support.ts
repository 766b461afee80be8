// Runs the real checks on a rabbit that a test describes. Pass the result back as `problems` to run them again later.
import { context, NOW, rabbit, type Scene } from "@/lib/model/rabbits/builders.test-support";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { RabbitFacts } from "./facts";
import { lookAtRabbit, type Occasion } from "./look";
import type { Problem } from "./problem";

export type More = Partial<RabbitFacts> & Partial<Pick<Occasion, "view" | "isFirstEver">>;

/** A fault's `patience` is ignored, unless the fault says when it began. */
export function problemsOn(found: Rabbit, { view = "live", isFirstEver, ...more }: More = {}): Problem[] {
  const facts: RabbitFacts = {
    ...context(),
    rabbit: found,
    wornAt: 90,
    comeUpWithin: 20 * 60_000,
    isAfterGap: false,
    asking: null,
    unreportedWork: null,
    awaitedSince: null,
    askedAt: () => null,
    downs: [],
    ...more,
  };
  const now = more.now ?? NOW;
  const mayOpen: Occasion["mayOpen"] = (_id, { began, patience = 0 }) => !began || now - Date.parse(began) >= patience;
  return lookAtRabbit(facts, { now, view, isFirstEver, mayOpen });
}

/** A `Context` for the scene's rabbit, with the problems that the first run of its checks finds. */
export const contextOf = (scene: Scene, given = context()) => ({
  ...given,
  problems: problemsOn(rabbit(scene), given),
});
