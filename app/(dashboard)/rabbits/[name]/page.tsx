import { headers } from "next/headers";
import { RabbitScreen } from "@/components/rabbit/rabbit-screen";
import { runtime } from "@/lib/server/start-up/current";

type Props = { params: Promise<{ name: string }> };

export async function generateMetadata({ params }: Props) {
  return { title: (await params).name };
}

export default async function Page({ params }: Props) {
  const name = decodeURIComponent((await params).name).toLowerCase();
  const first = await runtime().call("rabbit", await headers(), { name });
  return <RabbitScreen key={name} name={name} first={first.error ? undefined : first.reply} />;
}
