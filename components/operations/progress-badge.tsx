import { Check, CircleHelp, CircleSlash, Clock, OctagonX, Play } from "lucide-react";
import type { OperationState } from "@/lib/actions/progress";
import { Badge, type Look } from "../ui/badge";

const LOOKS: Record<OperationState, Look & { label: string }> = {
  "needs-answer": { tone: "warn", Icon: CircleHelp, label: "Needs an answer" },
  running: { tone: "held", Icon: Play, label: "Running" },
  waiting: { tone: "held", Icon: Clock, label: "Waiting" },
  failed: { tone: "bad", Icon: OctagonX, label: "Failed" },
  cancelled: { tone: "muted", Icon: CircleSlash, label: "Cancelled" },
  done: { tone: "good", Icon: Check, label: "Done" },
};

export const ProgressBadge = ({ state }: { state: OperationState }) => (
  <Badge {...LOOKS[state]}>{LOOKS[state].label}</Badge>
);
