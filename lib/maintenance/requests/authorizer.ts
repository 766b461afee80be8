// Checks that a person may act on an operation, a problem, the rules or some computes. A refusal is recorded.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Permission } from "@/lib/cluster/rights";
import { Refusal } from "@/lib/common/refusal";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { neededForAction, type RightsPolicy, TO_OVERRIDE } from "@/lib/maintenance/permissions/required";
import { type Permissions, READ_ONLY } from "@/lib/maintenance/permissions/permissions";
import type { Intervention } from "./chosen-steps";
import type { Refusals } from "./refusals";

type Needs = {
  cache: ClusterCache;
  permissions: Permissions;
  refusals: Refusals;
  settings: RightsPolicy & { readOnly: boolean };
};

export class Authorizer {
  constructor(private readonly needs: Needs) {}

  /** Throws unless the caller has all these rights now. `acts` are what is recorded as refused in that case. */
  async authorize(caller: Caller, rights: Permission[], acts: Intervention[]): Promise<void> {
    const { permissions, refusals, settings } = this.needs;
    // Cancelling is allowed even with --read-only. It writes nothing to a rabbit, and it is how an operator who has
    // restored a backup stops the planned work in it before that can run.
    const isReadOnly = settings.readOnly && acts.some(({ action }) => action !== "cancel");
    const message = isReadOnly ? READ_ONLY : await permissions.fresh(caller).lacks(rights);
    if (message === null) return;
    refusals.record(
      caller,
      acts.map((act) => ({ ...act, message })),
    );
    throw new Refusal(403, isReadOnly ? "read-only" : "forbidden", message);
  }

  /**
   * The rights to carry these steps out. A rabbit that the cache lacks still needs them: just after Warren starts the
   * cache is empty, and anyone could otherwise act on any step.
   */
  neededFor(steps: Step[]): Permission[] {
    const { cache, settings } = this.needs;
    return steps.flatMap(({ rabbit: name, operation }) =>
      neededForAction(operation.request.action, cache.rabbit(name) ?? { name, pods: null }, settings),
    );
  }

  /** The same, and the right to go past the limits if their request does. */
  neededToMake(caller: Caller, steps: Step[]): Permission[] {
    return [...this.neededFor(steps), ...(caller.subject && steps[0]?.operation.request.override ? [TO_OVERRIDE] : [])];
  }
}
