import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useId, useState } from "react";
import { previewPlan } from "@/app/actions";
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { replyOf } from "@/components/live/api";
import { outForOtherReasons } from "./left-out";

/** A preview must not change while the user reads it, so it is never refetched automatically. */
function usePreview(ask: Ask, enabled: boolean) {
  const client = useQueryClient();
  const queryKey = ["plan", useId(), ask];
  const queryFn = () => replyOf(previewPlan(ask));
  const { data, error, refetch } = useQuery({
    queryKey,
    queryFn,
    enabled,
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
  });
  return { plan: data, error, refetch, replace: (plan: Plan) => client.setQueryData(queryKey, plan) };
}

/**
 * The plan for a request. Rabbits of a batch that have a fault, or are out for another reason, are left out unless the
 * user has ticked them, which takes a second preview of the rest. `choice` has the props for those checkboxes.
 */
export function usePlan(ask: Ask, enabled: boolean) {
  const [included, include] = useState<string[]>([]);
  const whole = usePreview(ask, enabled);
  const others = whole.plan ? outForOtherReasons(whole.plan) : [];
  const leftOut = new Set(others.map(({ name }) => name).filter((name) => !included.includes(name)));
  const kept = whole.plan?.rabbits.map(({ name }) => name).filter((name) => !leftOut.has(name)) ?? [];
  const narrowed = usePreview({ ...ask, targets: compressHostlist(kept) }, leftOut.size > 0 && kept.length > 0);
  const chosen = leftOut.size === 0 ? whole : narrowed;
  // If every rabbit is left out, there is nothing to preview, and an empty plan takes its place.
  const emptyPlan = whole.plan && kept.length === 0 && { ...whole.plan, id: "", rabbits: [], commands: [] };
  return { ...chosen, plan: emptyPlan || chosen.plan, choice: { others, included, onInclude: include } };
}
