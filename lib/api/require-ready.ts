import { Refusal } from "@/lib/common/refusal";
import type { Services } from "@/lib/engine/services";

/** Before the first full read, an empty answer would pass for an empty fleet. */
export function requireReady({ cache }: Services): void {
  const { ready, trouble } = cache.status();
  if (ready) return;
  throw new Refusal(
    503,
    trouble?.code ?? "connecting",
    `The cluster has not been read yet${trouble?.cause ? `: ${trouble.cause}` : ""}.`,
  );
}
