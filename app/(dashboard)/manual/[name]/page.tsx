import { notFound } from "next/navigation";
import { Manual } from "@/components/shell/manual";

export const metadata = { title: "Manual" };

/** The build takes in every file of docs/, so the manual needs no network and no files of its own. */
export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  const { name } = await params;
  const page = (await import(`@/docs/${name}.md`).catch(notFound)) as { default: string };
  return <Manual text={page.default} />;
}
