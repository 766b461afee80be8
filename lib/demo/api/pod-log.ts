import { ApiError } from "@/lib/demo/api-error";
import type { Pod } from "@/lib/demo/kinds";

/** The demo has no kubelet to serve logs, so a pod carries its logs in these annotations. */
export const LOG = { current: "demo/log", previous: "demo/previous-log" };

export function logOf({ metadata }: Pod, query: URLSearchParams): string {
  const { [LOG.current]: current = "", [LOG.previous]: previous } = metadata.annotations ?? {};
  if (query.get("previous") !== "true") return current;
  if (previous !== undefined) return previous;
  throw new ApiError(
    400,
    `previous terminated container "${query.get("container")}" in pod "${metadata.name}" not found`,
  );
}
