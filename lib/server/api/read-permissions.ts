import type { ClusterCache } from "@/lib/cluster/cache";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import {
  neededForAction,
  type RightsPolicy,
  TO_OVERRIDE,
  TO_PAUSE_RULES,
} from "@/lib/maintenance/permissions/required";
import { type Permissions, READ_ONLY } from "@/lib/maintenance/permissions/permissions";
import type { Permission } from "@/lib/cluster/rights";
import { ACTIONS, type Action } from "@/lib/model/actions/names";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";

export type PermissionsNeeds = {
  cache: ClusterCache;
  permissions: Permissions;
  settings: RightsPolicy & { readOnly: boolean };
};

/** Rights are checked for only this many of the rabbits, to keep it quick. The preview then checks each one. */
const RABBITS_JUDGED = 8;

/**
 * For each control on the pages, why the caller may not use it, or null. An action is allowed if the caller has the
 * rights for any of the rabbits.
 */
export async function readPermissions(needs: PermissionsNeeds, caller: Caller, targets: string | undefined) {
  const { settings, cache, permissions } = needs;
  const names = targets === undefined ? cache.index.names() : expandHostlist(targets);
  const rabbits = names.slice(0, RABBITS_JUDGED).flatMap((name) => cache.rabbit(name) ?? []);
  const lacks = async (wanted: Permission[]) =>
    settings.readOnly ? READ_ONLY : permissions.recent(caller).lacks(wanted);
  async function judge(action: Action) {
    const inquiry = permissions.recent(caller);
    const lacking = await Promise.all(
      rabbits.map((rabbit) => inquiry.lacks(neededForAction(action, rabbit, settings))),
    );
    return [action, lacking.includes(null) ? null : (lacking[0] ?? null)] as const;
  }
  const rights = await Promise.all(ACTIONS.map(judge));
  const byAction = (refusalOf: (lack: string | null) => string | null) =>
    Object.fromEntries(rights.map(([action, lack]) => [action, refusalOf(lack)])) as Record<Action, string | null>;
  return {
    actions: byAction((lack) => (settings.readOnly ? READ_ONLY : lack)),
    // A cancel writes nothing to a rabbit, so --read-only allows it.
    cancel: byAction((lack) => lack),
    override: await lacks(caller.subject ? [TO_OVERRIDE] : []),
    pauseRules: await lacks(caller.subject ? [TO_PAUSE_RULES] : []),
  };
}
