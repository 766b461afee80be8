import { PodsScreen } from "@/components/pods/pods-screen";

export const metadata = { title: "Terminating pods" };

export default function Page() {
  return <PodsScreen />;
}
