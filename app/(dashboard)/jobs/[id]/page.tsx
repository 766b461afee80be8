import { headers } from "next/headers";
import { JobScreen } from "@/components/jobs/job-screen";
import { runtime } from "@/lib/server/start-up/current";

type Props = { params: Promise<{ id: string }>; searchParams: Promise<{ endedAt?: string }> };

/** Next gives this the parameter decoded, and the page as it stands in the address. */
export async function generateMetadata({ params }: Props) {
  return { title: `Job ${(await params).id}` };
}

/** Only what is watched is sent with the page. The cause of a large job takes seconds to read, and follows. */
export default async function Page({ params, searchParams }: Props) {
  const [id, { endedAt }] = [decodeURIComponent((await params).id), await searchParams];
  const first = await runtime().call("job", await headers(), { id, endedAt, causes: "false" });
  return <JobScreen key={`${id} ${endedAt}`} id={id} endedAt={endedAt} first={first.error ? undefined : first.reply} />;
}
