import { notFound } from "next/navigation";
import { Manual } from "@/components/shell/manual";
import { textOfPage } from "@/components/shell/manual-text";

export const metadata = { title: "Manual" };

export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  return <Manual text={await textOfPage((await params).name).catch(notFound)} />;
}
