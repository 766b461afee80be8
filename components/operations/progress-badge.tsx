import { CalendarClock, Check, CircleHelp, CircleSlash, Clock, OctagonX, Pause, Play } from "lucide-react";
import { Badge, type BadgeStyle } from "@/components/ui/badge";
import type { Progress } from "./progress";

const LOOKS: Record<Progress, BadgeStyle & { label: string }> = {
  "needs-answer": { tone: "warn", Icon: CircleHelp, label: "Needs an answer" },
  running: { tone: "held", Icon: Play, label: "Running" },
  "under-way": { tone: "held", Icon: Play, label: "Under way" },
  planned: { tone: "held", Icon: CalendarClock, label: "Planned" },
  paused: { tone: "warn", Icon: Pause, label: "Paused" },
  waiting: { tone: "held", Icon: Clock, label: "Waiting" },
  failed: { tone: "bad", Icon: OctagonX, label: "Failed" },
  cancelled: { tone: "muted", Icon: CircleSlash, label: "Cancelled" },
  done: { tone: "good", Icon: Check, label: "Done" },
};

export const ProgressBadge = ({ state }: { state: Progress }) => <Badge {...LOOKS[state]}>{LOOKS[state].label}</Badge>;
