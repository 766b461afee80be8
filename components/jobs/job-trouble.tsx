import { listed, plural } from "@/lib/common/words";
import type { JobTrouble } from "@/lib/jobs/job-list";
import { jobPath } from "@/lib/rabbits/job-ids";
import { userText } from "@/lib/rabbits/job-words";
import { AttentionLine } from "../fleet/attention-line";
import { Link } from "../ui/link";
import { Span } from "./job-cells";

/** The lines of "Needs attention" that are about jobs or file systems. More than a few stuck jobs share one line. */
export function jobTroubleLines({ stuckCount, stuck, degraded }: JobTrouble) {
  const lines = stuck.map((job) => (
    <AttentionLine key={job.workflow} urgent>
      <Link href={jobPath(job)} className="link font-medium">
        Job {job.jobId}
      </Link>{" "}
      of user {userText(job)} is stuck: {job.phase.toLowerCase()} for <Span since={job.since} />.{" "}
      <span className="text-muted">{job.problem}</span>
    </AttentionLine>
  ));
  const all = (
    <AttentionLine key="stuck jobs" urgent>
      <Link href="/jobs?stuck=true" className="link font-medium">
        {plural(stuckCount ?? 0, "job")}
      </Link>{" "}
      are stuck, the oldest for {stuck[0] && <Span since={stuck[0].since} />}.{" "}
      <span className="text-muted">Each job&apos;s page names what holds it.</span>
    </AttentionLine>
  );
  const raid = (
    <AttentionLine key="degraded file systems" urgent={false}>
      <Link href="/storage" className="link font-medium">
        {listed(degraded)}
      </Link>{" "}
      {degraded.length === 1 ? "has" : "have"} a degraded RAID.{" "}
      <span className="text-muted">Until the failed drive is replaced, another failure may lose data.</span>
    </AttentionLine>
  );
  return [...((stuckCount ?? 0) > stuck.length ? [all] : lines), ...(degraded.length > 0 ? [raid] : [])];
}
