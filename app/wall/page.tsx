import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { Wall } from "@/components/wall/wall";
import { runtime } from "@/lib/server/start-up/current";

export const metadata = { title: "Wall" };

export default async function Page() {
  const visit = await runtime().visit(await headers());
  if (visit.error) redirect("/sign-in?next=/wall");
  return <Wall snapshot={visit.reply.snapshot} />;
}
