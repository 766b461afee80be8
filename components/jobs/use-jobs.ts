import { useQuery } from "@tanstack/react-query";
import type { ReplyOf } from "@/lib/api/endpoints";
import { get, withQuery } from "../live/api";

/** Follows the stream. `first` came with the page, and stands in until the first reply. */
export function useJobs(query: Record<string, string>, first: ReplyOf<"jobs"> | undefined) {
  const path = withQuery("/jobs", query);
  return useQuery({
    queryKey: ["fetched", "jobs", path],
    queryFn: () => get<"jobs">(path),
    placeholderData: (before) => before ?? first,
  });
}
