import { headers } from "next/headers";
import { JobScreen } from "@/components/jobs/job-screen";
import { runtime } from "@/lib/server/current";

type Props = { params: Promise<{ id: string }> };

/** Next gives this the parameter decoded, and the page as it stands in the address. */
export async function generateMetadata({ params }: Props) {
  return { title: `Job ${(await params).id}` };
}

/** Only what is watched is sent with the page. The cause of a large job takes seconds to read, and follows. */
export default async function Page({ params }: Props) {
  const id = decodeURIComponent((await params).id);
  const first = await runtime().call("jobs", await headers(), { id });
  return <JobScreen key={id} id={id} first={first.error ? undefined : first.reply} />;
}
