// An operation acts in the name of its requester and of its approver. If either is a service account that has since
// been deleted, the operation counts as withdrawn, and must write no more.
import type { Cluster } from "@/lib/cluster/cluster";
import { whyGone } from "@/lib/maintenance/permissions/accounts";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import type { Operation } from "@/lib/maintenance/operations/operation";

type Backed = Pick<Operation, "caller" | "approval">;

/**
 * A sentence saying whose account is gone, or null if neither's is. It throws if the API server gives no clear answer.
 */
export async function whyWithdrawn(cluster: Cluster, { caller, approval }: Backed): Promise<string | null> {
  const approver = approval?.approvedBy ? { name: approval.approvedBy, uid: approval.approverUid } : null;
  for (const person of present([caller?.subject, approver])) {
    const why = await whyGone(cluster, person);
    if (why) return why;
  }
  return null;
}

export async function refuseIfWithdrawn(cluster: Cluster, operation: Backed): Promise<void> {
  const why = await whyWithdrawn(cluster, operation);
  if (why) throw new Refusal(403, "forbidden", why);
}
