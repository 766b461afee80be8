import { useQuery } from "@tanstack/react-query";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { type FieldsAt, read } from "@/components/live/api";

/** Follows the stream. `first` came with the page, and stands in until the first reply. */
export function useJobs(query: FieldsAt<"/jobs">, first?: ReplyOf<"jobs">, enabled = true) {
  return useQuery({
    queryKey: ["fetched", "jobs", "/jobs", query],
    queryFn: () => read("/jobs", query),
    enabled,
    placeholderData: (before) => before ?? first,
  });
}
