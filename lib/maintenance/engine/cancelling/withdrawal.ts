// An operation goes on in the name of its requester and of its approver, and so only while both have their accounts.
import { whyGone } from "@/lib/maintenance/permissions/accounts";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import type { Operation } from "@/lib/maintenance/operations/operation";
import type { Services } from "@/lib/maintenance/engine/services";

type Backed = Pick<Operation, "caller" | "approval">;

/** A sentence about the first of the two whose account is gone, or null. It throws where there is no clear answer. */
export async function whyWithdrawn({ cluster }: Services, { caller, approval }: Backed): Promise<string | null> {
  const approver = approval?.approvedBy ? { name: approval.approvedBy, uid: approval.approverUid } : null;
  for (const person of present([caller?.subject, approver])) {
    const why = await whyGone(cluster, person);
    if (why) return why;
  }
  return null;
}

export async function refuseIfWithdrawn(services: Services, operation: Backed): Promise<void> {
  const why = await whyWithdrawn(services, operation);
  if (why) throw new Refusal(403, "forbidden", why);
}
