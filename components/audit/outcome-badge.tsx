import { Check, CircleSlash, Clock, Eye, FlaskConical, Minus, OctagonX, Play, TriangleAlert } from "lucide-react";
import { type Outcome, OUTCOME_LABELS } from "@/lib/model/actions/outcomes";
import { Badge, type BadgeStyle } from "@/components/ui/badge";

const LOOKS: Record<Outcome, BadgeStyle> = {
  done: { tone: "good", Icon: Check },
  nothing: { tone: "muted", Icon: Minus },
  pending: { tone: "held", Icon: Play },
  waiting: { tone: "held", Icon: Clock },
  partial: { tone: "warn", Icon: TriangleAlert },
  failed: { tone: "bad", Icon: OctagonX },
  refused: { tone: "bad", Icon: CircleSlash },
  cancelled: { tone: "muted", Icon: CircleSlash },
  observed: { tone: "muted", Icon: Eye },
  "dry-run": { tone: "muted", Icon: FlaskConical },
};

export const OutcomeBadge = ({ outcome, count }: { outcome: Outcome; count?: number }) => (
  <Badge {...LOOKS[outcome]}>
    {count === undefined
      ? OUTCOME_LABELS[outcome]
      : `${count.toLocaleString("en-US")} ${OUTCOME_LABELS[outcome].toLowerCase()}`}
  </Badge>
);
