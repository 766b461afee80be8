import { headers } from "next/headers";
import { JobScreen } from "@/components/jobs/job-screen";
import { runtime } from "@/lib/server/start-up/current";

type Props = { params: Promise<{ id: string }>; searchParams: Promise<{ endedAt?: string }> };

/** Next decodes `params` for this function. It gives the page below the same `params` still URL-encoded. */
export async function generateMetadata({ params }: Props) {
  return { title: `Job ${(await params).id}` };
}

/**
 * The first render has only what Warren has cached from its watches. Finding out what a large job waits on takes
 * seconds of reading from the cluster, so the browser fetches that afterwards.
 */
export default async function Page({ params, searchParams }: Props) {
  const id = decodeURIComponent((await params).id);
  const { endedAt } = await searchParams;
  const first = await runtime().call("job", await headers(), { id, endedAt, causes: "false" });
  return <JobScreen key={`${id} ${endedAt}`} id={id} endedAt={endedAt} first={first.error ? undefined : first.reply} />;
}
