import clsx from "clsx";
import { Check, Radio, WifiOff } from "lucide-react";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { textAfterName, textAsSeen } from "@/lib/model/problems/problem";
import type { ClusterSummary } from "@/lib/server/peers/cluster-summary";
import type { Headline } from "@/lib/server/peers/fleet-summary";
import { MARKS } from "@/components/problems/marks";
import { Badge } from "@/components/ui/badge";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Meter } from "@/components/ui/meter";
import { Prose } from "@/components/ui/text/prose";
import { TONES } from "@/components/ui/tones";

const MOST_PROBLEMS = 8;
const URGENT = MARKS.urgent;

function Health({ total, inService, computesAffected }: ClusterSummary) {
  if (total === null || inService === null) return <p className="text-figure font-bold text-muted">Unknown</p>;
  return (
    <>
      <p className="flex flex-wrap items-baseline gap-x-2 text-muted">
        <b className="text-figure tracking-tight text-ink">{inService.toLocaleString("en-US")}</b>{" "}
        <span className="grow text-base">of {plural(total, "rabbit")} in service</span>{" "}
        {computesAffected ? `${plural(computesAffected, "compute")} affected` : null}
      </p>
      <Meter share={inService / total || 0} className="w-full *:bg-good" />
    </>
  );
}

/** The urgent problems of one subject: `lines` are all about the same rabbits, or the same job. */
function Subject({ home, lines }: { home: string; lines: Headline[] }) {
  const [first] = lines;
  return (
    first && (
      <li className="flex gap-2 border-t px-4 py-2">
        <URGENT.Icon aria-label={URGENT.words} className={clsx("mt-0.5 size-4 shrink-0", TONES[URGENT.tone])} />
        <div className="flex min-w-0 grow flex-wrap items-start gap-x-3">
          <a className={clsx("link", first.rabbit ? "min-w-20" : "-mr-2")} href={home.replace(/\/$/, "") + first.path}>
            {first.rabbit ? (
              <Hostlist of={first.rabbit} longest={Infinity} />
            ) : (
              <Prose plain text={first.subject ?? ""} />
            )}
          </a>{" "}
          <div className="min-w-0">
            {lines.map((line, at) => (
              <div key={at}>
                <Prose text={textAsSeen({ text: textAfterName(line), seen: line.seen ?? true })} />
              </div>
            ))}
          </div>
        </div>
      </li>
    )
  );
}

/**
 * `home` is the URL of the cluster's fleet page. `isOld` means that the Warren which serves this page no longer
 * answers.
 */
export function ClusterCard({ home, summary, isOld }: { home: string; summary: ClusterSummary; isOld: boolean }) {
  const { name, reachable, trouble, lines } = summary;
  const urgent = [
    ...groupBy(
      lines?.filter((line) => line.urgent) ?? [],
      ({ rabbit, subject, path }) => rabbit ?? `${subject} ${path}`,
    ),
  ];
  return (
    <section aria-label={name} className={clsx("panel min-w-0", trouble && "border-bad")}>
      <div className="grid gap-1 px-4 py-3">
        <div className="flex flex-wrap items-center justify-between gap-x-3">
          <h2 className="min-w-0 text-base font-semibold">
            <a className="link" href={home}>
              {name}
            </a>
          </h2>
          {trouble || isOld ? (
            <Badge tone="bad" Icon={WifiOff}>
              {reachable ? "Stale" : "Unreachable"}
            </Badge>
          ) : (
            <Badge tone="good" Icon={Radio}>
              Live
            </Badge>
          )}
        </div>
        <Health {...summary} />
      </div>
      {urgent.length === 0 && (
        <p className="flex border-t px-4 py-2">
          {trouble ? (
            <span className="min-w-0">
              <Prose text={trouble} />
            </span>
          ) : (
            <Badge tone="good" Icon={Check}>
              Nothing is urgent
            </Badge>
          )}
        </p>
      )}
      <ul className="empty:hidden">
        {urgent.slice(0, MOST_PROBLEMS).map(([key, same]) => (
          <Subject key={key} home={home} lines={same} />
        ))}
        {urgent.length > MOST_PROBLEMS && (
          <li className="border-t px-4 py-2">
            <a className="link" href={home}>
              More on its fleet page
            </a>
          </li>
        )}
      </ul>
    </section>
  );
}
