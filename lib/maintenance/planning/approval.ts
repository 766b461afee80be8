import { present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import type { Request } from "@/lib/maintenance/actions/situation";

/** A value of `--require-approval`. A number means any request that acts on that many rabbits or more. */
export type ApprovalRule = "force" | "override" | number;

/** Why a second person must approve the request, or null if nobody need. `rabbits` is how many it acts on. */
export function approvalFor(rules: ApprovalRule[], request: Request, rabbits: number): string | null {
  const causes = present([
    request.force && rules.includes("force") && "is forced",
    request.override && rules.includes("override") && "goes past the limits",
    rules.some((rule) => typeof rule === "number" && rabbits >= rule) && `acts on ${plural(rabbits, "rabbit")}`,
  ]);
  const applies = causes.length > 0 && rabbits > 0 && request.source === "warren";
  return applies ? `A second person must approve it, as it ${listed(causes)}.` : null;
}
