import { ClustersScreen } from "@/components/clusters/clusters-screen";

export const metadata = { title: "Clusters" };

export default function Page() {
  return <ClustersScreen />;
}
