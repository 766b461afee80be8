import { headers } from "next/headers";
import { createLoader, type SearchParams } from "nuqs/server";
import { DRIVE_VIEW, queryOf, windowAround } from "@/components/drives/drive-view";
import { DrivesScreen } from "@/components/drives/drives-screen";
import { filledIn } from "@/components/live/api";
import { runtime } from "@/lib/server/start-up/current";

export const metadata = { title: "Drives" };

export default async function Page({ searchParams }: { searchParams: Promise<SearchParams> }) {
  const view = await createLoader(DRIVE_VIEW)(searchParams);
  const first = await runtime().call("drives", await headers(), filledIn({ ...queryOf(view), ...windowAround(0) }));
  return <DrivesScreen first={first.error ? undefined : first.reply} />;
}
