import { headers } from "next/headers";
import { stringbool } from "zod";
import { EndedScreen } from "@/components/jobs/ended-screen";
import { jobsQuery, loadJobFilter } from "@/components/jobs/job-filter";
import { JobsScreen } from "@/components/jobs/jobs-screen";
import { runtime } from "@/lib/server/start-up/current";

export const metadata = { title: "Jobs" };

export default async function Page({ searchParams }: { searchParams: Promise<Record<string, string>> }) {
  const filter = await loadJobFilter(searchParams);
  const result = await runtime().call("jobs", await headers(), jobsQuery(filter));
  const first = result.error ? undefined : result.reply;
  const wantsEnded = stringbool().safeParse(filter.ended).data;
  if (!wantsEnded) return <JobsScreen first={first} />;
  return <EndedScreen first={first} keptFor={runtime().parts.settings.keepJobs} />;
}
