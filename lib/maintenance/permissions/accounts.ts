// Checks that a service account still exists. An access review goes by names alone, so a role binding goes on granting
// rights to a deleted account. Deleting an account does revoke its tokens, but an operation can run for days after the
// token that confirmed it was checked.
import type { Cluster } from "@/lib/cluster/cluster";
import { asUnreachable, failedWith } from "@/lib/cluster/errors";
import type { Permission, Subject } from "@/lib/cluster/rights";
import { serviceAccountOf } from "@/lib/common/people";
import { messageOf } from "@/lib/common/words";

export const toSeeAccounts = (namespace: string): Permission => ({
  verb: "get",
  group: "",
  resource: "serviceaccounts",
  namespace,
});

/**
 * A sentence if the user is a service account that has been deleted, or else null. It throws if the API server gives no
 * clear answer. With no `uid`, any account of that name will do.
 */
export async function whyGone(cluster: Cluster, { name: user, uid }: Pick<Subject, "name" | "uid">) {
  const account = serviceAccountOf(user);
  if (!account) return null;
  const found = await cluster.accountUid(account.namespace, account.name).catch((error: unknown) => {
    const cause = failedWith(error, 403)
      ? `its role lacks the right to get serviceaccounts in ${account.namespace}`
      : messageOf(error).replace(/\.$/, "");
    throw asUnreachable(error, `Warren cannot tell whether the account ${user} still exists: ${cause}.`);
  });
  if (found === null) return `The account ${user} has been deleted.`;
  return uid && found !== uid ? `The account ${user} has been deleted, and another made with its name.` : null;
}
