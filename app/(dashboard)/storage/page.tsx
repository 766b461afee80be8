import { StorageScreen } from "@/components/storage/storage-screen";

export const metadata = { title: "File systems" };

export default function Page() {
  return <StorageScreen />;
}
