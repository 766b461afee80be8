import { TaintCheckScreen } from "@/components/pods/taint-check-screen";

export const metadata = { title: "Taint check" };

export default function Page() {
  return <TaintCheckScreen />;
}
