import { ClosedScreen } from "@/components/problems/closed-screen";

export const metadata = { title: "Closed problems" };

export default function Page() {
  return <ClosedScreen />;
}
