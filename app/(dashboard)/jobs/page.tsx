import { headers } from "next/headers";
import { jobsQuery, loadJobFilter } from "@/components/jobs/job-filter";
import { JobsScreen } from "@/components/jobs/jobs-screen";
import { runtime } from "@/lib/server/current";

export const metadata = { title: "Jobs" };

export default async function Page({ searchParams }: { searchParams: Promise<Record<string, string>> }) {
  const first = await runtime().call("jobs", await headers(), jobsQuery(await loadJobFilter(searchParams)));
  return <JobsScreen first={first.error ? undefined : first.reply} />;
}
