import { useInfiniteQuery } from "@tanstack/react-query";
import { read } from "@/components/live/api";

/** The unfinished operations, then those that have ended, as far back as they have been asked for. */
export const useOperations = () =>
  useInfiniteQuery({
    queryKey: ["fetched", "activity", "operations"],
    queryFn: ({ pageParam }) => read("/operations", { cursor: pageParam }),
    initialPageParam: "",
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ operations }) => operations),
  });
