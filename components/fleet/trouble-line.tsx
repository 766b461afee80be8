import type { Trouble } from "@/lib/live/messages";
import { Span } from "../jobs/job-cells";
import { Link } from "../ui/link";
import { AttentionLine } from "./attention-line";

export const TroubleLine = ({ subject, path, urgent, problem, since, remedy }: Trouble) => (
  <AttentionLine urgent={urgent}>
    <Link href={path} className="link font-medium">
      {subject}
    </Link>{" "}
    {problem}
    {since && (
      <>
        {" for "}
        <Span since={since} />
      </>
    )}
    . <span className="text-muted">{remedy}</span>
  </AttentionLine>
);
