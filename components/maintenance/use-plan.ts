import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useId, useState } from "react";
import { previewPlan } from "@/app/actions";
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { replyOf } from "@/components/live/api";
import { outForOtherReasons } from "./left-out";

/** A preview must stand still while it is read, so nothing refetches it unasked. */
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

/** The plan for a request, less the rabbits that are out for other reasons and have not been ticked. */
export function usePlan(ask: Ask, enabled: boolean) {
  const [included, include] = useState<string[]>([]);
  const whole = usePreview(ask, enabled);
  const others = whole.plan ? outForOtherReasons(whole.plan) : [];
  const leftOut = new Set(others.map(({ name }) => name).filter((name) => !included.includes(name)));
  const kept = whole.plan?.rabbits.map(({ name }) => name).filter((name) => !leftOut.has(name)) ?? [];
  const narrowed = usePreview({ ...ask, targets: compressHostlist(kept) }, leftOut.size > 0 && kept.length > 0);
  const chosen = leftOut.size === 0 ? whole : narrowed;
  const nobody = whole.plan && kept.length === 0 && { ...whole.plan, id: "", rabbits: [], commands: [] };
  return { ...chosen, plan: nobody || chosen.plan, choice: { others, included, onInclude: include } };
}
