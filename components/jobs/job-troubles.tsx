import { OctagonAlert, OctagonX, PackageX, TriangleAlert } from "lucide-react";
import { duration } from "@/lib/common/words";
import type { Trouble } from "@/lib/model/jobs/job-troubles";
import { Badge, type BadgeStyle } from "@/components/ui/badge";
import { pathOfRabbits } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Panel } from "@/components/ui/panel";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";

const LOOKS: Record<Trouble["kind"], BadgeStyle> = {
  error: { tone: "bad", Icon: OctagonX },
  stuck: { tone: "bad", Icon: OctagonAlert },
  fault: { tone: "warn", Icon: TriangleAlert },
  leftover: { tone: "warn", Icon: PackageX },
};

export const TroubleBadge = ({ kind, label }: Trouble) => <Badge {...LOOKS[kind]}>{label}</Badge>;

export const Troubles = ({ title, troubles }: { title: string; troubles: Trouble[] }) => (
  <Panel title={title}>
    <ul className="panel grid divide-y md:grid-cols-[auto_auto_minmax(0,1fr)_auto]">
      {troubles.map((trouble, at) => {
        const { rabbit, text, since, until } = trouble;
        return (
          <li key={at} className="col-span-full grid grid-cols-subgrid items-start gap-x-4 px-4 py-2">
            <span className="text-muted">{since ? <Time at={since} /> : "Now"}</span>
            {rabbit ? (
              <Link href={pathOfRabbits(rabbit)} className="flex hover:underline">
                <TroubleBadge {...trouble} />
              </Link>
            ) : (
              <TroubleBadge {...trouble} />
            )}
            <p>
              <Prose text={text} />
            </p>
            <span className="whitespace-nowrap text-muted">
              {since && until && `for ${duration(Date.parse(until) - Date.parse(since))}`}
            </span>
          </li>
        );
      })}
    </ul>
  </Panel>
);
