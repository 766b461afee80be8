import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { jobNumber, jobPath } from "@/lib/model/jobs/job-ids";
import { read } from "@/components/live/api";
import { Link } from "@/components/ui/controls/link";
import { Prose } from "@/components/ui/text/prose";
import { jobWordIn, type Reading, whatMatched, whatWasUnread } from "./search";
import type { SetView } from "@/components/fleet/use-fleet-view";

/** Links to a job that the search cannot find on any rabbit, because it has ended or has no rabbit yet. */
function JobElsewhere({ id }: { id: string }) {
  const { data } = useQuery({
    queryKey: ["job by id", id],
    queryFn: () => read("/jobs/{id}", { id, causes: "false" }),
    retry: false,
  });
  return (
    data && (
      <>
        {" "}
        <Link href={jobPath(data)}>Job {data.jobId}</Link> {data.endedAt ? "has ended" : "is on no rabbit"}.
      </>
    )
  );
}

type Props = { rows: FleetRow[]; shown: FleetRow[]; query: string; exact: Reading[]; onFilter: SetView };

/** Why these rabbits were found, and what the search could not read. */
export function SearchSummary({ rows, shown, query, exact, onFilter }: Props) {
  const unread = useMemo(() => whatWasUnread(query, rows), [query, rows]);
  const jobId = exact.length === 0 && shown.length === 0 ? jobWordIn(query) : null;
  return (
    <p aria-live="polite">
      {whatMatched(query, exact, shown)}
      {exact.length > 0 && !query.includes("[") && (
        <button type="button" className="link ml-1" onClick={() => void onFilter({ anyText: true })}>
          Show all that contain this text
        </button>
      )}
      {unread && (
        <span className="text-warn">
          {" "}
          <Prose text={unread} />
        </span>
      )}
      {jobId && jobNumber(jobId) !== null && <JobElsewhere id={jobId} />}
    </p>
  );
}
