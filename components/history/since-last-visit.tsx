import { skipToken, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { groupBy } from "@/lib/common/collections";
import { duration, plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { read, withQuery } from "../live/api";
import { usePushed } from "../live/hooks";
import { Button } from "../ui/button";
import { Link } from "../ui/link";
import { Ago } from "../ui/time";
import { type Absence, keepUnread } from "./use-last-visit";

const WORDS = {
  "went-out": "went out of service",
  "out-again": "came back and went out again",
  "out-and-back": "went out and came back",
  "came-back": "came back",
};
const LONGEST_HOSTLIST = 60;
/** A restart is no news. */
const SECONDS_WORTH_TELLING = 300;

/** One line that answers the morning's question, or nothing when nothing has changed. */
export function SinceLastVisit({ absence }: { absence: Absence | null }) {
  const raised = usePushed("overview").problems.filter(
    ({ ack, raisedAt }) => !ack && absence && raisedAt > absence.since && raisedAt <= absence.until,
  ).length;
  const [dismissed, setDismissed] = useState<unknown>();
  const { data } = useQuery({
    queryKey: ["changes", absence],
    queryFn: absence ? () => read("/changes", absence) : skipToken,
  });
  const unwatched = data && data.unwatchedSeconds > SECONDS_WORTH_TELLING && duration(data.unwatchedSeconds * 1000);
  const since =
    data && (data.rabbits.length > 0 || raised > 0 || unwatched) && dismissed !== absence ? absence?.since : undefined;
  useEffect(() => {
    if (data) keepUnread(since ?? null);
  }, [data, since]);
  if (!data || !since) return null;

  const byChange = groupBy(data.rabbits, ({ change }) => change);
  return (
    <section aria-label="Since your last visit" className="panel flex items-start gap-2 pl-3">
      <p className="grow py-1.5 wrap-anywhere">
        <span className="text-muted">
          Since your last visit, <Ago time={since} />:
        </span>{" "}
        {(Object.keys(WORDS) as (keyof typeof WORDS)[]).map((change) => {
          const names = byChange.get(change)?.map(({ name }) => name);
          const rabbit = names && compressHostlist(names);
          return (
            rabbit && (
              <span key={change}>
                <Link href={withQuery("/audit", { rabbit, since })}>
                  {rabbit.length > LONGEST_HOSTLIST ? plural(names.length, "rabbit") : rabbit}
                </Link>{" "}
                {WORDS[change]}.{" "}
              </span>
            )
          );
        })}
        {raised > 0 && `${plural(raised, "problem is", "problems are")} new. `}
        {unwatched && `Warren was not watching for ${unwatched} of that time.`}
      </p>
      <Button look="quiet" aria-label="Dismiss" onClick={() => setDismissed(absence)}>
        <X aria-hidden />
      </Button>
    </section>
  );
}
