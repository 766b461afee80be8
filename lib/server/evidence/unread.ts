import { failedWith } from "@/lib/cluster/errors";
import { messageOf } from "@/lib/common/words";

/** Why `what` cannot be read, as a sentence. `right` completes "Warren's role lacks the right to". */
export const whyUnread = (what: string, right: string, error: unknown) =>
  `${what} cannot be read: ${failedWith(error, 403) ? `Warren's role lacks the right to ${right}` : messageOf(error).replace(/\.$/, "")}.`;
