import type { Subject } from "@/lib/cluster/rights";

/** Who is asking. It is stored with an operation, so it never holds a credential. */
export type Caller = {
  name: string;
  /** With `--auth local`, the OS account that started Warren. */
  account: string | null;
  /** The user that access reviews ask about. Null where the caller acts with Warren's own credentials. */
  subject: Subject | null;
};
