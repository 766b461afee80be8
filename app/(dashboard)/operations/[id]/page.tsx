import { OperationScreen } from "@/components/operations/operation-screen";

export const metadata = { title: "Operation" };

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <OperationScreen id={decodeURIComponent((await params).id)} />;
}
