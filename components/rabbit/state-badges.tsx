import {
  ArrowDown,
  Ban,
  Check,
  CircleDashed,
  CircleHelp,
  Hourglass,
  Lock,
  Minus,
  Pause,
  Power,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import { type State, STATE_LABELS } from "@/lib/model/rabbits/states";
import { Badge, type BadgeStyle } from "@/components/ui/badge";

export const STATE_LOOKS: Record<State, BadgeStyle> = {
  missing: { tone: "bad", Icon: CircleHelp },
  offline: { tone: "bad", Icon: Power },
  "no-node": { tone: "bad", Icon: Unplug },
  fenced: { tone: "bad", Icon: Lock },
  "half-drained": { tone: "warn", Icon: CircleDashed },
  draining: { tone: "drain", Icon: ArrowDown },
  drained: { tone: "drain", Icon: Ban },
  finishing: { tone: "held", Icon: Hourglass },
  disabled: { tone: "held", Icon: Pause },
  unhealthy: { tone: "warn", Icon: TriangleAlert },
  unknown: { tone: "muted", Icon: CircleHelp },
  cordoned: { tone: "muted", Icon: Minus },
  ready: { tone: "good", Icon: Check },
};

/**
 * `status` is the Storage's status, such as Degraded. It is added to the states "unhealthy" and "unknown", which say
 * less.
 */
export function StateBadges({ states, status }: { states: State[]; status?: string }) {
  return states.map((state) => (
    <Badge key={state} {...STATE_LOOKS[state]}>
      {STATE_LABELS[state]}
      {status && status !== "Ready" && (state === "unhealthy" || state === "unknown") && ` (${status})`}
    </Badge>
  ));
}
