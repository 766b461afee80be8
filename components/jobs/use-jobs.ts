import { useQuery } from "@tanstack/react-query";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { type FieldsAt, read } from "@/components/live/api";

/**
 * Reads `GET /jobs`, and again whenever jobs change. `first` was rendered with the page, and shows until the first
 * reply.
 */
export function useJobs(query: FieldsAt<"/jobs">, first?: ReplyOf<"jobs">, enabled = true) {
  return useQuery({
    queryKey: ["fetched", "jobs", "/jobs", query],
    queryFn: () => read("/jobs", query),
    enabled,
    placeholderData: (before) => before ?? first,
  });
}
